#include "fabric/read/discovery.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/read/local_fault.h"
#include "fabric/read/port_queries.h"

namespace rdmastat::fabric {
namespace {

using mad::Reply;

// A GUID does not identify a node, since two may have the same. So each switch looks down each of its cables,
// and a node that shows a known GUID is the known node only if that one sees the same cable from its side.
class Explorer {
public:
    Explorer(mad::Window& window, const std::function<bool(const Node&)>& is_sought)
        : window_(window), is_sought_(is_sought) {}

    std::variant<Topology, mad::Route> explore() {
        const Reply reply = window_.ask({.attribute = &mad::kNodeInfo});
        const std::optional<mad::NodeInfo> local = mad::node_info_in(reply);
        if (!local &&
            (reply.result == mad::Result::kSilent || window_.cutoff() == mad::Window::Cutoff::kSilence))
            throw Error(cat("cannot ask the local port: its adapter does not answer. ", kKeyAdvice));
        if (!local) throw Error("cannot ask the local port: " + mad::failure_of(mad::kNodeInfo, reply));
        const End start = add_node(*local, {});
        fabric_.local = fabric_.addressed(start);
        if (!fabric_.node(start).is_switch()) look_down(start);

        for (window_.run(); !doubtful_.empty() && !found_; window_.run()) settle();
        if (found_) return *found_;
        fabric_.sort();
        const std::optional<mad::PortInfo>& own = fabric_.port(*fabric_.local).info;
        const std::vector<End> managers = Addresses(fabric_).owners_of(own ? own->manager_lid : 0);
        if (managers.size() == 1) fabric_.master = fabric_.node(managers.front()).info.guid;
        return std::move(fabric_);
    }

private:
    // What is at the other end of a cable.
    struct Sighting {
        mad::NodeInfo node;
        std::optional<std::string> description = std::nullopt;  // Only of an adapter whose GUID is known.
    };

    mad::Route route_through(End end) const { return fabric_.node(end).route.then(end.port); }

    End add_node(const mad::NodeInfo& info, mad::Route route) {
        const End entry{static_cast<uint32_t>(fabric_.nodes.size()), info.entry_port};
        fabric_.nodes.push_back({info, "", std::move(route), std::vector<Port>(info.ports + 1U)});
        by_guid_[info.guid].push_back(entry.node);
        add_address(fabric_.addressed(entry), info.port_guid);
        read_description(window_, fabric_, entry.node, [this, entry] {
            if (!is_sought_ || !is_sought_(fabric_.node(entry))) return;
            found_ = fabric_.node(entry).route;
            window_.cancel();
        });
        return entry;
    }

    void add_address(End end, Guid port_guid) {
        fabric_.port(end).guid = port_guid;
        read_port(end);
    }

    void read_port(End end) {
        read_port_info(window_, fabric_, end, fabric_.route_to(end), [this, end] {
            if (end.port == 0) return read_outer_ports(end.node);
            const Port& port = fabric_.port(end);
            if (fabric_.node(end).is_switch() && port.is_linked() && !port.peer) look_down(end);
        });
    }

    // Switches start at different ports, or all spines would ask the same leaf at the same time.
    void read_outer_ports(uint32_t node) {
        const unsigned count = fabric_.nodes[node].info.ports;
        for (unsigned i = 0; i < count; ++i) read_port({node, static_cast<uint8_t>((i + node) % count + 1)});
    }

    void lose(End end, std::string_view why) {
        fabric_.gaps.push_back(
            {end, cat("the node at the other end is not known: ", why, " at ", route_through(end).text())});
    }

    void look_down(End end, bool is_optional = false) {
        if (fabric_.node(end).route.hops().size() >= mad::Route::kMostHops)
            return lose(end, "a route cannot be longer, and ends");
        looked_down_.insert(end);
        window_.submit({.attribute = &mad::kNodeInfo, .route = route_through(end)},
                       [this, end, is_optional](const Reply& reply) {
                           const std::optional<mad::NodeInfo> info = mad::node_info_in(reply);
                           if (info && info->entry_port != 0) return see(end, *info);
                           if (!is_optional) lose(end, mad::failure_of(mad::kNodeInfo, reply));
                       });
    }

    void see(End from, const mad::NodeInfo& info) {
        if (!by_guid_.contains(info.guid)) return add_neighbour(from, info);
        doubtful_[from] = {info};
        if (info.type == mad::NodeType::kSwitch) return;
        window_.submit({.attribute = &mad::kNodeDescription, .route = route_through(from)},
                       [this, from](const Reply& reply) {
                           if (reply) doubtful_[from].description = mad::description_in(reply);
                       });
    }

    void add_neighbour(End from, const mad::NodeInfo& info) {
        if (fabric_.nodes.size() >= kMostNodes)
            return lose(from, "a subnet cannot have more nodes, and ends");
        fabric_.connect(from, add_node(info, route_through(from)));
    }

    bool sees(End from, End seen) const {
        const auto found = doubtful_.find(from);
        return found != doubtful_.end() && found->second.node.guid == fabric_.node(seen).info.guid &&
               found->second.node.entry_port == seen.port;
    }

    // The ports that the sighting may be of, since they have no other cable.
    std::vector<End> candidates_for(const Sighting& sighting) const {
        std::vector<End> ends;
        for (const uint32_t index : by_guid_.at(sighting.node.guid)) {
            const Node& node = fabric_.nodes[index];
            const End end{index, sighting.node.entry_port};
            if (node.info.type == sighting.node.type && node.info.ports == sighting.node.ports &&
                !fabric_.port(end).peer &&
                (node.description.empty() ||
                 sighting.description.value_or(node.description) == node.description))
                ends.push_back(end);
        }
        return ends;
    }

    // Whether the known node's port leads to one that looks just like `from`. To take it for yet another twin
    // would copy the fabric without end.
    bool is_mirrored(End from, const Sighting& sighting) const {
        return std::ranges::any_of(by_guid_.at(sighting.node.guid), [&](uint32_t index) {
            const Node& node = fabric_.nodes[index];
            const std::optional<End> peer = sighting.node.entry_port < node.ports.size()
                                                ? node.ports[sighting.node.entry_port].peer
                                                : std::nullopt;
            return node.is_switch() && peer && peer->port == from.port &&
                   fabric_.node(*peer).info.guid == fabric_.node(from).info.guid;
        });
    }

    // False if it has sent queries whose answers the other sightings must wait for.
    bool settle(End from, const Sighting& sighting) {
        for (const End end : candidates_for(sighting)) {
            if (doubtful_.contains(end) || end == from) continue;
            const bool is_switch = fabric_.node(end).is_switch();
            const std::optional<mad::PortInfo>& info = fabric_.port(end).info;
            if (is_switch && info && !info->is_linked()) {
                if (looked_down_.contains(end)) continue;
                // The link may have come up since, which must not pass for a duplicate.
                look_down(end, true);
                return false;
            }
            fabric_.connect(from, end);
            if (!is_switch && !info) add_address(end, sighting.node.port_guid);
            return true;
        }
        if (is_mirrored(from, sighting)) {
            lose(from, "duplicate GUIDs make it look like another");
            return true;
        }
        add_neighbour(from, sighting.node);
        return sighting.node.type != mad::NodeType::kSwitch;
    }

    void settle() {
        for (const auto& [from, sighting] : doubtful_) {
            for (const End end : candidates_for(sighting)) {
                if (!fabric_.port(from).peer && end != from && sees(end, from)) fabric_.connect(from, end);
            }
        }
        const auto forget_settled = [&] {
            std::erase_if(doubtful_,
                          [&](const auto& entry) { return fabric_.port(entry.first).peer.has_value(); });
        };
        forget_settled();
        for (auto entry = doubtful_.begin(); entry != doubtful_.end();) {
            const size_t gaps = fabric_.gaps.size();
            if (!settle(entry->first, entry->second) && fabric_.gaps.size() == gaps) return forget_settled();
            entry = doubtful_.erase(entry);
        }
    }

    mad::Window& window_;
    const std::function<bool(const Node&)>& is_sought_;
    std::optional<mad::Route> found_;
    Topology fabric_;
    std::unordered_map<Guid, std::vector<uint32_t>> by_guid_;
    std::map<End, Sighting> doubtful_;
    std::set<End> looked_down_;
};

std::set<Guid> twins_in(const Topology& topology) {
    std::set<Guid> seen;
    std::set<Guid> twins;
    for (const Node& node : topology.nodes) {
        if (!seen.insert(node.info.guid).second) twins.insert(node.info.guid);
    }
    return twins;
}

// Whether a link on the way to a gap has gone down since it was passed.
bool has_lost_its_way(mad::Window& window, const Topology& topology) {
    std::set<End> ways;
    for (const Gap& gap : topology.gaps) {
        const mad::Route route = topology.route_to(gap.where);
        for (size_t hops = 1; hops <= route.hops().size(); ++hops) {
            if (const std::optional<End> end = topology.last_port_of(route.first(hops))) ways.insert(*end);
        }
        if (gap.where.port != 0 && topology.port(gap.where).info) ways.insert(gap.where);
    }
    return have_links_changed(window, topology, {ways.begin(), ways.end()});
}

}  // namespace

// A link that drops meanwhile makes a node look like its own twin, or dead. What is true shows again.
std::variant<Topology, mad::Route> search(mad::Window& window,
                                          const std::function<bool(const Node&)>& is_sought) {
    constexpr int kMostRounds = 3;
    std::set<Guid> known_twins;
    for (int round = 1;; ++round) {
        std::variant<Topology, mad::Route> result = Explorer(window, is_sought).explore();
        const auto* topology = std::get_if<Topology>(&result);
        if (topology == nullptr || round == kMostRounds || window.was_cut_off()) return result;
        std::set<Guid> twins = twins_in(*topology);
        if (std::ranges::includes(known_twins, twins) && !has_lost_its_way(window, *topology)) return result;
        known_twins = std::move(twins);
    }
}

Topology discover(mad::Window& window) { return std::get<Topology>(search(window, nullptr)); }

bool have_links_changed(mad::Window& window, const Topology& topology, const std::vector<End>& ends) {
    bool has_changed = false;
    for (const End end : ends) {
        if (!topology.port(end).info) continue;
        window.submit(topology.query(end, mad::kPortInfo, end.port), [&, end](const mad::Reply& reply) {
            const std::optional<mad::PortInfo>& zero = topology.port({end.node, 0}).info;
            const std::optional<mad::PortInfo> now =
                mad::port_info_in(reply, end.port != 0 && zero ? &*zero : nullptr);
            const mad::PortInfo& then = *topology.port(end).info;
            // By rate, since this attribute alone takes FDR10 for QDR.
            if (now && now->state == then.state && now->lid == then.lid &&
                now->active.gbps() == then.active.gbps())
                return;
            has_changed = true;
            window.cancel();
        });
    }
    window.run();
    return has_changed;
}

}  // namespace rdmastat::fabric
