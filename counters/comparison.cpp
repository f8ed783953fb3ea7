#include "counters/comparison.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat {
namespace {

using Identity = std::optional<std::string> (*)(const PortSample&);

std::optional<std::string> by_index(const PortSample& port) {
    return port.ifindex ? std::optional(cat(*port.ifindex)) : std::nullopt;
}

std::optional<std::string> by_guid(const PortSample& port) {
    // Virtual functions often have a GUID of zero.
    const std::optional<std::string>& guid = port.info.node_guid;
    return guid && guid->find_first_not_of("0:") != std::string::npos ? guid : std::nullopt;
}

std::optional<std::string> by_guid_and_name(const PortSample& port) {
    return cat(by_guid(port).value_or(""), '/', port.link.device);
}

std::optional<std::string> by_name(const PortSample& port) { return port.link.device; }

// The position of each port whose identity no other shares.
std::unordered_map<std::string, std::optional<size_t>> positions_by(Identity identity,
                                                                    const std::vector<PortSample>& ports) {
    std::unordered_map<std::string, std::optional<size_t>> positions;
    for (size_t i = 0; i < ports.size(); ++i) {
        const std::optional<std::string> key = identity(ports[i]);
        if (!key) continue;
        const auto [entry, is_new] = positions.emplace(cat(*key, '/', ports[i].link.port), i);
        if (!is_new) entry->second.reset();
    }
    return positions;
}

bool are_different_adapters(const PortSample& a, const PortSample& b) {
    return by_guid(a) && by_guid(b) && by_guid(a) != by_guid(b);
}

bool was_reloaded(const PortPair& pair) {
    return pair.before->ifindex && pair.after->ifindex && pair.before->ifindex != pair.after->ifindex;
}

// Its interface and rate then stand for all slaves, where they stood for one.
bool has_become_bond(const PortPair& pair) {
    return pair.before->link.port_class.role != PortRole::kBond &&
           pair.after->link.port_class.role == PortRole::kBond;
}

bool looks_for_all_of(Source source, const PortSample& port) {
    return (source != Source::kPort || port.link.port_class.has_port_counters) &&
           std::ranges::count(port.partly_read, source) == 0;
}

// Whether the two samples differ in this counter only because they did not read the same.
bool was_read_otherwise(const Change& change, const PortPair& pair) {
    if (change.source == Source::kNetdev && has_become_bond(pair)) return true;
    return change.amount.movement == Movement::kMissing &&
           looks_for_all_of(change.source, *pair.before) != looks_for_all_of(change.source, *pair.after);
}

}  // namespace

std::vector<PortPair> pair_ports(const Snapshot& before, const Snapshot& after) {
    std::vector<PortPair> pairs;
    pairs.reserve(after.ports.size());
    for (const PortSample& port : after.ports) pairs.push_back({nullptr, &port});
    std::vector<bool> paired(before.ports.size());

    for (const Identity identity : {by_index, by_guid_and_name, by_guid, by_name}) {
        if (std::ranges::count(paired, false) == 0) break;
        const auto earlier = positions_by(identity, before.ports);
        for (const auto& [key, position] : positions_by(identity, after.ports)) {
            const auto found = earlier.find(key);
            if (!position || pairs[*position].before != nullptr || found == earlier.end()) continue;
            if (!found->second || paired[*found->second]) continue;
            const PortSample& candidate = before.ports[*found->second];
            if (identity == by_name && are_different_adapters(candidate, after.ports[*position])) continue;
            pairs[*position].before = &candidate;
            paired[*found->second] = true;
        }
    }
    for (size_t i = 0; i < paired.size(); ++i) {
        if (!paired[i] && std::ranges::count(after.passed_over, before.ports[i].link.name()) == 0)
            pairs.push_back({&before.ports[i], nullptr});
    }
    return pairs;
}

std::vector<PortPair> selected_pairs(const Snapshot& before, const Snapshot& after,
                                     const LinkSelection& selection) {
    std::vector<PortPair> pairs = pair_ports(before, after);
    std::erase_if(pairs, [&](const PortPair& pair) {
        const Link& first = pair.earliest().link;
        const Link& last = pair.latest().link;
        return selection.excludes(first) || selection.excludes(last) ||
               !(selection.contains(first) || selection.contains(last));
    });
    return pairs;
}

std::optional<std::string> missing_link(const std::vector<PortPair>& pairs, const LinkSelection& selection) {
    for (const LinkPattern& pattern : selection.wanted) {
        const auto matches = [&](const PortPair& pair) {
            return pattern.matches(pair.earliest().link) || pattern.matches(pair.latest().link);
        };
        if (std::ranges::none_of(pairs, matches))
            return cat("no such link ", quote(pattern.text()),
                       selection.excluded.empty() ? "" : ", or it is excluded");
    }
    return std::nullopt;
}

std::vector<std::string> unreadable_in(const PortPair& pair) {
    std::vector<std::string> names = pair.earliest().unreadable;
    if (!looks_for_all_of(Source::kPort, pair.latest()))
        std::erase_if(names, [](const std::string& name) {
            return find_row(name, Source::kPort) != nullptr && find_row(name, Source::kHw) == nullptr;
        });
    std::ranges::copy(pair.latest().unreadable, std::back_inserter(names));
    sort_unique(names);
    return names;
}

std::optional<std::string> describe_event(const PortPair& pair) {
    const std::string name = pair.latest().link.name();
    if (pair.before == nullptr) return name + " has appeared";
    if (pair.after == nullptr) return name + " has gone";
    if (was_reloaded(pair)) return name + " was removed and added again";
    if (pair.before->link.netns && !pair.after->link.netns) return name + " is back in this namespace";
    if (!pair.before->link.netns && pair.after->link.netns)
        return cat(name, " has moved to ", pair.after->link.netns->text());
    if (pair.before->link.device != pair.after->link.device)
        return cat(pair.before->link.name(), " is now ", name);
    return std::nullopt;
}

std::optional<std::string> describe_pace(std::optional<double> period_before, const PortSample& now) {
    if (now.hw_period == period_before || !now.failure.empty()) return std::nullopt;
    if (!now.hw_period) return now.link.name() + ": hw counters are read with every sample again";
    return cat(now.link.name(), ": hw counters are read only every ", duration_text(*now.hw_period),
               ", since its counter sets make that slow. They tell of retransmissions, ECN and QP errors; "
               "traffic and the link's errors keep their pace");
}

std::optional<Amount> PortChange::errors() const {
    const auto counts_errors = [](const std::string& name) {
        return is_error(CounterKey::of(name, Source::kPort).kind()) ||
               is_error(CounterKey::of(name, Source::kHw).kind());
    };
    const std::optional<Amount> seen = total_errors(difference);
    if (!is_partial && std::ranges::none_of(unreadable, counts_errors)) return seen;
    return Amount{seen.value_or(Amount{}).delta, Movement::kMissing};
}

bool gave_nothing(const PortSample* port) {
    return port == nullptr || (port->readings.empty() && !port->failure.empty());
}

Continuity continuity_of(const PortPair& pair) {
    return pair.before != nullptr && was_reloaded(pair) ? Continuity::kRestarted : Continuity::kUnbroken;
}

PortChange change_with(Difference moved, const PortPair& pair, double time) {
    const auto is_partial = [](const PortSample* port) {
        return port->port_counters_hidden || (!port->failure.empty() && !gave_nothing(port));
    };
    std::erase_if(moved.changes, [&](const Change& change) { return was_read_otherwise(change, pair); });
    return {pair.after->link,        time,
            std::move(moved),        pair.after->info,
            unreadable_in(pair),     is_partial(pair.before) || is_partial(pair.after),
            pair.before->info.state, has_become_bond(pair) ? std::nullopt : pair.before->info.rate_gbps,
            pair.after->hw_period};
}

PortChange sum_of(PortChange earlier, PortChange later) {
    later.difference = sum_of(std::move(earlier.difference), later.difference);
    std::ranges::move(earlier.unreadable, std::back_inserter(later.unreadable));
    sort_unique(later.unreadable);
    later.is_partial = later.is_partial || earlier.is_partial;
    later.former_state = std::move(earlier.former_state);
    later.former_rate_gbps = earlier.former_rate_gbps;
    return later;
}

std::optional<PortChange> change_of(const PortPair& pair, double time) {
    if (gave_nothing(pair.before) || gave_nothing(pair.after)) return std::nullopt;
    return change_with(difference(pair.before->readings, pair.after->readings,
                                  in_seconds(pair.after->uptime - pair.before->uptime), continuity_of(pair)),
                       pair, time);
}

void require_comparable(const Snapshot& before, const std::string& before_name, const Snapshot& after,
                        const std::string& after_name) {
    if (before.origin.host != after.origin.host) {
        throw Error(cat(before_name, " is from another host, ", quote(before.origin.host), " and not ",
                        quote(after.origin.host), ", so the counters cannot be subtracted"));
    }
    if (before.origin.boot_id != after.origin.boot_id) {
        throw Error(cat("the host rebooted between ", before_name, " and ", after_name,
                        ", so the counters cannot be subtracted; take a new snapshot"));
    }
    for (const auto& [earlier, later] : pair_ports(before, after)) {
        if (earlier != nullptr && later != nullptr && later->uptime < earlier->uptime) {
            throw Error(cat(before_name, " is later than ", after_name, "; name the earlier one first"));
        }
    }
}

}  // namespace rdmastat
