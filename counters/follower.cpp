#include "counters/follower.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat {

void Follower::note(const PortPair& pair) {
    if (const std::optional<std::string> event = describe_event(pair); event && has_begun_)
        news_.push_back(*event);
    if (pair.after == nullptr) return;
    const PortSample& port = *pair.after;
    const auto say = [&](std::string_view text) { news_.push_back(cat(port.link.name(), ": ", text)); };
    if (port.failure != (pair.before != nullptr ? pair.before->failure : ""))
        say(port.failure.empty() ? "it answers again" : port.failure);
    if (port.port_counters_hidden && (pair.before == nullptr || !pair.before->port_counters_hidden))
        say(kPortCountersHidden);
    saw_failure_ = saw_failure_ || !port.failure.empty();
}

std::vector<Follower::Step> Follower::advance(Snapshot now) {
    std::vector<Step> steps;
    std::vector<Memory> memories;
    memories.reserve(now.ports.size());
    for (const PortPair& pair : pair_ports(latest_, now)) {
        note(pair);
        if (pair.after == nullptr) continue;
        PortSample& port = now.ports[steps.size()];
        Memory& memory = memories.emplace_back(
            pair.before != nullptr
                ? std::move(memories_[static_cast<size_t>(pair.before - latest_.ports.data())])
                : Memory{Odometer(start_)});
        steps.push_back(
            {&port, &memory.odometer, pair.before != nullptr ? pair.before->link.name() : "", {}});
        memory.continuity = std::max(memory.continuity, continuity_of(pair));
        if (gave_nothing(&port)) continue;

        Difference moved =
            memory.odometer.advance(port.readings, port.uptime, std::exchange(memory.continuity, {}));
        if (std::exchange(memory.has_counted, true))
            steps.back().change = change_with(std::move(moved), pair, now.origin.time);
    }
    latest_ = std::move(now);
    memories_ = std::move(memories);
    has_begun_ = true;
    return steps;
}

}  // namespace rdmastat
