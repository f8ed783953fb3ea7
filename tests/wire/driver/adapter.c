// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A one-port InfiniBand adapter that has only QP0 and QP1, so that the real ib_core, ib_mad and ib_umad run
 * on top of it. It decides nothing about the fabric: who it is and how its port stands comes over the cable.
 */
#include <linux/module.h>

#include "wirehca.h"

struct wire_hca {
    struct ib_device ib;
};

static DEFINE_MUTEX(plugging);
static struct ib_device* plugged;
static bool has_smi;

/*
 * The core brings SMPs with no hops and the reads of sysfs's counters here, and
 * waits as it does for firmware. It also offers every MAD that has arrived.
 */
static int process_mad(struct ib_device* dev, int flags, u32 port, const struct ib_wc* wc,
                       const struct ib_grh* grh, const struct ib_mad* in, struct ib_mad* out, size_t* size,
                       u16* pkey_index) {
    const struct ib_mad_hdr* header = &in->mad_hdr;
    struct frame frame = {.kind = LOCAL};

    if (header->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE
            ? header->attr_id == IB_SMP_ATTR_SM_INFO
            : header->mgmt_class != IB_MGMT_CLASS_PERF_MGMT)
        return IB_MAD_RESULT_SUCCESS;
    if (header->method != IB_MGMT_METHOD_GET && header->method != IB_MGMT_METHOD_SET)
        return IB_MAD_RESULT_SUCCESS;

    memcpy(frame.mad, in, sizeof(frame.mad));
    if (!wire_ask(&frame)) return IB_MAD_RESULT_FAILURE;
    memcpy(out, frame.mad, sizeof(frame.mad));
    return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static int query_port(struct ib_device* dev, u32 port, struct ib_port_attr* attr) {
    const struct ib_port_info* info = &wire_state.port;
    u8 extended_speed = ((const u8*)info)[62] >> 4;

    attr->state = info->linkspeed_portstate & 15;
    attr->phys_state = info->portphysstate_linkdown >> 4;
    attr->lid = be16_to_cpu(info->lid);
    attr->lmc = info->mkeyprot_resv_lmc & 7;
    attr->sm_lid = be16_to_cpu(info->sm_lid);
    attr->sm_sl = info->neighbormtu_mastersmsl & 15;
    attr->subnet_prefix = be64_to_cpu(info->gid_prefix);
    attr->port_cap_flags = be32_to_cpu(info->cap_mask) | (has_smi ? 0 : IB_PORT_SM_DISABLED);
    attr->active_width = info->link_width_active;
    attr->active_speed = extended_speed ? extended_speed * IB_SPEED_FDR : info->linkspeedactive_enabled >> 4;
    attr->max_mtu = attr->active_mtu = IB_MTU_4096;
    attr->gid_tbl_len = 1;
    attr->pkey_tbl_len = ARRAY_SIZE(wire_state.pkeys);
    return 0;
}

static int port_immutable(struct ib_device* dev, u32 port, struct ib_port_immutable* fixed) {
    fixed->core_cap_flags = RDMA_CORE_PORT_IBA_IB & ~(has_smi ? 0 : RDMA_CORE_CAP_IB_SMI);
    fixed->max_mad_size = IB_MGMT_MAD_SIZE;
    fixed->gid_tbl_len = 1;
    fixed->pkey_tbl_len = ARRAY_SIZE(wire_state.pkeys);
    return 0;
}

/* NodeInfo has the system image's GUID at byte 4, the node's at 12 and the port's at 20. */
static int query_device(struct ib_device* dev, struct ib_device_attr* attr, struct ib_udata* user) {
    memcpy(&attr->sys_image_guid, wire_state.node_info + 4, 8);
    attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY; /* So that nobody asks for an MR. */
    return 0;
}

static int query_gid(struct ib_device* dev, u32 port, int index, union ib_gid* gid) {
    gid->global.subnet_prefix = wire_state.port.gid_prefix;
    memcpy(&gid->global.interface_id, wire_state.node_info + 20, 8);
    return 0;
}

static int query_pkey(struct ib_device* dev, u32 port, u16 index, u16* pkey) {
    if (index >= ARRAY_SIZE(wire_state.pkeys)) return -EINVAL;
    *pkey = be16_to_cpu(wire_state.pkeys[index]);
    return 0;
}

static const struct ib_device_ops ops = {
    .owner = THIS_MODULE,
    .query_device = query_device,
    .query_port = query_port,
    .get_port_immutable = port_immutable,
    .query_gid = query_gid,
    .query_pkey = query_pkey,
    .process_mad = process_mad,
};

/* Returns once the core's cache has the state that the fabric has now. */
static int catch_up(void) {
    struct frame frame = {.kind = SYNC};

    if (!wire_ask(&frame)) return -ENOLINK;
    flush_workqueue(ib_wq);
    return 0;
}

static int plug(void) {
    struct wire_hca* hca;
    int err = catch_up();

    if (err) return err;
    hca = ib_alloc_device(wire_hca, ib);
    if (!hca) return -ENOMEM;
    hca->ib.node_type = RDMA_NODE_IB_CA;
    hca->ib.phys_port_cnt = 1;
    hca->ib.num_comp_vectors = 1;
    memcpy(&hca->ib.node_guid, wire_state.node_info + 12, 8);
    memcpy(hca->ib.node_desc, wire_state.description, sizeof(wire_state.description));
    ib_set_device_ops(&hca->ib, &ops);
    ib_set_device_ops(&hca->ib, &wire_queue_ops);
    err = ib_register_device(&hca->ib, "wire0", NULL);
    if (err) {
        ib_dealloc_device(&hca->ib);
        return err;
    }
    mutex_lock(&plugging);
    plugged = &hca->ib;
    mutex_unlock(&plugging);
    return 0;
}

/* Not in the module's init: registering asks the adapter's agents, so frames must flow by then. */
static int set_adapter(const char* value, const struct kernel_param* param) {
    struct ib_device* old;

    if (sysfs_streq(value, "sync")) return catch_up();
    if (!sysfs_streq(value, "on") && !sysfs_streq(value, "no-smi") && !sysfs_streq(value, "off"))
        return -EINVAL;
    mutex_lock(&plugging);
    old = plugged;
    plugged = NULL;
    mutex_unlock(&plugging);
    if (old) {
        ib_unregister_device(old);
        ib_dealloc_device(old);
    }
    has_smi = sysfs_streq(value, "on");
    return sysfs_streq(value, "off") ? 0 : plug();
}
module_param_call(adapter, set_adapter, NULL, NULL, 0200);
MODULE_PARM_DESC(adapter, "on, off, no-smi for a port without QP0, or sync");

/* Any of the port events makes the core read the LID, state, GID and P_Keys into its cache again. */
void wire_announce_state(void) {
    bool is_active = (wire_state.port.linkspeed_portstate & 15) == IB_PORT_ACTIVE;
    struct ib_event event = {.element.port_num = 1};

    mutex_lock(&plugging);
    event.device = plugged;
    if (plugged) {
        event.event = is_active ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR;
        ib_dispatch_event(&event);
        event.event = IB_EVENT_PKEY_CHANGE;
        ib_dispatch_event(&event);
        event.event = IB_EVENT_GID_CHANGE;
        ib_dispatch_event(&event);
    }
    mutex_unlock(&plugging);
}
