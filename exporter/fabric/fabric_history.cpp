#include "exporter/fabric/fabric_history.h"

#include <algorithm>
#include <utility>

#include "exporter/lifetimes.h"
#include "fabric/checks/checks.h"
#include "fabric/compare/comparison.h"

namespace rdmastat::exporter {
namespace {

using fabric::PortCounters;
using fabric::Sweep;

// Gives `earlier` the topology and the ports of `now`. A port has its earlier counters if `keeps` says so.
template <class Keeps>
void realign(Sweep& earlier, const Sweep& now, Keeps keeps) {
    std::optional<fabric::NodeIndex> nodes;
    if (earlier.topology != now.topology) nodes.emplace(*earlier.topology);
    std::vector<PortCounters> ports;
    ports.reserve(now.ports.size());
    for (const PortCounters& port : now.ports) {
        const std::optional<fabric::End> end = nodes ? nodes->find(*now.topology, port.end) : port.end;
        const PortCounters* found = end ? earlier.find(*end) : nullptr;
        PortCounters* then =
            found != nullptr ? &earlier.ports[static_cast<size_t>(found - earlier.ports.data())] : nullptr;
        if (then != nullptr && then->failure.empty() && !then->empty() && keeps(*then, port)) {
            ports.emplace_back(std::move(*then)).end = port.end;
        } else {
            ports.push_back(port);
        }
    }
    earlier.ports = std::move(ports);
    earlier.topology = now.topology;
}

CheckSet checks_of_the_present() {
    CheckSet names;
    for (const fabric::Check& check : fabric::all_checks()) {
        if (check.runs != fabric::Runs::kOnRequest &&
            (check.needs & (fabric::kExpectedTopology | fabric::kExpectedCounts | fabric::kSurvey)) == 0)
            names.insert(check.id);
    }
    return names;
}

}  // namespace

void FabricHistory::turn_to(const std::shared_ptr<const fabric::Topology>& topology, Nanoseconds uptime) {
    if (last_read_.topology) {
        losses_.compare(last_read_, *topology, uptime);
        Sweep unread{.origin = {}, .topology = topology, .ports = {}};
        for (const fabric::End end : topology->linked_ports()) unread.ports.emplace_back(end);
        realign(last_read_, unread, [](const PortCounters&, const PortCounters&) { return true; });
    }
    last_read_.topology = topology;
    congestion_.reset();
}

void FabricHistory::forget_losses(const fabric::Managers& managers) {
    losses_.forget();
    baseline_.topology = successor_.topology = last_read_.topology;
    baseline_.managers = successor_.managers = managers;
}

void FabricHistory::age(const fabric::Evidence& evidence) {
    const Sweep& now = evidence.sweep;
    if (!successor_.sweep.topology) {
        baseline_ = successor_ = {now, now.topology, evidence.tables.managers.value()};
    } else if (now.uptime - successor_.sweep.uptime >= kBaselineStep) {
        baseline_ = std::move(successor_);
        successor_ = {now, now.topology, evidence.tables.managers.value()};
    }
    // A port that is new, or was not read then, is compared from now on.
    for (Generation* generation : {&baseline_, &successor_}) {
        realign(generation->sweep, now, [](const PortCounters& then, const PortCounters& port) {
            const auto goes_on = [&](uint16_t field) { return then.is_continued_in(port, field); };
            return !port.failure.empty() || then.fields() == port.fields() ||
                   (then.fields().size() == port.fields().size() &&
                    std::ranges::all_of(then.fields(), goes_on));
        });
    }
    realign(last_read_, now,
            [](const PortCounters&, const PortCounters& port) { return !port.failure.empty(); });
}

// A second client may come a moment after the first, and so short a time shows only bursts.
void FabricHistory::look_for_congestion(const Sweep& now) {
    constexpr Nanoseconds kShortestTime = std::chrono::seconds(1);
    if (!last_read_.has_counters() || (congestion_ && now.uptime - searched_ < kShortestTime)) return;
    congestion_ = find_congestion(last_read_, now);
    searched_ = now.uptime;
}

Findings FabricHistory::judge(fabric::Evidence& evidence) {
    look_for_congestion(evidence.sweep);
    age(evidence);
    losses_.take_counters(evidence.sweep);

    evidence.lost_ports = losses_.ports_in_sight();
    evidence.is_since_baseline = true;
    evidence.before = std::move(baseline_.sweep);
    Findings findings = run_checks(checks_of_the_present(), evidence);
    baseline_.sweep = *std::exchange(evidence.before, std::nullopt);
    if (evidence.local_fault && evidence.local_fault->stops_everything) return findings;

    // A link that has come up needs no new snapshot here.
    std::ranges::copy_if(judge_changes(*baseline_.topology, {&baseline_.managers}, evidence),
                         std::back_inserter(findings),
                         [](const Finding& change) { return change.severity != Severity::kNote; });
    for (const LostLink& link : losses_.all()) {
        if (link.state == mad::PortState::kDown) findings.push_back(fabric::lost_link_at(link.place));
    }
    return findings;
}

}  // namespace rdmastat::exporter
