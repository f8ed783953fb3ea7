// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The link type "labnet": a 100 Gb/s Ethernet interface with mlx5's ethtool statistics and no wire. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <net/rtnetlink.h>

#include "labhca.h"

#define PAUSE(of) "rx_" of "_pause", "rx_" of "_pause_duration", "tx_" of "_pause", "tx_" of "_pause_duration"

static const char names[][ETH_GSTRING_LEN] = {
    "rx_crc_errors_phy",
    "rx_discards_phy",
    "rx_pcs_symbol_err_phy",
    "rx_corrected_bits_phy",
    "outbound_pci_stalled_rd",
    "outbound_pci_stalled_wr",
    "tx_prio0_bytes",
    "tx_prio3_bytes",
    PAUSE("prio0"),
    PAUSE("prio1"),
    PAUSE("prio2"),
    PAUSE("prio3"),
    PAUSE("prio4"),
    PAUSE("prio5"),
    PAUSE("prio6"),
    PAUSE("prio7"),
    PAUSE("global"),
    "rx_err_lane_0_phy",
    "rx_err_lane_1_phy",
    "rx_err_lane_2_phy",
    "rx_err_lane_3_phy",
    "rx_bits_phy",
};

/* The last of the names, which only some firmware and kernels have. */
#define UNLISTED 5

struct lab_netdev {
    u64 statistics[ARRAY_SIZE(names)];
    s64 more_listed;
    u8 pfc;
    struct lab_cable cable;
};

struct lab_cable* lab_cable_of(struct net_device* netdev) {
    return &((struct lab_netdev*)netdev_priv(netdev))->cable;
}

u8* lab_pfc_of(struct net_device* netdev) { return &((struct lab_netdev*)netdev_priv(netdev))->pfc; }

static int count_listed(struct net_device* netdev) {
    const struct lab_netdev* lab = netdev_priv(netdev);

    return clamp_t(s64, ARRAY_SIZE(names) - UNLISTED + lab->more_listed, 0, ARRAY_SIZE(names));
}

static int get_sset_count(struct net_device* netdev, int set) {
    return set == ETH_SS_STATS ? count_listed(netdev) : -EOPNOTSUPP;
}

static void get_strings(struct net_device* netdev, u32 set, u8* strings) {
    if (set == ETH_SS_STATS) memcpy(strings, names, count_listed(netdev) * sizeof(names[0]));
}

static void get_ethtool_stats(struct net_device* netdev, struct ethtool_stats* header, u64* values) {
    const struct lab_netdev* lab = netdev_priv(netdev);

    memcpy(values, lab->statistics, count_listed(netdev) * sizeof(values[0]));
}

static int get_link_ksettings(struct net_device* netdev, struct ethtool_link_ksettings* settings) {
    settings->base.speed = SPEED_100000;
    settings->base.duplex = DUPLEX_FULL;
    return 0;
}

static struct ethtool_ops ethtool_ops = {
    .get_link = ethtool_op_get_link,
    .get_link_ksettings = get_link_ksettings,
    .get_sset_count = get_sset_count,
    .get_strings = get_strings,
    .get_ethtool_stats = get_ethtool_stats,
};

int lab_plant_ethtool(struct net_device* netdev, const char* name, u64 amount) {
    struct lab_netdev* lab = netdev_priv(netdev);

    if (netdev->ethtool_ops != &ethtool_ops) return -EINVAL;
    for (int i = 0; i < ARRAY_SIZE(names); i++) {
        if (strcmp(names[i], name)) continue;
        lab->statistics[i] += amount;
        return 0;
    }
    if (strcmp(name, "listed")) return lab_plant_cable(&lab->cable, name, amount);
    lab->more_listed += amount;
    return 0;
}

static int change_carrier(struct net_device* netdev, bool is_on) {
    (is_on ? netif_carrier_on : netif_carrier_off)(netdev);
    return 0;
}

static netdev_tx_t discard(struct sk_buff* skb, struct net_device* netdev) {
    dev_kfree_skb_any(skb);
    return NETDEV_TX_OK;
}

static const struct net_device_ops netdev_ops = {
    .ndo_start_xmit = discard, .ndo_change_carrier = change_carrier, .ndo_set_mac_address = eth_mac_addr};

static void setup(struct net_device* netdev) {
    ether_setup(netdev);
    eth_hw_addr_random(netdev);
    netdev->netdev_ops = &netdev_ops;
    netdev->ethtool_ops = &ethtool_ops;
    netdev->dcbnl_ops = &lab_dcb_ops;
    netdev->max_mtu = ETH_MAX_MTU;
    netdev->flags |= IFF_NOARP;
    netdev->priv_flags |= IFF_NO_QUEUE;
    netdev->needs_free_netdev = true;
}

static struct rtnl_link_ops link_ops = {
    .kind = "labnet",
    .priv_size = sizeof(struct lab_netdev),
    .setup = setup,
};

int lab_register_netdev_type(void) {
    lab_add_cable(&ethtool_ops);
    return rtnl_link_register(&link_ops);
}
