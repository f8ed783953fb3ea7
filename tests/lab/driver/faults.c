// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What a test plants on one device: amounts added to its counters, and settings. */
#include "labhca.h"

#define NAME_SIZE 64

struct fault {
    struct list_head node;
    u32 device_index; /* Survives a rename, and the core does not hand it out again. */
    u32 place;
    char name[NAME_SIZE];
    u64 value;
};

static LIST_HEAD(faults);
static DEFINE_MUTEX(faults_lock);

static struct fault* find(const struct ib_device* dev, u32 place, const char* name) {
    struct fault* fault;

    list_for_each_entry(fault, &faults, node) {
        if (fault->device_index == dev->index && fault->place == place && !strcmp(fault->name, name))
            return fault;
    }
    return NULL;
}

u64 lab_planted(const struct ib_device* dev, u32 place, const char* name, u64 otherwise) {
    const struct fault* fault;
    u64 value;

    /* Benchmarks plant nothing, and must not measure this lock. */
    if (list_empty(&faults)) return otherwise;
    mutex_lock(&faults_lock);
    fault = find(dev, place, name);
    value = fault ? fault->value : otherwise;
    mutex_unlock(&faults_lock);
    return value;
}

static int store(const struct ib_device* dev, u32 place, const char* name, u64 value) {
    struct fault* fault;

    mutex_lock(&faults_lock);
    fault = find(dev, place, name);
    if (!fault && (fault = kzalloc(sizeof(*fault), GFP_KERNEL))) {
        fault->device_index = dev->index;
        fault->place = place;
        strscpy(fault->name, name, sizeof(fault->name));
        list_add(&fault->node, &faults);
    }
    if (fault) fault->value = value;
    mutex_unlock(&faults_lock);
    return fault ? 0 : -ENOMEM;
}

static int add(const struct ib_device* dev, u32 place, const char* name, u64 amount) {
    return store(dev, place, name, lab_planted(dev, place, name, 0) + amount);
}

static int add_to_set(struct ib_device* dev, u32 id, const char* name, u64 amount) {
    return lab_is_hw_counter(name) ? add(dev, LAB_SET(id), name, amount) : -EINVAL;
}

static int add_to_port(struct ib_device* dev, u32 port, const char* name, u64 amount) {
    struct net_device* netdev;
    int err;

    if (!rdma_is_port_valid(dev, port)) return -ENODEV;
    if (lab_is_port_counter(name) || (dev->ops.modify_hw_stat && lab_is_hw_counter(name)))
        return add(dev, port, name, amount);
    rcu_read_lock();
    netdev = rcu_dereference(dev->port_data[port].netdev);
    err = netdev ? lab_plant_ethtool(netdev, name, amount) : -EINVAL;
    rcu_read_unlock();
    return err;
}

static int change_setting(struct ib_device* dev, u32 port, const char* name, u64 value) {
    static const char* const of_port[] = {"state", "width", "speed"};

    if (!rdma_is_port_valid(dev, port)) return -ENODEV;
    if (!strcmp(name, "delay_us")) return store(dev, LAB_WHOLE_DEVICE, name, value);
    if (!lab_is_verbless(dev) || match_string(of_port, ARRAY_SIZE(of_port), name) < 0) return -EINVAL;
    return store(dev, port, name, value);
}

typedef int (*fault_action)(struct ib_device* dev, u32 number, const char* name, u64 value);

/* Each parameter takes "DEVICE NUMBER NAME VALUE", with the number of a port or of a QP counter set. */
static int apply(const char* text, const struct kernel_param* param) {
    char device[IB_DEVICE_NAME_MAX], name[NAME_SIZE];
    const fault_action action = param->arg;
    struct ib_device* dev;
    u64 value;
    u32 number;
    int err = -ENODEV;

    if (sscanf(text, "%63s %u %63s %llu", device, &number, name, &value) != 4) return -EINVAL;
    dev = ib_device_get_by_name(device, RDMA_DRIVER_UNKNOWN);
    if (!dev) return -ENODEV;
    /* Plain Soft-RoCE has no performance agent, and would ignore whatever was planted. */
    if (dev->ops.process_mad) err = action(dev, number, name, value);
    ib_device_put(dev);
    return err;
}
module_param_call(plant, apply, NULL, add_to_port, 0200);
module_param_call(plant_set, apply, NULL, add_to_set, 0200);
module_param_call(setting, apply, NULL, change_setting, 0200);
