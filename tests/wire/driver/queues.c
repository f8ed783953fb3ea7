// SPDX-License-Identifier: GPL-2.0 OR MIT
/* QP0 and QP1, with as much of the verbs as ib_mad needs. */
#include <linux/kfifo.h>
#include <linux/version.h>

#include "wirehca.h"

struct receive {
    struct ib_cqe* cqe;
    void* buffer;
};

struct wire_pd {
    struct ib_pd ib;
};
struct wire_ah {
    struct ib_ah ib;
    u16 lid;
    u8 sl;
};
struct wire_cq {
    struct ib_cq ib;
    bool armed;
    DECLARE_KFIFO_PTR(done, struct ib_wc);
};
struct wire_qp {
    struct ib_qp ib;
    DECLARE_KFIFO_PTR(posted, struct receive);
};
#define OUTER(type, inner) container_of(inner, struct type, ib)

static struct wire_qp* qps[2];

/* Needs the lock. */
static void complete_work(struct ib_cq* ib, struct ib_wc wc) {
    struct wire_cq* cq = OUTER(wire_cq, ib);

    WARN_ON(!kfifo_put(&cq->done, wc));
    if (cq->armed) {
        cq->armed = false;
        ib->comp_handler(ib, ib->cq_context); /* Only queues ib_mad's work. */
    }
}

void wire_arrive(const struct frame* frame) {
    struct wire_qp* qp = qps[frame->qp & 1];
    struct receive receive;
    u16 index = ARRAY_SIZE(wire_state.pkeys) - 1;

    if (!qp || !kfifo_get(&qp->posted, &receive)) return;
    while (index && wire_state.pkeys[index] != frame->pkey) index--;
    memcpy(receive.buffer + sizeof(struct ib_grh), frame->mad, sizeof(frame->mad));
    complete_work(qp->ib.recv_cq, (struct ib_wc){.wr_cqe = receive.cqe,
                                                 .opcode = IB_WC_RECV,
                                                 .qp = &qp->ib,
                                                 .port_num = 1,
                                                 .byte_len = sizeof(struct ib_grh) + sizeof(frame->mad),
                                                 .pkey_index = index,
                                                 .src_qp = frame->remote_qp,
                                                 .slid = be16_to_cpu(frame->lid),
                                                 .sl = frame->sl});
}

/* As on hardware, a send succeeds when it leaves, whatever becomes of it. */
static int post_send(struct ib_qp* qp, const struct ib_send_wr* wr, const struct ib_send_wr** bad) {
    unsigned long flags;

    spin_lock_irqsave(&wire_lock, flags);
    for (; wr; wr = wr->next) {
        const struct ib_ud_wr* ud = ud_wr(wr);
        struct wire_ah* ah = OUTER(wire_ah, ud->ah);
        struct frame frame = {
            .kind = PACKET,
            .qp = qp->qp_num,
            .lid = cpu_to_be16(ah->lid),
            .sl = ah->sl,
            .pkey = ud->pkey_index < ARRAY_SIZE(wire_state.pkeys) ? wire_state.pkeys[ud->pkey_index] : 0,
            .remote_qp = min(ud->remote_qpn, 255U),
            .key = cpu_to_be32(ud->remote_qkey)};
        size_t used = 0;

        /* A device without DMA gets kernel pointers as addresses. */
        for (int i = 0; i < wr->num_sge; i++) {
            size_t length = min_t(size_t, wr->sg_list[i].length, sizeof(frame.mad) - used);

            memcpy(frame.mad + used, (void*)wr->sg_list[i].addr, length);
            used += length;
        }
        wire_emit(&frame);
        complete_work(qp->send_cq, (struct ib_wc){.wr_cqe = wr->wr_cqe, .opcode = IB_WC_SEND, .qp = qp});
    }
    spin_unlock_irqrestore(&wire_lock, flags);
    return 0;
}

static int post_recv(struct ib_qp* qp, const struct ib_recv_wr* wr, const struct ib_recv_wr** bad) {
    for (; wr; wr = wr->next) {
        struct receive receive = {wr->wr_cqe, (void*)wr->sg_list[0].addr};

        if (!kfifo_in_spinlocked(&OUTER(wire_qp, qp)->posted, &receive, 1, &wire_lock)) {
            *bad = wr;
            return -ENOMEM;
        }
    }
    return 0;
}

static int poll_cq(struct ib_cq* cq, int most, struct ib_wc* wc) {
    return kfifo_out_spinlocked(&OUTER(wire_cq, cq)->done, wc, most, &wire_lock);
}

static int req_notify_cq(struct ib_cq* ib, enum ib_cq_notify_flags wanted) {
    struct wire_cq* cq = OUTER(wire_cq, ib);
    unsigned long flags;
    bool missed;

    spin_lock_irqsave(&wire_lock, flags);
    cq->armed = true;
    missed = (wanted & IB_CQ_REPORT_MISSED_EVENTS) && !kfifo_is_empty(&cq->done);
    spin_unlock_irqrestore(&wire_lock, flags);
    return missed;
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
static int create_cq(struct ib_cq* cq, const struct ib_cq_init_attr* attr, struct uverbs_attr_bundle* user)
#else
static int create_cq(struct ib_cq* cq, const struct ib_cq_init_attr* attr, struct ib_udata* user)
#endif
{
    return kfifo_alloc(&OUTER(wire_cq, cq)->done, attr->cqe, GFP_KERNEL);
}

static int destroy_cq(struct ib_cq* cq, struct ib_udata* user) {
    kfifo_free(&OUTER(wire_cq, cq)->done);
    return 0;
}

static void set_qp(u32 number, struct wire_qp* qp) {
    spin_lock_irq(&wire_lock);
    qps[number] = qp;
    spin_unlock_irq(&wire_lock);
}

static int create_qp(struct ib_qp* ib, struct ib_qp_init_attr* attr, struct ib_udata* user) {
    struct wire_qp* qp = OUTER(wire_qp, ib);

    if (attr->qp_type != IB_QPT_SMI && attr->qp_type != IB_QPT_GSI) return -EOPNOTSUPP;
    if (kfifo_alloc(&qp->posted, attr->cap.max_recv_wr, GFP_KERNEL)) return -ENOMEM;
    ib->qp_num = attr->qp_type == IB_QPT_GSI;
    set_qp(ib->qp_num, qp);
    return 0;
}

static int destroy_qp(struct ib_qp* qp, struct ib_udata* user) {
    set_qp(qp->qp_num, NULL);
    kfifo_free(&OUTER(wire_qp, qp)->posted);
    return 0;
}

static int create_ah(struct ib_ah* ah, struct rdma_ah_init_attr* attr, struct ib_udata* user) {
    OUTER(wire_ah, ah)->lid = rdma_ah_get_dlid(attr->ah_attr);
    OUTER(wire_ah, ah)->sl = rdma_ah_get_sl(attr->ah_attr);
    return 0;
}

/* RMPP asks, to match an acknowledgement with its transfer. */
static int query_ah(struct ib_ah* ah, struct rdma_ah_attr* attr) {
    attr->type = ah->type;
    rdma_ah_set_dlid(attr, OUTER(wire_ah, ah)->lid);
    return 0;
}

/* Without these the core would not give the device to ib_mad. */
static int keep_pd(struct ib_pd* pd, struct ib_udata* user) { return 0; }
static int destroy_ah(struct ib_ah* ah, u32 flags) { return 0; }
static int modify_qp(struct ib_qp* qp, struct ib_qp_attr* attr, int mask, struct ib_udata* user) { return 0; }
static int dereg_mr(struct ib_mr* mr, struct ib_udata* user) { return 0; }
static struct ib_mr* get_dma_mr(struct ib_pd* pd, int access) { return ERR_PTR(-EOPNOTSUPP); }
static struct ib_mr* reg_user_mr(struct ib_pd* pd, u64 start, u64 length, u64 address, int access,
                                 struct ib_udata* user) {
    return ERR_PTR(-EOPNOTSUPP);
}

const struct ib_device_ops wire_queue_ops = {
    .alloc_pd = keep_pd,
    .dealloc_pd = keep_pd,
    .get_dma_mr = get_dma_mr,
    .reg_user_mr = reg_user_mr,
    .dereg_mr = dereg_mr,
    .create_ah = create_ah,
    .create_user_ah = create_ah,
    .query_ah = query_ah,
    .destroy_ah = destroy_ah,
    .create_cq = create_cq,
    .destroy_cq = destroy_cq,
    .poll_cq = poll_cq,
    .req_notify_cq = req_notify_cq,
    .create_qp = create_qp,
    .modify_qp = modify_qp,
    .destroy_qp = destroy_qp,
    .post_send = post_send,
    .post_recv = post_recv,
    INIT_RDMA_OBJ_SIZE(ib_pd, wire_pd, ib),
    INIT_RDMA_OBJ_SIZE(ib_ah, wire_ah, ib),
    INIT_RDMA_OBJ_SIZE(ib_cq, wire_cq, ib),
    INIT_RDMA_OBJ_SIZE(ib_qp, wire_qp, ib),
};
