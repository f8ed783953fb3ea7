// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The performance agent behind the files in ports/N/counters/. */
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>

#include "labhca.h"

/* A counter is worth start + step * per_step, plus what was planted. */
struct port_counter {
    const char* name;
    u16 bits, offset;    /* In PortCounters, in bits; no width means absent. */
    u16 extended_offset; /* In PortCountersExtended, where all have 64 bits; 0 means absent. */
    u64 start, per_step;
};

/* Each step sends 10^9 bytes, counted in words of four, receives half of that and adds one symbol error. */
static const struct port_counter counters[] = {
    {"symbol_error", 16, 32, .per_step = 1},
    {"link_error_recovery", 8, 48},
    {"link_downed", 8, 56},
    {"port_rcv_errors", 16, 64},
    {"port_rcv_remote_physical_errors", 16, 80},
    {"port_rcv_switch_relay_errors", 16, 96},
    {"port_xmit_discards", 16, 112},
    {"port_xmit_constraint_errors", 8, 128},
    {"port_rcv_constraint_errors", 8, 136},
    {"local_link_integrity_errors", 4, 152},
    {"excessive_buffer_overrun_errors", 4, 156},
    {"VL15_dropped", 16, 176, .start = 1},
    {"port_xmit_data", 32, 192, 64, 237939, 250000000},
    {"port_rcv_data", 32, 224, 128, 118969, 125000000},
    {"port_xmit_packets", 32, 256, 192, 4165, 250000},
    {"port_rcv_packets", 32, 288, 256, 2082, 125000},
    {"port_xmit_wait", 32, 320},
    {"unicast_xmit_packets", 0, 0, 320, 4165, 250000},
    {"unicast_rcv_packets", 0, 0, 384, 2082, 125000},
    {"multicast_xmit_packets", 0, 0, 448},
    {"multicast_rcv_packets", 0, 0, 512},
};

bool lab_is_port_counter(const char* name) {
    for (int i = 0; i < ARRAY_SIZE(counters); i++)
        if (!strcmp(counters[i].name, name)) return true;
    return false;
}

/* Writes a big-endian field into a zeroed reply. Port counters stop at their maximum instead of wrapping. */
static void put_field(u8* reply, unsigned int offset, unsigned int bits, u64 value) {
    const unsigned int end = offset + bits;

    value = min_t(u64, value, U64_MAX >> (64 - bits)) << (-end % 8);
    for (u8* byte = reply + (end - 1) / 8; value; value >>= 8) *byte-- |= value;
}

static void put_counters(struct ib_device* dev, u32 port, bool extended, u8* reply) {
    /* A second port has never been used, until a test gives it a state. */
    const bool is_used = port == 1 || lab_planted(dev, port, "state", 0);

    for (const struct port_counter* c = counters; c < counters + ARRAY_SIZE(counters); c++) {
        const u64 value =
            (is_used ? c->start + lab_step * c->per_step : 0) + lab_planted(dev, port, c->name, 0);

        if (extended && c->extended_offset) put_field(reply, c->extended_offset, 64, value);
        if (!extended && c->bits) put_field(reply, c->offset, c->bits, value);
    }
}

static __be16 capabilities(const char* device) {
    if (strstarts(device, "old")) return 0;
    return strstarts(device, "noietf") ? IB_PMA_CLASS_CAP_EXT_WIDTH_NOIETF : IB_PMA_CLASS_CAP_EXT_WIDTH;
}

static int process_mad(struct ib_device* dev, int flags, u32 port, const struct ib_wc* wc,
                       const struct ib_grh* grh, const struct ib_mad* in, struct ib_mad* out, size_t* size,
                       u16* pkey_index) {
    struct ib_pma_mad* reply = (struct ib_pma_mad*)out;
    const __be16 attribute = in->mad_hdr.attr_id;

    if (in->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT) return IB_MAD_RESULT_SUCCESS;
    if (lab_query(dev)) return IB_MAD_RESULT_FAILURE;

    memset(reply->data, 0, sizeof(reply->data));
    if (attribute == IB_PMA_CLASS_PORT_INFO)
        ((struct ib_class_port_info*)reply->data)->capability_mask = capabilities(dev_name(&dev->dev));
    else if (attribute == IB_PMA_PORT_COUNTERS || attribute == IB_PMA_PORT_COUNTERS_EXT)
        put_counters(dev, port, attribute == IB_PMA_PORT_COUNTERS_EXT, reply->data);
    return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

void lab_add_port_counters(struct ib_device_ops* ops) { ops->process_mad = process_mad; }
