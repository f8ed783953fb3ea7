#include "fabric/sweep.h"

#include <algorithm>
#include <iterator>

#include "base/text.h"

namespace rdmastat::fabric {
namespace {

struct Count {
    size_t field;
    uint64_t value;

    bool is_saturated() const { return value == mad::counter_fields()[field].maximum(); }
};

// ConnectX-7 offers wide error counters, and leaves some at 0 while the narrow ones count. So the higher
// holds. It goes by the wide field, which is then the same in every sample, unless it has stopped.
Count merged(Count narrow, Count wide) {
    // Real ones have also given a negative number of 32 bits, widened with its sign.
    if (wide.value >= UINT64_MAX - INT32_MAX && !wide.is_saturated()) wide.value = 0;
    // Narrow traffic counters stop within seconds, and tools clear the wide ones alone.
    const bool is_traffic = mad::counter_fields()[wide.field].group == mad::kTraffic;
    if (wide.value >= narrow.value || (is_traffic && wide.value > 0)) return wide;
    return narrow.is_saturated() ? narrow : Count{wide.field, narrow.value};
}

// The position of the counter with that field's name, in either width.
std::optional<size_t> position_in(const std::vector<uint16_t>& fields, size_t field) {
    const std::span<const mad::CounterField> all = mad::counter_fields();
    for (auto at = std::ranges::lower_bound(fields, std::max<size_t>(field, 1) - 1);
         at != fields.end() && *at <= field + 1; ++at) {
        if (all[*at].key.row == all[field].key.row && all[*at].key.name == all[field].key.name)
            return at - fields.begin();
    }
    return std::nullopt;
}

}  // namespace

void PortCounters::set(size_t field, uint64_t value) {
    constexpr size_t kUsualCounters = 22;
    fields_.reserve(kUsualCounters);
    values_.reserve(kUsualCounters);
    if (const std::optional<size_t> twin = position_in(fields_, field)) {
        const Count known{fields_[*twin], values_[*twin]};
        const Count both =
            known.field <= field ? merged(known, {field, value}) : merged({field, value}, known);
        fields_[*twin] = static_cast<uint16_t>(both.field);
        values_[*twin] = both.value;
        return;
    }
    const auto place = std::ranges::lower_bound(fields_, field);
    values_.insert(values_.begin() + (place - fields_.begin()), value);
    fields_.insert(place, static_cast<uint16_t>(field));
}

bool PortCounters::has(uint16_t field) const { return std::ranges::binary_search(fields_, field); }

std::optional<uint64_t> PortCounters::value_of(Role role) const {
    for (size_t i = 0; i < fields_.size(); ++i) {
        if (mad::counter_fields()[fields_[i]].key.role() == role) return values_[i];
    }
    return std::nullopt;
}

// Two widths go together only where the narrow one has stopped ahead of the wide one. Otherwise one sample
// has not read the wide one, which may have counted for longer.
bool PortCounters::is_continued_in(const PortCounters& other, uint16_t field) const {
    if (other.has(field)) return true;
    const std::optional<size_t> here = position_in(fields_, field);
    const std::optional<size_t> there = position_in(other.fields_, field);
    if (!here || !there || mad::counter_fields()[field].group == mad::kTraffic) return false;
    Count narrow{field, values_[*here]};
    Count wide{other.fields_[*there], other.values_[*there]};
    if (wide.field < narrow.field) std::swap(narrow, wide);
    return narrow.is_saturated() && wide.value < narrow.value;
}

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

Gaps Sweep::gaps() const {
    Gaps all = topology->gaps;
    std::ranges::move(gaps_in(*topology, ports), std::back_inserter(all));
    return all;
}

bool Sweep::has_traffic_at_peer(const PortCounters& port) const {
    const std::optional<End> peer = topology->port(port.end).peer;
    const PortCounters* other = peer ? find(*peer) : nullptr;
    return !port.empty() && port.failure.empty() && !port.value_of(Role::kTxBytes) && other != nullptr &&
           other->value_of(Role::kTxBytes);
}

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
            // A file has no routes, and the empty one would be the local node's.
            const bool has_route = route.lid() == 0 && topology.node(end).route != mad::Route();
            gaps.push_back(
                {end, cat(port.failure, has_route ? "; it is at " + route.text() : ""), port.is_unanswered});
        }
        first = past;
    }
    return gaps;
}

}  // namespace rdmastat::fabric
