#include "counters/port_tracker.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat {

namespace {

// A copy of sysfs has no boot id.
bool is_other_boot(const Snapshot& before, const Snapshot& now) {
    if (before.origin.boot_id || now.origin.boot_id) return before.origin.boot_id != now.origin.boot_id;
    const auto uptime_of = [](const Snapshot& snapshot) {
        Nanoseconds latest{};
        for (const PortSample& port : snapshot.ports) latest = std::max(latest, port.uptime);
        return latest;
    };
    return uptime_of(now).count() > 0 && uptime_of(now) < uptime_of(before);
}

}  // namespace

void PortTracker::note(const PortPair& pair) {
    if (const std::optional<std::string> event = describe_event(pair); event && has_begun_)
        news_.push_back(*event);
    if (pair.after == nullptr) return;
    const PortSample& port = *pair.after;
    const auto say = [&](std::string_view text) { news_.push_back(cat(port.link.name(), ": ", text)); };
    if (port.failure != (pair.before != nullptr ? pair.before->failure : ""))
        say(port.failure.empty() ? "it answers again" : port.failure);
    if (port.port_counters_hidden && (pair.before == nullptr || !pair.before->port_counters_hidden))
        say(kPortCountersHidden);
    if (auto pace = describe_pace(pair.before != nullptr ? pair.before->hw_period : std::nullopt, port))
        news_.push_back(std::move(*pace));
    saw_failure_ = saw_failure_ || !port.failure.empty();
}

std::vector<PortTracker::Step> PortTracker::advance(Snapshot now) {
    has_rebooted_ = has_begun_ && is_other_boot(latest_, now);
    const size_t present = latest_.ports.size();
    std::ranges::move(std::exchange(gone_, {}), std::back_inserter(latest_.ports));
    for (size_t i = 0; has_rebooted_ && i < memories_.size(); ++i) {
        // The kernel numbers the devices anew at each boot.
        latest_.ports[i].ifindex.reset();
        memories_[i] = {memories_[i].number};
    }

    std::vector<Step> steps;
    std::vector<Memory> memories;
    memories.reserve(now.ports.size() + latest_.ports.size());
    for (const PortPair& pair : pair_ports(latest_, now)) {
        const size_t position =
            pair.before != nullptr ? static_cast<size_t>(pair.before - latest_.ports.data()) : SIZE_MAX;
        const bool was_there = position < present;
        if (was_there || pair.after != nullptr) note({was_there ? pair.before : nullptr, pair.after});
        if (pair.after == nullptr && policy_ == Gone::kForgotten) continue;
        Memory& memory = memories.emplace_back(pair.before != nullptr ? std::move(memories_[position])
                                                                      : Memory{next_number_++});
        if (pair.after == nullptr) {
            gone_.push_back(*pair.before);
            continue;
        }
        PortSample& port = now.ports[steps.size()];
        const bool was_reloaded =
            memory.has_counted && (!was_there || continuity_of(pair) == Continuity::kRestarted);
        steps.push_back({memory.number, &port, &memory.counters,
                         pair.before != nullptr ? pair.before->link.name() : "", was_reloaded, std::nullopt});
        if (was_reloaded) memory.continuity = Continuity::kRestarted;
        if (gave_nothing(&port)) continue;

        memory.counters.expect_hw_gaps(port.hw_period || (pair.before != nullptr && pair.before->hw_period));
        memory.counters.advance(port.readings, port.uptime, std::exchange(memory.continuity, {}));
        if (std::exchange(memory.has_counted, true))
            steps.back().change = change_with(memory.counters.step(), pair, now.origin.time);
    }
    latest_ = std::move(now);
    memories_ = std::move(memories);
    has_begun_ = true;
    return steps;
}

void PortTracker::advance(const RecordedSample& sample) {
    has_rebooted_ = false;
    latest_.origin.time = sample.time();
    for (size_t i = 0; i < latest_.ports.size(); ++i) {
        PortSample& port = latest_.ports[i];
        port.uptime = sample.snapshot.ports[i].uptime;
        if (!gave_nothing(&port)) memories_[i].counters.advance(port.readings, sample.moves[i], port.uptime);
    }
}

void PortTracker::forget(size_t number) {
    for (size_t i = 0; i < gone_.size(); ++i) {
        const auto memory = memories_.begin() + std::ssize(latest_.ports) + static_cast<ptrdiff_t>(i);
        if (memory->number != number) continue;
        memories_.erase(memory);
        gone_.erase(gone_.begin() + static_cast<ptrdiff_t>(i));
        return;
    }
}

}  // namespace rdmastat
