#include "fabric/compare/comparison.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::fabric {

NodeIndex::NodeIndex(const Topology& topology) : topology_(topology) {
    for (uint32_t index = 0; index < topology.nodes.size(); ++index) {
        by_guid_.emplace(topology.nodes[index].info.guid, index);
        for (const Port& port : topology.nodes[index].ports) {
            if (port.guid != 0) by_port_guid_.emplace(port.guid, index);
        }
        const std::string description = lower_case(trim(topology.nodes[index].description));
        by_description_.emplace(description, index);
        by_first_word_.emplace(description.substr(0, description.find(' ')), index);
    }
}

std::optional<uint32_t> NodeIndex::find_described(const std::string& description) const {
    const std::string key = lower_case(trim(description));
    const auto [first, past] =
        (by_description_.contains(key) ? by_description_ : by_first_word_).equal_range(key);
    if (description.empty() || first == past || std::next(first) != past) return std::nullopt;
    return first->second;
}

std::optional<uint32_t> NodeIndex::owner_of(Guid port_guid) const {
    const auto [first, past] = by_port_guid_.equal_range(port_guid);
    return first != past && std::next(first) == past ? std::optional(first->second) : std::nullopt;
}

// A port's GUID that stands in for its node's may be the very GUID of another node, so this is tried first.
std::optional<uint32_t> NodeIndex::find_by_ports(const Node& node) const {
    if (node.is_switch()) return std::nullopt;
    const auto goes_by_port = [](const Node& one) {
        return one.info.guid != 0 && std::ranges::count(one.ports, one.info.guid, &Port::guid) > 0;
    };
    for (const Port& port : node.ports) {
        const std::optional<uint32_t> owner = owner_of(port.guid);
        if (owner && (goes_by_port(node) || goes_by_port(topology_.nodes[*owner]))) return owner;
    }
    return std::nullopt;
}

std::optional<uint32_t> NodeIndex::find(const Node& node) const {
    if (const std::optional<uint32_t> owner = find_by_ports(node)) return owner;
    const auto [first, past] = by_guid_.equal_range(node.info.guid);
    if (node.info.guid != 0 && first == past) return owner_of(node.info.guid);
    if (node.info.guid != 0 && std::next(first) == past) return first->second;
    const std::optional<uint32_t> described = find_described(node.description);
    return described && (node.info.guid == 0 || topology_.nodes[*described].info.guid == node.info.guid)
               ? described
               : std::nullopt;
}

std::optional<End> NodeIndex::find(const Topology& other, End end) const {
    const std::optional<uint32_t> node = &other == &topology_ ? end.node : find(other.node(end));
    if (!node || end.port >= topology_.nodes[*node].ports.size()) return std::nullopt;
    return End{*node, end.port};
}

Baseline::Baseline(const Sweep& before, const Sweep& after)
    : before_(before), after_(after), nodes_before_(*before.topology), common_groups_(after.groups) {
    // The fabric's counters outlive a reboot of this host, and any host may ask. Then only the calendar is
    // common.
    if (before.origin.host != after.origin.host || before.origin.boot_id != after.origin.boot_id) {
        const std::chrono::duration<double> passed(after.origin.time - before.origin.time);
        clock_shift_ = std::chrono::duration_cast<Nanoseconds>(passed) - (after.uptime - before.uptime);
    }
    if (after.uptime + clock_shift_ < before.uptime)
        throw Error("the snapshot is from the future; check the clocks");

    unsigned earlier_groups = mad::kBasicGroups;
    for (const mad::CounterField* field : before.given_fields()) earlier_groups |= field->group;
    common_groups_ &= earlier_groups;
    for (const mad::CounterField* field : after.given_fields()) {
        if ((field->group & common_groups_) == 0) unprecedented_.push_back(field->key);
    }
}

bool Baseline::is_compared(uint16_t field) const {
    return (mad::counter_fields()[field].group & common_groups_) != 0;
}

const PortCounters* Baseline::earlier(End end) const {
    const std::optional<End> then = same_then(end);
    const PortCounters* port = then ? before_.find(*then) : nullptr;
    return port != nullptr && !port->empty() ? port : nullptr;
}

bool Baseline::was_linked(End end) const {
    const std::optional<End> then = same_then(end);
    return then && before_.topology->port(*then).is_linked();
}

bool Baseline::was_in_use(const PortCounters& port) const {
    const PortCounters* before = earlier(port.end);
    const uint64_t flaps = port.value_of(Role::kFlaps).value_or(0);
    // One that has fallen was cleared, and has counted since.
    return was_linked(port.end) ||
           (before != nullptr && flaps > 0 && flaps != before->value_of(Role::kFlaps));
}

bool Baseline::raises_doubt(const PortCounters& port) const {
    const PortCounters* before = earlier(port.end);
    if (before == nullptr || before->fields() != port.fields()) return true;
    for (size_t i = 0; i < port.values().size(); ++i) {
        const uint64_t then = before->values()[i];
        if (port.values()[i] < then ||
            (port.values()[i] > then && is_error(mad::counter_fields()[port.fields()[i]].key.kind())))
            return true;
    }
    return false;
}

double Baseline::plain_rate(const PortCounters& port, Role role) const {
    const PortCounters* before = earlier(port.end);
    if (before == nullptr || before->fields() != port.fields()) return 0;
    const double seconds = seconds_between(before->uptime, port.uptime);
    const uint64_t then = before->value_of(role).value_or(0);
    const uint64_t now = port.value_of(role).value_or(0);
    return seconds > 0 && now > then ? static_cast<double>(now - then) / seconds : 0;
}

bool Baseline::hints_at_change(const PortCounters& port) const {
    const PortCounters* before = earlier(port.end);
    return before != nullptr &&
           (port.empty() || port.value_of(Role::kFlaps) > before->value_of(Role::kFlaps));
}

std::optional<Difference> Baseline::difference_of(const PortCounters& port) const {
    const PortCounters* before = earlier(port.end);
    if (before == nullptr || port.empty()) return std::nullopt;
    const auto readings_where = [](const PortCounters& counters, auto is_kept) {
        Readings readings = counters.readings();
        for (size_t i = readings.size(); i-- > 0;) {
            if (!is_kept(counters.fields()[i])) readings.erase(readings.begin() + static_cast<ptrdiff_t>(i));
        }
        return readings;
    };
    const auto has_other_width_now = [&](uint16_t field) {
        return !before->is_continued_in(port, field) &&
               std::ranges::any_of(port.fields(), [&](uint16_t other) {
                   return mad::counter_fields()[other].key.name == mad::counter_fields()[field].key.name;
               });
    };
    return difference(
        readings_where(*before,
                       [&](uint16_t field) { return is_compared(field) && !has_other_width_now(field); }),
        readings_where(port, [&](uint16_t field) { return is_compared(field); }),
        seconds_between(before->uptime, port.uptime));
}

std::optional<std::string> Baseline::gap_of(const PortCounters& port, Matters matters) const {
    if (!port.failure.empty() || (after_.ports.size() > 1 && !after_.topology->port(port.end).is_linked()))
        return std::nullopt;
    const PortCounters* before = earlier(port.end);
    if (before == nullptr)
        return cat(was_linked(port.end) ? "it was not read" : "it had no link",
                   " at the start, so its counters cannot be compared");
    const auto has_more = [&](const PortCounters& one, const PortCounters& other, const Sweep& of_other) {
        return std::ranges::any_of(one.fields(), [&](uint16_t field) {
            return !one.is_continued_in(other, field) && is_compared(field) &&
                   !(mad::counter_fields()[field].group == mad::kTraffic &&
                     of_other.has_traffic_at_peer(other)) &&
                   matters(mad::counter_fields()[field]);
        });
    };
    if (has_more(port, *before, before_))
        return "some of its counters were missing or of another width at the start";
    if (has_more(*before, port, after_))
        return "some of the counters that it had at the start are missing now";
    return std::nullopt;
}

Gaps Baseline::gaps(Matters matters) const {
    Gaps gaps;
    for (const PortCounters& port : after_.ports) {
        if (std::optional<std::string> gap = gap_of(port, matters))
            gaps.push_back({port.end, std::move(*gap)});
    }
    return gaps;
}

std::string unprecedented_text(const std::vector<CounterKey>& counters) {
    return cat("the first sample lacks ", counters.front().name,
               counters.size() > 1 ? cat(" and ", plural(counters.size() - 1, "more counter"), ", so they")
                                   : ", so it",
               " cannot be compared");
}

}  // namespace rdmastat::fabric
