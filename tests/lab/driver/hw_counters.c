// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Hardware counters of ports, QP counter sets and MRs, under mlx5's names. */
#include <rdma/restrack.h>

#include "labhca.h"

static const struct rdma_stat_desc descs[] = {
    {"rx_write_requests"},
    {"rx_read_requests"},
    {"rx_atomic_requests"},
    {"out_of_buffer"},
    {"out_of_sequence"},
    {"duplicate_request"},
    {"rnr_nak_retry_err"},
    {"packet_seq_err"},
    {"implied_nak_seq_err"},
    {"local_ack_timeout_err"},
    {"resp_local_length_error"},
    {"resp_cqe_error"},
    {"req_cqe_error"},
    {"req_remote_invalid_request"},
    {"req_remote_access_errors"},
    {"resp_remote_access_errors"},
    {"resp_cqe_flush_error"},
    {"req_cqe_flush_error"},
    {"roce_adp_retrans"},
    {"roce_adp_retrans_to"},
    {"roce_slow_restart"},
    {"roce_slow_restart_cnps"},
    {"roce_slow_restart_trans"},
    {"rp_cnp_ignored"},
    {"rp_cnp_handled"},
    {"np_ecn_marked_roce_packets"},
    {"np_cnp_sent"},
    {"req_transport_retries_exceeded"},
    {"cc_rx_ce_pkts", IB_STAT_FLAG_OPTIONAL},
    {"cc_rx_cnp_pkts", IB_STAT_FLAG_OPTIONAL},
    {"cc_tx_cnp_pkts", IB_STAT_FLAG_OPTIONAL},
};

bool lab_is_hw_counter(const char* name) {
    for (int i = 0; i < ARRAY_SIZE(descs); i++)
        if (!strcmp(descs[i].name, name)) return true;
    return false;
}

static struct rdma_hw_stats* alloc_port_stats(struct ib_device* dev, u32 port) {
    struct rdma_hw_stats* stats =
        rdma_alloc_hw_stats_struct(descs, ARRAY_SIZE(descs), RDMA_HW_STATS_DEFAULT_LIFESPAN);

    for (int i = 0; stats && i < ARRAY_SIZE(descs); i++)
        if (descs[i].flags & IB_STAT_FLAG_OPTIONAL) set_bit(i, stats->is_disabled);
    return stats;
}

/* Counter i of port p is 100p + i + step(i + 1). The core adds the QP counter sets' share. */
static int get_port_stats(struct ib_device* dev, struct rdma_hw_stats* stats, u32 port, int index) {
    const int err = lab_query(dev);

    if (err) return err;
    for (int i = 0; i < stats->num_counters; i++)
        stats->value[i] = 100 * port + i + lab_step * (i + 1) + lab_planted(dev, port, descs[i].name, 0);
    return stats->num_counters;
}

static int modify_stat(struct ib_device* dev, u32 port, unsigned int index, bool enable) {
    return lab_query(dev);
}

static DEFINE_IDA(counter_ids);

static int counter_bind(struct rdma_counter* counter, struct ib_qp* qp) {
    if (!counter->id) {
        const int id = ida_alloc_min(&counter_ids, 4, GFP_KERNEL);

        if (id < 0) return id;
        counter->id = id;
    }
    qp->counter = counter;
    return 0;
}

static int counter_unbind(struct ib_qp* qp) {
    qp->counter = NULL;
    return 0;
}

static int counter_dealloc(struct rdma_counter* counter) {
    ida_free(&counter_ids, counter->id);
    return 0;
}

static struct rdma_hw_stats* counter_alloc_stats(struct rdma_counter* counter) {
    return alloc_port_stats(counter->device, counter->port);
}

/* Set n counts n(step + 1) write requests, and whatever was planted on it. */
static int counter_update(struct rdma_counter* counter) {
    for (int i = 0; i < ARRAY_SIZE(descs); i++)
        counter->stats->value[i] = lab_planted(counter->device, LAB_SET(counter->id), descs[i].name, 0);
    counter->stats->value[0] += counter->id * (lab_step + 1);
    return lab_query(counter->device);
}

static int fill_mr_stats(struct sk_buff* msg, struct ib_mr* mr) {
    struct nlattr* table = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

    if (!table) return -EMSGSIZE;
    if (rdma_nl_stat_hwcounter_entry(msg, "page_faults", 10 * mr->res.id + lab_step) ||
        rdma_nl_stat_hwcounter_entry(msg, "page_invalidations", mr->res.id) ||
        rdma_nl_stat_hwcounter_entry(msg, "page_prefetch", 0)) {
        nla_nest_cancel(msg, table);
        return -EMSGSIZE;
    }
    nla_nest_end(msg, table);
    return 0;
}

void lab_add_hw_counters(struct ib_device_ops* ops) {
    ops->alloc_hw_port_stats = alloc_port_stats;
    ops->get_hw_stats = get_port_stats;
    ops->modify_hw_stat = modify_stat;
    ops->counter_bind_qp = counter_bind;
    ops->counter_unbind_qp = counter_unbind;
    ops->counter_dealloc = counter_dealloc;
    ops->counter_alloc_stats = counter_alloc_stats;
    ops->counter_update_stats = counter_update;
    ops->fill_stat_mr_entry = fill_mr_stats;
}
