#include "commands/host/follower.h"

#include "base/text.h"

namespace rdmastat::commands {

Follower::Follower(host::Sampler sampler) : sampler_(std::move(sampler)), latest_(sampler_.first()) {
    for (const PortSample& port : latest_.ports) note({nullptr, &port});
}

void Follower::note(const PortPair& pair) {
    const PortSample& port = *pair.after;
    const auto say = [&](std::string_view text) { news_.push_back(cat(port.link.name(), ": ", text)); };
    if (port.failure != (pair.before != nullptr ? pair.before->failure : ""))
        say(port.failure.empty() ? "it answers again" : port.failure);
    if (port.port_counters_hidden && (pair.before == nullptr || !pair.before->port_counters_hidden))
        say(kPortCountersHidden);
    saw_failure_ = saw_failure_ || !port.failure.empty();
}

std::vector<Follower::Step> Follower::advance() {
    Snapshot now = sampler_.next();
    std::vector<Step> steps;
    for (const PortPair& pair : pair_ports(latest_, now)) {
        if (std::optional<std::string> event = describe_event(pair)) news_.push_back(std::move(*event));
        if (pair.after == nullptr) continue;
        note(pair);
        PortSample& port = now.ports[steps.size()];
        steps.push_back({&port, pair.before != nullptr ? pair.before->link.name() : "",
                         change_of(pair, now.origin.time)});

        // A port that gave nothing keeps its last readings, so that its next interval covers the gap.
        if (pair.before != nullptr && port.readings.empty() && !port.failure.empty() &&
            port.ifindex == pair.before->ifindex) {
            port.readings = pair.before->readings;
            port.uptime = pair.before->uptime;
            port.unreadable = pair.before->unreadable;
        }
    }
    latest_ = std::move(now);
    return steps;
}

}  // namespace rdmastat::commands
