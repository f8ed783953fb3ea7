#pragma once

#include <optional>
#include <set>
#include <vector>

#include "health/history/report.h"

// What a report has of one point in time. Nothing is judged anew here.
namespace rdmastat::history {

struct Instant {
    double time;
    double span;   // The seconds before it that its values stand for.
    bool is_live;  // Each host then shows its newest samples, whatever its clock says.
};

// From the best to the worst.
enum class Standing : uint8_t { kWell, kVictim, kSilent, kCause };

struct HostAtInstant {
    const HostSummary* host;
    Standing standing = Standing::kWell;
    Severity severity = Severity::kOk;  // Of what it is the cause of.

    // Where its values are. Absent while it is silent.
    std::optional<Slots> slots = std::nullopt;
    std::optional<double> silent_since = std::nullopt;
};

class ClusterAtInstant {
public:
    ClusterAtInstant(const Report& report, const Instant& instant);

    const std::vector<HostAtInstant>& hosts() const { return hosts_; }  // In the report's order.

    // Whether it has begun, and has not been over for long.
    bool is_current(const Incident& incident) const;

    // Whether a current cause lies there.
    bool is_at_fault(const PortSummary& port) const { return at_fault_.contains(&port); }

    bool is_down(const HostAtInstant& host, const PortSummary& port) const;

private:
    HostAtInstant find(const HostSummary& host) const;

    const Cluster& cluster_;
    Instant instant_;
    std::vector<HostAtInstant> hosts_;
    std::set<const PortSummary*> at_fault_;
};

}  // namespace rdmastat::history
