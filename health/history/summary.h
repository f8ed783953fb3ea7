#pragma once

#include <string>
#include <vector>

#include "health/history/cabling.h"
#include "health/history/series.h"
#include "health/host/siblings.h"

// What is kept of one host's samples.
namespace rdmastat::history {

// What an event shows. One may follow from those before it, and never from those after it.
enum class Sign : uint8_t {
    kSwitchLost,    // A switch is gone from the fabric.
    kHostLost,      // The host died, hung or rebooted.
    kLinkLost,      // A link or its device went down.
    kFailure,       // The adapter, its slot or its buffers failed.
    kNarrow,        // A link or a PCIe link is slower than it should be.
    kDamage,        // Packets arrive damaged.
    kPausing,       // It pauses its switch.
    kSlowReceiver,  // Its rail waits, and it does not.
    kBottleneck,    // A link in the fabric is the root of congestion.
    kLeftFirst,     // The job's process ended here before the others'.

    // These are what the peers of such a port show.
    kLoss,    // Packets are sent again, or arrive out of order.
    kHeld,    // It waits to send, or is paused.
    kMarked,  // What it receives is marked for congestion.
    kGaveUp,  // Its retries ran out.
    kOtherError,
    kSlowRail,

    // These follow from nothing, and explain nothing.
    kSetup,
    kUnseen,
    kSlowJob,
    kBackground,
    kRemark,
};

inline bool is_of_victims(Sign sign) { return sign >= Sign::kLoss && sign <= Sign::kSlowRail; }

// A finding with its time.
struct Event {
    Finding finding;
    Sign sign;
    std::optional<Period> when = std::nullopt;  // From the first sample that shows it to the last.
    bool was_there = false;                     // At the host's first sample.
    bool goes_on = false;                       // At its last.

    Periods bursts = {};         // The times in between in which it acted. Empty for all of them.
    double count = 0;            // Of errors.
    double share = 0;            // Of the time or of the packets.
    bool has_limit = false;      // The user has set one, which it broke.
    bool is_of_check = false;    // It has the sentence that `check` has, and not one that follows its place.
    bool is_of_sender = false;   // A loss that the sender counted, and not the receiver.
    bool is_of_far_end = false;  // It was counted at the other end of the port's cable.

    Periods times() const { return bursts.empty() && when ? Periods{*when} : bursts; }
};

using Events = std::vector<Event>;

// What other hosts, their logs and the fabric know a port by. Each is the last that it had in the period.
struct PortIdentity {
    std::optional<std::string> node_guid = std::nullopt;  // "a088:c203:0012:3456"
    std::optional<std::string> port_guid = std::nullopt;
    std::optional<uint32_t> lid = std::nullopt;

    // Its GIDs, IP addresses and switch ports, from when it was last active. Null in an older recording.
    std::shared_ptr<const PortSetup> setup = nullptr;
};

struct PortSummary {
    Place place;
    std::string name;  // The same along a rail.
    Rail rail;         // Over the whole period.
    bool is_active = false;
    bool sends = false;  // Rather than only receives.
    std::optional<std::string> firmware = std::nullopt;
    PortIdentity identity = {};
    Events events = {};
    Cablings cablings = {};

    Series gbps = {};     // The mean of both directions.
    Series held = {};     // The share of the time in which it waited to send, or was paused.
    Series pausing = {};  // And in which it paused its switch.
    Series marked = {};   // The share of the packets that arrived with an ECN mark.
    Series errors = {};   // How many the samples in each slot showed.
    double loss = 0;      // The share of its packets that were lost in its quiet times.
};

// A job on one host.
struct Run {
    std::string label;  // Empty if only its traffic shows it.
    Period when;
    std::vector<size_t> ports = {};
};

// A switch has one too.
struct HostSummary {
    std::string host;
    std::optional<Period> covered = std::nullopt;      // From its first sample in the period to its last.
    std::optional<double> last_before = std::nullopt;  // The time of its last sample before those.
    std::optional<double> first_after = std::nullopt;
    std::optional<std::string> first_boot = std::nullopt;
    std::optional<std::string> last_boot = std::nullopt;
    double interval = 0;
    bool is_done = false;       // The job that was asked for has ended here.
    bool ends_cut_off = false;  // Its last file does, and so may have gone on.
    bool is_growing = false;    // Its files are being followed, and its samples arrive.
    double clock_lead = 0;      // By so many seconds its times were corrected.
    std::vector<PortSummary> ports = {};
    std::vector<Run> runs = {};
    Events events = {};
};

}  // namespace rdmastat::history
