// SPDX-License-Identifier: GPL-2.0 OR MIT
/* InfiniBand devices without verbs, which are cheap enough to add by the hundred. */
#include "labhca.h"

/* ib_alloc_device() wants a structure of the driver's own. */
struct lab_device {
    struct ib_device ib;
};

static int query_device(struct ib_device* dev, struct ib_device_attr* attr, struct ib_udata* udata) {
    return 0;
}

static int query_port(struct ib_device* dev, u32 port, struct ib_port_attr* attr) {
    attr->state = lab_planted(dev, port, "state", port == 1 ? IB_PORT_ACTIVE : IB_PORT_DOWN);
    attr->phys_state = attr->state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_POLLING : IB_PORT_PHYS_STATE_LINK_UP;
    attr->active_width = lab_planted(dev, port, "width", IB_WIDTH_4X);
    attr->active_speed = lab_planted(dev, port, "speed", IB_SPEED_HDR);
    attr->lid = 21 + port;
    return 0;
}

static int port_immutable(struct ib_device* dev, u32 port, struct ib_port_immutable* fixed) {
    fixed->core_cap_flags = RDMA_CORE_CAP_PROT_IB;
    return 0;
}

/* Its presence lets the core free the device when it is unregistered. */
static void dealloc_driver(struct ib_device* dev) {}

/* And that of this one lets it move the device to another network namespace. */
static void disassociate_ucontext(struct ib_ucontext* context) {}

bool lab_is_verbless(const struct ib_device* dev) { return dev->ops.query_port == query_port; }

static int add_device(const char* text, const struct kernel_param* param) {
    static u64 guid = 0x0200000000000000;
    char name[IB_DEVICE_NAME_MAX];
    struct lab_device* lab;
    int err;

    if (sscanf(text, "%63s", name) != 1) return -EINVAL;
    lab = ib_alloc_device(lab_device, ib);
    if (!lab) return -ENOMEM;
    lab->ib.node_type = RDMA_NODE_IB_CA;
    lab->ib.node_guid = cpu_to_be64(++guid);
    lab->ib.phys_port_cnt = strstarts(name, "dual") ? 2 : 1;
    lab->ib.ops.owner = THIS_MODULE;
    lab->ib.ops.query_device = query_device;
    lab->ib.ops.query_port = query_port;
    lab->ib.ops.get_port_immutable = port_immutable;
    lab->ib.ops.dealloc_driver = dealloc_driver;
    lab->ib.ops.disassociate_ucontext = disassociate_ucontext;
    lab_equip(&lab->ib.ops);
    if (!lab_imitate_other_driver(&lab->ib.ops, name) && !strstarts(name, "old"))
        lab_add_hw_counters(&lab->ib.ops);
    err = ib_register_device(&lab->ib, name, NULL);
    if (err) ib_dealloc_device(&lab->ib);
    return err;
}
module_param_call(add, add_device, NULL, NULL, 0200);

/* Serves Soft-RoCE links as well: this is the call behind `rdma link del`. */
static int remove_device(const char* text, const struct kernel_param* param) {
    char name[IB_DEVICE_NAME_MAX];
    struct ib_device* dev;

    if (sscanf(text, "%63s", name) != 1) return -EINVAL;
    dev = ib_device_get_by_name(name, RDMA_DRIVER_UNKNOWN);
    if (!dev) return -ENODEV;
    ib_unregister_device_and_put(dev);
    return 0;
}
module_param_call(remove, remove_device, NULL, NULL, 0200);
