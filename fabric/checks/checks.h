#pragma once

#include <bitset>
#include <string_view>

#include "fabric/comparison.h"
#include "fabric/forwarding.h"
#include "fabric/managers.h"
#include "health/counter_rules.h"

// The judgements of `fabric check`. Each check_*.cpp has some of them.
namespace rdmastat::fabric {

enum class Check : uint8_t {
    kDuplicateGuid,
    kDuplicateDescription,
    kDuplicateLid,
    kInvalidLid,
    kUnresponsive,
    kLinkState,
    kLinkWidth,
    kLinkSpeed,
    kSubnetManager,
    kCounter,
    kSaturated,
    kBer,
    kTopology,
    kRouting,
    kCreditLoop,
    kPartition,
};

inline constexpr std::string_view kCheckNames[] = {
    "duplicate-guid", "duplicate-description",
    "duplicate-lid",  "invalid-lid",
    "unresponsive",   "link-state",
    "link-width",     "link-speed",
    "subnet-manager", "counter",
    "saturated",      "ber",
    "topology",       "routing",
    "credit-loop",    "partition",
};

constexpr std::string_view name_of(Check check) { return kCheckNames[static_cast<size_t>(check)]; }

// Bits by Check.
using Checks = std::bitset<std::size(kCheckNames)>;

// Collects the findings of the chosen checks, and drops the others.
class Report {
public:
    explicit Report(Checks chosen) : chosen_(chosen) {}

    bool wants(Check check) const { return chosen_[static_cast<size_t>(check)]; }

    void add(Severity severity, Check check, Place place, std::string message, std::string_view advice) {
        add(check, {severity, {}, std::move(place), std::move(message), std::string(advice)});
    }
    void add(Check check, Finding finding);

    // Whatever was chosen, since a sweep that has not seen everything must not pass.
    void add_gaps(Severity severity, const Topology& topology, const Gaps& gaps,
                  std::string_view consequence = "");

    Findings take() { return std::move(findings_); }

private:
    Checks chosen_;
    Findings findings_;
};

void check_identities(const Topology& topology, Report& report);
void check_managers(const Topology& topology, const std::vector<Manager>& managers, Report& report);
void check_links(const Topology& topology, Report& report);
void check_lost_links(const Topology& then, const Topology& now, Report& report);

// `baseline` is null after a single sweep.
void check_counters(const Sweep& sweep, const Baseline* baseline, const CounterRules& rules, Report& report);

// The mad::Group bits that the chosen checks need.
unsigned groups_for(const CounterRules& rules, const Report& report);

void check_topology(const Topology& expected, const Topology& found, Report& report);
void check_routing(const Topology& topology, const ForwardingTables& tables, Report& report);
void check_partitions(mad::Window& window, const Topology& topology, Report& report);

}  // namespace rdmastat::fabric
