/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef WIREHCA_H
#define WIREHCA_H

#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

/* relay/guest.py has the other end of these frames. */
enum kind {
    PACKET, /* A MAD on the link. */
    LOCAL,  /* A MAD for the adapter's own agents, or their answer. */
    STATE,  /* Inwards only: struct state. */
    SYNC,   /* Outwards only: asks for any change of state, and then for an empty LOCAL. */
};

struct state {
    u8 node_info[64];
    u8 description[64];
    struct ib_port_info port;
    u8 padding[64 - sizeof(struct ib_port_info)];
    __be16 pkeys[32];
};

struct frame {
    u8 kind;
    u8 qp;
    __be16 lid; /* Of the other end, as is remote_qp. */
    __be16 pkey;
    u8 remote_qp;
    u8 sl;
    __be32 key; /* The Q_Key of a PACKET, the serial number of the others. */
    u8 mad[IB_MGMT_MAD_SIZE];
};
static_assert(sizeof(struct state) == IB_MGMT_MAD_SIZE);

/* One lock for all queues and the state: emulation is slower than any contention. */
extern spinlock_t wire_lock;
extern struct state wire_state;

/* cable.c */
void wire_emit(const struct frame* frame); /* Needs the lock. */
bool wire_ask(struct frame* frame);

/* queues.c */
extern const struct ib_device_ops wire_queue_ops;
void wire_arrive(const struct frame* frame); /* Needs the lock. */

/* adapter.c */
void wire_announce_state(void);

#endif
