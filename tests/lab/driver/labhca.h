/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef LABHCA_H
#define LABHCA_H

#include <linux/ethtool.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <rdma/ib_verbs.h>

/* main.c */
extern unsigned long long lab_step;
int lab_query(struct ib_device* dev);
void lab_equip(struct ib_device_ops* ops);

/* faults.c: what a test planted, or `otherwise`. A place is a port's number or one of these two. */
#define LAB_WHOLE_DEVICE 0
#define LAB_SET(id) (0x10000 + (id))
u64 lab_planted(const struct ib_device* dev, u32 place, const char* name, u64 otherwise);

/* hw_counters.c */
void lab_add_hw_counters(struct ib_device_ops* ops);
bool lab_is_hw_counter(const char* name);

/* other_drivers.c: false if the name asks for none. */
bool lab_imitate_other_driver(struct ib_device_ops* ops, const char* name);

/* port_counters.c */
void lab_add_port_counters(struct ib_device_ops* ops);
bool lab_is_port_counter(const char* name);

/* devices.c */
bool lab_is_verbless(const struct ib_device* dev);

/* cable.c */
#define LAB_LANES 4
#define LAB_HALF_PAGE 128
enum {
    LAB_FEC_LANE,
    LAB_FEC_UNCORRECTABLE = LAB_FEC_LANE + LAB_LANES,
    LAB_DOWN_STATE,
    LAB_DOWN_SUBSTATE,
    LAB_MODULE_DELAY_MS,
    LAB_CABLE_VALUES
};
struct lab_cable {
    u32 fec;
    u64 values[LAB_CABLE_VALUES];
    u8 memory[LAB_HALF_PAGE * (1 + 0x12)]; /* The lower half, and the upper halves of pages 0 to 0x11. */
};
void lab_add_cable(struct ethtool_ops* ops);
int lab_plant_cable(struct lab_cable* cable, const char* name, u64 amount);

/* dcb.c */
extern const struct dcbnl_rtnl_ops lab_dcb_ops;

/* netdev.c */
u8* lab_pfc_of(struct net_device* netdev);
struct lab_cable* lab_cable_of(struct net_device* netdev);
int lab_register_netdev_type(void);
int lab_plant_ethtool(struct net_device* netdev, const char* name, u64 amount);

#endif
