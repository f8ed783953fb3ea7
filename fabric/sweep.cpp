#include "fabric/sweep.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat::fabric {

void PortCounters::set(size_t field, uint64_t value) {
    constexpr size_t kUsualCounters = 22;
    fields_.reserve(kUsualCounters);
    values_.reserve(kUsualCounters);
    const auto place = std::ranges::lower_bound(fields_, field);
    const auto value_place = values_.begin() + (place - fields_.begin());
    if (place != fields_.begin() &&
        mad::counter_fields()[place[-1]].key.name == mad::counter_fields()[field].key.name) {
        place[-1] = static_cast<uint16_t>(field);
        value_place[-1] = value;
        return;
    }
    values_.insert(value_place, value);
    fields_.insert(place, static_cast<uint16_t>(field));
}

bool PortCounters::has(uint16_t field) const { return std::ranges::binary_search(fields_, field); }

void PortCounters::shrink() {
    fields_.shrink_to_fit();
    values_.shrink_to_fit();
}

Readings PortCounters::readings() const {
    Readings readings;
    readings.reserve(fields_.size());
    for (size_t i = 0; i < fields_.size(); ++i) {
        const mad::CounterField& field = mad::counter_fields()[fields_[i]];
        readings.push_back({field.key, values_[i], field.bits});
    }
    return readings;
}

const PortCounters* Sweep::find(End end) const {
    const auto found = std::ranges::lower_bound(ports, end, {}, &PortCounters::end);
    return found != ports.end() && found->end == end ? &*found : nullptr;
}

bool Sweep::has_counters() const { return !std::ranges::all_of(ports, &PortCounters::empty); }

std::vector<const mad::CounterField*> Sweep::given_fields() const {
    const std::span<const mad::CounterField> all = mad::counter_fields();
    std::vector<const mad::CounterField*> given(all.size());
    for (const PortCounters& port : ports) {
        for (const uint16_t field : port.fields()) given[field] = &all[field];
    }
    std::erase(given, nullptr);
    return given;
}

Gaps gaps_in(const Topology& topology, const std::vector<PortCounters>& ports) {
    Gaps gaps;
    for (auto first = ports.begin(); first != ports.end();) {
        const auto past = std::find_if(
            first, ports.end(), [&](const PortCounters& port) { return port.end.node != first->end.node; });
        const bool is_shared = past - first > 1 && topology.node(first->end).is_switch() &&
                               std::all_of(first, past, [&](const PortCounters& port) {
                                   return port.failure == first->failure;
                               });
        for (const PortCounters& port : std::span(first, is_shared ? first + 1 : past)) {
            if (port.failure.empty() ||
                (!is_shared && ports.size() > 1 && !topology.port(port.end).is_linked()))
                continue;
            const End end = is_shared ? topology.addressed(port.end) : port.end;
            const mad::Route route = topology.route_to(end);
            gaps.push_back({end, cat(port.failure, route.lid() == 0 ? "; it is at " + route.text() : ""),
                            port.is_unanswered});
        }
        first = past;
    }
    return gaps;
}

}  // namespace rdmastat::fabric
