#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/checks/checks.h"

// In a fabric that is cabled in rails, each leaf takes the same adapter of every host.
namespace rdmastat::fabric {
namespace {

// A host's cabled ports, in the order of their names. The position is the rail.
using RailPorts = std::vector<End>;

// By what they call those ports, such as "mlx5_0/1". A host that lacks a card numbers the rest anew, so only
// hosts that agree in all can be compared.
std::map<std::vector<std::string>, std::vector<RailPorts>> hosts_by_kind(const Topology& topology) {
    std::map<std::string, std::multimap<std::string, End>> hosts;
    for (const End end : topology.linked_ports()) {
        const std::optional<End> peer = topology.port(end).peer;
        if (!peer || !topology.node(*peer).is_switch()) continue;
        if (const std::optional<std::string> host = topology.node(end).host_name())
            hosts[*host].emplace(cat(topology.node(end).name().substr(host->size()), '/', end.port), end);
    }
    std::map<std::vector<std::string>, std::vector<RailPorts>> kinds;
    for (const auto& [host, ports] : hosts) {
        std::vector<std::string> names;
        RailPorts ends;
        for (const auto& [name, end] : ports) {
            names.push_back(name);
            ends.push_back(end);
        }
        if (ends.size() > 1 && std::ranges::adjacent_find(names) == names.end())
            kinds[names].push_back(std::move(ends));
    }
    return kinds;
}

class Rails {
public:
    Rails(const Topology& topology, const std::vector<std::string>& names,
          const std::vector<RailPorts>& hosts)
        : topology_(topology), names_(names), hosts_(hosts) {
        std::map<uint32_t, std::map<size_t, size_t>> counts;
        for (const RailPorts& host : hosts) {
            for (size_t rail = 0; rail < host.size(); ++rail) ++counts[leaf_of(host[rail])][rail];
        }
        for (const auto& [leaf, by_rail] : counts) {
            size_t total = 0;
            for (const auto& [rail, count] : by_rail) total += count;
            for (const auto& [rail, count] : by_rail) {
                if (!is_pattern(count, total)) continue;
                leaves_[leaf] = {rail, count};
                on_rails_ += count;
            }
        }
        for (const RailPorts& host : hosts) {
            bool is_model = true;
            for (size_t rail = 0; rail < host.size(); ++rail)
                is_model = is_model && rail_at(host[rail]) == rail;
            for (const End end : is_model ? host : RailPorts{}) leaves_[leaf_of(end)].model = &host;
        }
    }

    void report(Report& report) const {
        if (!is_pattern(on_rails_, hosts_.size() * names_.size())) return;
        for (const RailPorts& host : hosts_) {
            for (size_t rail = 0; rail < host.size(); ++rail) {
                const size_t other = rail_at(host[rail]).value_or(rail);
                const bool is_swap = rail_at(host[other]) == rail;
                if (other == rail || (is_swap && other < rail)) continue;
                const Leaf& leaf = leaves_.at(leaf_of(host[rail]));
                const std::optional<uint32_t> home = home_of(host, rail);
                report.add(Severity::kWarning, topology_.place_of(host[rail]),
                           cat("that leaf has ", short_name(other), " of ", plural(leaf.count, "host"),
                               is_swap ? "; swap this cable with that at " + topology_.name_of(host[other])
                               : home  ? "; move this cable to " + topology_.nodes[*home].label()
                                       : ""),
                           "Traffic between rails crosses the spines. If the cables are right, the host has "
                           "numbered its adapters in another order.");
                if (is_swap) report.also_at(topology_.place_of(host[other]));
                if (home && !is_swap) report.mention(topology_.place_of({*home, 0}));
            }
        }
    }

private:
    struct Leaf {
        size_t rail = 0;
        size_t count = 0;
        const RailPorts* model = nullptr;  // One of its hosts that has every port on its rail.
    };

    // At least three, and three in four.
    static bool is_pattern(size_t count, size_t total) { return count >= 3 && count * 4 >= total * 3; }

    uint32_t leaf_of(End end) const { return topology_.port(end).peer->node; }

    std::optional<size_t> rail_at(End end) const {
        const auto leaf = leaves_.find(leaf_of(end));
        return leaf != leaves_.end() ? std::optional(leaf->second.rail) : std::nullopt;
    }

    // "mlx5_0", "mlx4_0/2" or "port 2".
    std::string short_name(size_t rail) const {
        std::string_view name = trim(names_[rail]);
        if (name.starts_with('/')) return cat("port ", name.substr(1));
        if (name.ends_with("/1")) name.remove_suffix(2);
        return cat(name);
    }

    // The leaf on which the hosts beside it have that port.
    std::optional<uint32_t> home_of(const RailPorts& host, size_t rail) const {
        for (size_t other = 0; other < host.size(); ++other) {
            const RailPorts* model =
                rail_at(host[other]) == other ? leaves_.at(leaf_of(host[other])).model : nullptr;
            if (model != nullptr) return leaf_of((*model)[rail]);
        }
        return std::nullopt;
    }

    const Topology& topology_;
    const std::vector<std::string>& names_;
    const std::vector<RailPorts>& hosts_;
    std::map<uint32_t, Leaf> leaves_;  // Those that belong to one rail.
    size_t on_rails_ = 0;
};

}  // namespace

void check_rails(const Evidence& evidence, Report& report) {
    for (const auto& [names, hosts] : hosts_by_kind(evidence.topology()))
        Rails(evidence.topology(), names, hosts).report(report);
}

}  // namespace rdmastat::fabric
