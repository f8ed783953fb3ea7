// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Hardware counters that behave as those of drivers other than mlx5. */
#include "labhca.h"

/* Omni-Path has one for each receive context, and together they outgrow a netlink reply. */
#define CONTEXTS 160
static char context_names[CONTEXTS][16];
static struct rdma_stat_desc wide_descs[CONTEXTS];

/* Broadcom's bytes are rewritten once a second. */
static const struct rdma_stat_desc stale_descs[] = {
    {"tx_bytes"}, {"rx_bytes"}, {"recoverable_errors"}, {"max_retry_exceeded"}};

static const struct rdma_stat_desc device_descs[] = {{"no_completion_cmds"}};

static struct rdma_hw_stats* alloc_wide(struct ib_device* dev, u32 port) {
    for (int i = 0; i < CONTEXTS; i++) {
        snprintf(context_names[i], sizeof(context_names[i]), "RcvHdrOvr%d", i);
        wide_descs[i].name = context_names[i];
    }
    return rdma_alloc_hw_stats_struct(wide_descs, CONTEXTS, 0);
}

static struct rdma_hw_stats* alloc_stale(struct ib_device* dev, u32 port) {
    return rdma_alloc_hw_stats_struct(stale_descs, ARRAY_SIZE(stale_descs), 0);
}

static struct rdma_hw_stats* alloc_device_stats(struct ib_device* dev) {
    return rdma_alloc_hw_stats_struct(device_descs, ARRAY_SIZE(device_descs), 0);
}

/* The last counter is `step`, and the bytes run at 8 Gb/s. */
static int get_stats(struct ib_device* dev, struct rdma_hw_stats* stats, u32 port, int index) {
    const int err = lab_query(dev);

    if (err) return err;
    if (stats->descs == stale_descs) stats->value[0] = stats->value[1] = ktime_get_seconds() * 1000000000ULL;
    stats->value[stats->num_counters - 1] = lab_step;
    return stats->num_counters;
}

bool lab_imitate_other_driver(struct ib_device_ops* ops, const char* name) {
    if (!strstarts(name, "wide") && !strstarts(name, "stale")) return false;
    ops->alloc_hw_port_stats = strstarts(name, "wide") ? alloc_wide : alloc_stale;
    ops->alloc_hw_device_stats = alloc_device_stats;
    ops->get_hw_stats = get_stats;
    if (strstarts(name, "stale")) ops->process_mad = NULL;
    return true;
}
