#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "counters/reading.h"
#include "model/link.h"
#include "model/port_setup.h"
#include "model/signal.h"

namespace rdmastat {

// A PCIe link between an adapter and the processor.
struct PcieLink {
    struct Mode {
        double speed = 0;  // GT/s
        uint32_t width = 0;

        bool falls_short_of(const Mode& other) const { return speed < other.speed || width < other.width; }
    };

    Mode now;
    Mode best;                // That both ends allow.
    bool knows_slot = true;   // Or else `best` is what the card allows, which a slot may not.
    std::string bridge = {};  // The PCI switch at its lower end. Empty for the adapter's own link.
};

struct BondSlave {
    std::string name;
    bool is_up = false;
    std::optional<double> gbps = std::nullopt;
};

// What a port says about itself. Whatever it does not say, or was not asked, is absent.
struct PortFacts {
    using Text = std::optional<std::string>;

    Text state;       // "ACTIVE"
    Text phys_state;  // "LinkUp"
    Text link_layer;
    std::optional<double> rate_gbps;
    Text width;  // "4X"
    Text speed;  // "HDR"
    std::optional<uint32_t> lid;
    std::optional<uint32_t> lmc;
    std::optional<uint32_t> sm_lid;
    Text node_guid;
    Text port_guid;
    Text sys_image_guid;
    Text node_description;
    Text model;
    Text board_id;
    Text firmware;
    Text capability_mask;
    Text netdev;
    std::optional<uint32_t> numa_node;
    Text driver_version;
    std::vector<PcieLink> pcie;              // From the adapter upwards.
    std::shared_ptr<const PortSetup> setup;  // Samples share it, since it seldom changes. It may be null.

    // These say something of the present only, and so are not saved.
    std::vector<BondSlave> slaves;
    std::optional<bool> has_uverbs;
    bool had_carrier = false;
    std::optional<double> temperature;  // The adapter's, in °C.
    std::optional<double> temperature_limit;

    bool is_active() const { return state && state->starts_with("ACTIVE"); }

    // Calls visit(key, member) for each, with the key that JSON has for it.
    template <class Self, class Visit>
    static void for_each_field(Self& info, Visit visit) {
        visit("state", info.state);
        visit("phys_state", info.phys_state);
        visit("link_layer", info.link_layer);
        visit("rate_gbps", info.rate_gbps);
        visit("width", info.width);
        visit("speed", info.speed);
        visit("lid", info.lid);
        visit("lmc", info.lmc);
        visit("sm_lid", info.sm_lid);
        visit("node_guid", info.node_guid);
        visit("port_guid", info.port_guid);
        visit("sys_image_guid", info.sys_image_guid);
        visit("node_desc", info.node_description);
        visit("hca_type", info.model);
        visit("board_id", info.board_id);
        visit("fw_ver", info.firmware);
        visit("cap_mask", info.capability_mask);
        visit("netdev", info.netdev);
        visit("numa_node", info.numa_node);
        visit("driver_version", info.driver_version);
    }
};

inline constexpr std::string_view kPortCountersHidden =
    "the port counters are unavailable: sysfs does not show them here, as in a container; give the host's "
    "/sys with --sysfs";

// The cable of a port, or of one slave of its bond.
struct CableSample {
    std::optional<std::string> slave;
    LinkSignal signal;
    Nanoseconds uptime{};  // When its errors were counted.

    // These are not saved.
    std::optional<double> gbps;
    std::optional<uint8_t> lanes;
    bool is_up = true;
    std::string failure;  // A read hung or broke off, which is worse than what a port does not offer.
};

struct PortSample {
    Link link;
    std::optional<uint32_t> ifindex;  // Absent when the devices come from sysfs alone.
    PortFacts info;
    Nanoseconds uptime{};  // The middle of this port's own reads.
    Readings readings;

    // Port and hw counters that are listed but gave an error or no number.
    std::vector<std::string> unreadable;
    bool port_counters_hidden = false;

    // Why some or all of the readings are missing. Empty if nothing failed.
    std::string failure;

    // Not all of their counters were looked for, so one that is absent has not gone.
    std::vector<Source> partly_read = {};

    // Empty unless they were asked for, and the port ends one.
    std::vector<CableSample> cables = {};

    // While counter sets make the hw counters dear, only one sample in about so many seconds has them.
    std::optional<double> hw_period = std::nullopt;
};

// When and where counters were read.
struct Origin {
    std::string host;
    std::optional<std::string> boot_id;
    double time = 0;  // Seconds since 1970.
};

struct Snapshot {
    Origin origin;
    std::vector<PortSample> ports;

    // The names of ports that are there but outside the filter, and so have not gone.
    std::vector<std::string> passed_over = {};
};

}  // namespace rdmastat
