// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A test driver that gives the real RDMA core what only real adapters have: optional counters, QP counters,
 * MR counters and a performance agent. A Soft-RoCE link whose name starts with "lab" gets all four and keeps
 * its working verbs. Values are a function of `step` and of what was planted, so a test knows them exactly.
 */
#include <linux/delay.h>
#include <linux/kprobes.h>

#include "labhca.h"

unsigned long long lab_step;
module_param_named(step, lab_step, ullong, 0644);
MODULE_PARM_DESC(step, "advances every counter");

static unsigned int delay_us;
module_param(delay_us, uint, 0644);
MODULE_PARM_DESC(delay_us, "time that each query sleeps, as firmware does");

static unsigned int queries;
module_param(queries, uint, 0644);
MODULE_PARM_DESC(queries, "how many queries the driver has received");

static char failing[IB_DEVICE_NAME_MAX];
module_param_string(failing, failing, sizeof(failing), 0644);
MODULE_PARM_DESC(failing, "name of a device whose queries fail");

/* Sleeps in slices, so that lowering the delay releases a query that hangs. */
static void wait_for_firmware(struct ib_device* dev) {
    const u64 longest_slice_us = 50000;
    u64 slept = 0, delay;

    while ((delay = lab_planted(dev, LAB_WHOLE_DEVICE, "delay_us", delay_us)) > slept) {
        const u64 slice = min(delay - slept, longest_slice_us);

        usleep_range(slice, slice);
        slept += slice;
    }
}

/* One round trip to the imaginary firmware. */
int lab_query(struct ib_device* dev) {
    static DEFINE_SPINLOCK(lock);

    spin_lock(&lock);
    queries++;
    spin_unlock(&lock);
    wait_for_firmware(dev);
    return sysfs_streq(failing, dev_name(&dev->dev)) ? -EIO : 0;
}

static ssize_t board_id_show(struct device* dev, struct device_attribute* attr, char* buf) {
    return sysfs_emit(buf, "LAB\n");
}
static DEVICE_ATTR_RO(board_id);
static struct attribute* identity[] = {&dev_attr_board_id.attr, NULL};
static const struct attribute_group identity_group = {.attrs = identity};

void lab_equip(struct ib_device_ops* ops) {
    ops->device_group = &identity_group;
    lab_add_port_counters(ops);
}

/* The core sizes a port's counters while registering it, so graft just before. */
static int graft(struct kprobe* probe, struct pt_regs* regs) {
    struct ib_device* dev = (void*)regs_get_kernel_argument(regs, 0);
    const char* name = (void*)regs_get_kernel_argument(regs, 1);

    if (!strstarts(name, "lab")) return 0;
    lab_equip(&dev->ops);
    lab_add_hw_counters(&dev->ops);
    return 0;
}

static struct kprobe on_register = {.symbol_name = "ib_register_device", .pre_handler = graft};

static int __init labhca_init(void) {
    int err = register_kprobe(&on_register);

    if (err) return err;
    err = lab_register_netdev_type();
    if (err) unregister_kprobe(&on_register);
    return err;
}
module_init(labhca_init);
MODULE_DESCRIPTION("RDMA counter test driver");
MODULE_LICENSE("Dual MIT/GPL");
