#include "fabric/compare/differences.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::fabric {
namespace {

using Text = std::optional<std::string>;

// Each says what one file has of a node or port.

Text firmware_at(const Sweep& sweep, End end) {
    const Hardware* hardware = sweep.survey.hardware_of(end.node);
    return hardware != nullptr ? hardware->general.firmware : std::nullopt;
}

Text serial_at(const Sweep& sweep, End end) { return sweep.survey.serial_at(end); }

// A node is placed by its only cable, which is then no change of its own.
End anchor_of(const Topology& topology, uint32_t node) {
    const std::vector<End> ends = topology.addressed_ports(node);
    return ends.size() == 1 ? ends.front() : End{node, 0};
}

class Differ {
public:
    Differ(const SavedFabric& before, const SavedFabric& after)
        : before_(before),
          after_(after),
          then_(*before.sweep.topology),
          now_(*after.sweep.topology),
          changes_(then_, now_, before.tables.management(), after.tables.management()) {}

    FileDiff run(bool with_traffic) {
        for (const TopologyChange& change : changes_.list()) add(change);
        for (uint32_t node = 0; node < now_.nodes.size(); ++node) {
            if (!changes_.is_replacement(node)) compare(Aspect::kFirmware, {node, 0}, firmware_at);
        }
        for (const End end : now_.links()) compare_serials(end);
        for (const PortCounters& port : after_.sweep.ports) compare_counters(port, with_traffic);
        std::ranges::stable_sort(found_.rows, [](const DiffRow& a, const DiffRow& b) {
            if (a.aspect != b.aspect) return a.aspect < b.aspect;
            return a.aspect == Aspect::kCable && is_naturally_before(a.place.text(), b.place.text());
        });
        for (const Aspect aspect : {Aspect::kManager, Aspect::kSerial, Aspect::kState, Aspect::kSpeed,
                                    Aspect::kLid, Aspect::kPartition, Aspect::kFirmware, Aspect::kCounter}) {
            if (!compared_.contains(aspect) && !changes_.has_compared(aspect))
                found_.not_compared.push_back(aspect);
        }
        return std::move(found_);
    }

private:
    void add(const TopologyChange& change) {
        const auto& [aspect, then, now, before, after] = change;
        if (aspect == Aspect::kNode) {
            if (then)
                found_.rows.push_back({aspect, then_.place_of(anchor_of(then_, then->node)),
                                       Text(name_of(then_.node(*then).info.type)), std::nullopt});
            if (now)
                found_.rows.push_back({aspect, now_.place_of(anchor_of(now_, now->node)), std::nullopt,
                                       Text(name_of(now_.node(*now).info.type))});
        } else if (aspect != Aspect::kCable) {
            found_.rows.push_back({aspect,
                                   now    ? now_.place_of(*now)
                                   : then ? then_.place_of(*then)
                                          : Place{},
                                   before, after});
        } else if (then && now) {
            if (is_news(then_, *then_.port(*then).peer) || is_news(now_, *now_.port(*now).peer))
                found_.rows.push_back({aspect, {.node = now_.fabric_port(*now)}, before, after});
        } else {
            add_link(then ? then_ : now_, then ? *then : *now);
        }
    }

    bool is_in_both(const Topology& topology, End end) const {
        return (&topology == &then_ ? changes_.later(end.node) : changes_.earlier(end.node)).has_value();
    }

    // Whether the cable to this port is more than its node's row has said.
    bool is_news(const Topology& topology, End end) const {
        return is_in_both(topology, end) || anchor_of(topology, end.node) != end;
    }

    // One that only this topology has.
    void add_link(const Topology& topology, End end) {
        const std::optional<End> peer = topology.port(end).peer;
        if (!peer) return;
        const auto [near, far] = is_in_both(topology, *peer) ? std::pair(*peer, end) : std::pair(end, *peer);
        if (!is_in_both(topology, near) || !is_news(topology, far)) return;
        DiffRow& row =
            found_.rows.emplace_back(DiffRow{Aspect::kCable, {.node = topology.fabric_port(near)}, {}, {}});
        (&topology == &then_ ? row.before : row.after) = topology.name_of(far);
    }

    bool compare(Aspect aspect, End end, Text (*text_at)(const Sweep&, End)) {
        const std::optional<End> same = changes_.earlier(end);
        const Text before = same ? text_at(before_.sweep, *same) : std::nullopt;
        const Text after = text_at(after_.sweep, end);
        if (!before || !after) return false;
        compared_.insert(aspect);
        if (before != after) found_.rows.push_back({aspect, now_.place_of(end), before, after});
        return before != after;
    }

    // Of a cable that joins the same ports in both.
    void compare_serials(End end) {
        const std::optional<End> peer = now_.port(end).peer;
        const std::optional<End> same = changes_.earlier(end);
        if (!peer || !same || !then_.port(*same).peer || then_.port(*same).peer != changes_.earlier(*peer))
            return;
        if (!compare(Aspect::kSerial, end, serial_at) ||
            serial_at(after_.sweep, end) != serial_at(after_.sweep, *peer))
            compare(Aspect::kSerial, *peer, serial_at);
    }

    void compare_counters(const PortCounters& port, bool with_traffic) {
        const std::optional<End> same = changes_.earlier(port.end);
        const PortCounters* former = same ? before_.sweep.find(*same) : nullptr;
        if (former == nullptr || changes_.is_replacement(port.end.node) || former->empty() || port.empty())
            return;
        compared_.insert(Aspect::kCounter);
        const Readings then = former->readings();
        const Readings now = port.readings();
        const auto value_in = [](const Readings& readings, const std::string& name) {
            return cat(std::ranges::find(readings, name, &Reading::name)->value);
        };
        for (Change& change : difference(then, now, 1).changes) {
            if (change.amount.movement == Movement::kMissing || !(with_traffic || is_error(change.kind())))
                continue;
            const std::string before = value_in(then, change.name);
            const std::string after = value_in(now, change.name);
            if (before != after)
                found_.rows.push_back(
                    {Aspect::kCounter, now_.place_of(port.end), before, after, std::move(change)});
        }
    }

    const SavedFabric& before_;
    const SavedFabric& after_;
    const Topology& then_;
    const Topology& now_;
    TopologyChanges changes_;
    std::set<Aspect> compared_;
    FileDiff found_;
};

}  // namespace

std::string_view name_of(Aspect aspect) {
    constexpr std::array kNames{"manager", "standby", "node", "description", "cable",    "serial",
                                "state",   "speed",   "lid",  "partition",   "firmware", "counter"};
    return kNames.at(static_cast<size_t>(aspect));
}

FileDiff differences_between(const SavedFabric& before, const SavedFabric& after, bool with_traffic) {
    const double later_time = after.sweep.origin.time;
    if (later_time > 0 && later_time < before.sweep.origin.time)
        throw Error(cat(before.name, " is newer than ", after.name, "; name the older file first"));
    return Differ(before, after).run(with_traffic);
}

}  // namespace rdmastat::fabric
