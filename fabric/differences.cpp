#include "fabric/differences.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "fabric/comparison.h"

namespace rdmastat::fabric {
namespace {

using Text = std::optional<std::string>;

// Each says what one file has of a node or port.

Text master_of(const Dump& dump) {
    const Topology& topology = *dump.sweep.topology;
    if (dump.tables.managers && !dump.tables.managers->unseen_master) {
        const std::vector<End> masters = dump.tables.managers->masters();
        return masters.empty() ? "none"
                               : join(masters, ", ", [&](End end) { return topology.node(end).label(); });
    }
    for (const Node& node : topology.nodes) {
        if (node.info.guid == topology.master) return node.label();
    }
    return std::nullopt;
}

Text description_at(const Sweep& sweep, End end) {
    const std::string& description = sweep.topology->node(end).description;
    return description.empty() ? std::nullopt : Text(description);
}

Text firmware_at(const Sweep& sweep, End end) {
    const Hardware* hardware = sweep.survey.hardware_of(end.node);
    return hardware != nullptr ? hardware->general.firmware : std::nullopt;
}

Text lid_at(const Sweep& sweep, End end) {
    const uint16_t lid = sweep.topology->lid_of(end).value_or(0);
    return lid != 0 ? Text(cat(lid)) : std::nullopt;
}

Text serial_at(const Sweep& sweep, End end) {
    const PortSignal* port = sweep.survey.signal_at(end);
    return port != nullptr && port->signal.module ? port->signal.module->serial : std::nullopt;
}

Text state_at(const Sweep& sweep, End end) {
    const std::optional<mad::PortState> state = sweep.topology->state_of(end);
    return state ? Text(name_of(*state)) : std::nullopt;
}

Text speed_at(const Sweep& sweep, End end) {
    return sweep.topology->gbps_of(end) ? Text(sweep.topology->mode_of(end)->text()) : std::nullopt;
}

class Differ {
public:
    Differ(const Dump& before, const Dump& after)
        : before_(before), after_(after), then_(*before.sweep.topology), now_(*after.sweep.topology) {
        // One of the two may lack GUIDs, and then only it can look the other's nodes up by name.
        const NodeIndex nodes_then(then_);
        const NodeIndex nodes_now(now_);
        later_.resize(then_.nodes.size());
        earlier_.resize(now_.nodes.size());
        const auto match = [&](std::optional<uint32_t> then, std::optional<uint32_t> now) {
            if (!then || !now || later_[*then] || earlier_[*now]) return;
            later_[*then] = now;
            earlier_[*now] = then;
        };
        for (uint32_t node = 0; node < now_.nodes.size(); ++node)
            match(nodes_then.find(now_.nodes[node]), node);
        for (uint32_t node = 0; node < then_.nodes.size(); ++node)
            match(node, nodes_now.find(then_.nodes[node]));
    }

    Alterations run(bool with_traffic) {
        add_if_other(Aspect::kManager, master_of(before_), master_of(after_), [] { return Place{}; });
        compare_nodes();
        compare_cables();
        for (const End end : now_.addressed_ports()) compare(Aspect::kLid, end, lid_at);
        for (const PortCounters& port : after_.sweep.ports) compare_counters(port, with_traffic);
        std::ranges::stable_sort(found_.list, {}, &Alteration::aspect);
        for (const Aspect aspect : {Aspect::kManager, Aspect::kSerial, Aspect::kState, Aspect::kSpeed,
                                    Aspect::kLid, Aspect::kFirmware, Aspect::kCounter}) {
            if (!compared_.contains(aspect)) found_.not_compared.push_back(aspect);
        }
        return std::move(found_);
    }

private:
    static std::optional<End> same_in(const Topology& other,
                                      const std::vector<std::optional<uint32_t>>& nodes, End end) {
        const std::optional<uint32_t> node = nodes[end.node];
        return node && end.port < other.nodes[*node].ports.size() ? std::optional(End{*node, end.port})
                                                                  : std::nullopt;
    }
    std::optional<End> earlier(End end) const { return same_in(then_, earlier_, end); }
    std::optional<End> later(End end) const { return same_in(now_, later_, end); }

    template <class PlaceOf>
    bool add_if_other(Aspect aspect, const Text& before, const Text& after, PlaceOf place) {
        if (!before || !after) return false;
        compared_.insert(aspect);
        if (before != after) found_.list.push_back({aspect, place(), before, after});
        return before != after;
    }

    bool compare(Aspect aspect, End end, Text (*text_at)(const Sweep&, End)) {
        const std::optional<End> same = earlier(end);
        return same && add_if_other(aspect, text_at(before_.sweep, *same), text_at(after_.sweep, end),
                                    [&] { return now_.place_of(end); });
    }

    // A node is placed by its first cable, which is then no change of its own.
    static End anchor_of(const Topology& topology, uint32_t node) {
        const std::vector<End> ends = topology.addressed_ports(node);
        return ends.size() == 1 ? ends.front() : End{node, 0};
    }

    void compare_nodes() {
        for (uint32_t node = 0; node < then_.nodes.size(); ++node) {
            if (!later_[node])
                found_.list.push_back({Aspect::kNode, then_.place_of(anchor_of(then_, node)),
                                       Text(name_of(then_.nodes[node].info.type)), std::nullopt});
        }
        for (uint32_t node = 0; node < now_.nodes.size(); ++node) {
            if (!earlier_[node])
                found_.list.push_back({Aspect::kNode, now_.place_of(anchor_of(now_, node)), std::nullopt,
                                       Text(name_of(now_.nodes[node].info.type))});
            // A plan's names are only those that found the node.
            const Node& now = now_.nodes[node];
            const Node* then = earlier_[node] ? &then_.nodes[*earlier_[node]] : nullptr;
            if (then != nullptr && then->info.guid == now.info.guid && then->name() != now.description &&
                then->description != now.name())
                compare(Aspect::kDescription, {node, 0}, description_at);
            compare(Aspect::kFirmware, {node, 0}, firmware_at);
        }
    }

    // Each cable is told once. Hosts come last in a topology, so going backwards a host's cable that has
    // moved is told at the host.
    void compare_cables() {
        const size_t first = found_.list.size();
        std::set<End> told_then;
        std::set<End> told_now;
        for (const bool are_moves : {true, false}) {
            for (auto node = static_cast<uint32_t>(now_.nodes.size()); node-- > 0;) {
                for (End end{node, now_.nodes[node].info.ports}; end.port > 0; --end.port) {
                    const std::optional<End> same = earlier(end);
                    if (!same) continue;
                    const std::optional<End> former = then_.port(*same).peer;
                    const std::optional<End> peer = now_.port(end).peer;
                    if ((former && peer) != are_moves) continue;
                    if (former && peer && later(*former) == peer) {
                        if (end < *peer) compare_link(end, *peer);
                        continue;
                    }
                    const auto is_news = [](std::optional<End> far, bool is_told, bool is_matched,
                                            const Topology& topology) {
                        return far && !is_told && (is_matched || anchor_of(topology, far->node) != *far);
                    };
                    if (!is_news(former, told_then.contains(*same), former && later_[former->node], then_) &&
                        !is_news(peer, told_now.contains(end), peer && earlier_[peer->node], now_))
                        continue;
                    if (former) told_then.insert(*former);
                    if (peer) told_now.insert(*peer);
                    add_cable(end, former, peer);
                }
            }
        }
        std::ranges::stable_sort(std::span(found_.list).subspan(first), is_naturally_before,
                                 [](const Alteration& alteration) { return alteration.place.text(); });
    }

    void add_cable(End end, std::optional<End> former, std::optional<End> peer) {
        Place place = now_.place_of(end);
        place.peer.reset();

        found_.list.push_back({Aspect::kCable, std::move(place),
                               former ? Text(then_.name_of(*former)) : std::nullopt,
                               peer ? Text(now_.name_of(*peer)) : std::nullopt});
    }

    void compare_link(End end, End peer) {
        compare(Aspect::kState, end, state_at);
        compare(Aspect::kSpeed, end, speed_at);
        if (!compare(Aspect::kSerial, end, serial_at) ||
            serial_at(after_.sweep, end) != serial_at(after_.sweep, peer))
            compare(Aspect::kSerial, peer, serial_at);
    }

    void compare_counters(const PortCounters& port, bool with_traffic) {
        const std::optional<End> same = earlier(port.end);
        const PortCounters* former = same ? before_.sweep.find(*same) : nullptr;
        if (former == nullptr || former->empty() || port.empty()) return;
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
                found_.list.push_back(
                    {Aspect::kCounter, now_.place_of(port.end), before, after, std::move(change)});
        }
    }

    const Dump& before_;
    const Dump& after_;
    const Topology& then_;
    const Topology& now_;
    std::vector<std::optional<uint32_t>> later_;
    std::vector<std::optional<uint32_t>> earlier_;
    std::set<Aspect> compared_;
    Alterations found_;
};

}  // namespace

std::string_view name_of(Aspect aspect) {
    constexpr std::array kNames{"manager", "node",  "description", "cable",    "serial",
                                "state",   "speed", "lid",         "firmware", "counter"};
    return kNames.at(static_cast<size_t>(aspect));
}

Alterations differences_between(const Dump& before, const Dump& after, bool with_traffic) {
    const double later_time = after.sweep.origin.time;
    if (later_time > 0 && later_time < before.sweep.origin.time)
        throw Error(cat(before.name, " is newer than ", after.name, "; name the older file first"));
    return Differ(before, after).run(with_traffic);
}

}  // namespace rdmastat::fabric
