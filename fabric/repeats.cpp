#include "fabric/repeats.h"

#include <algorithm>

#include "fabric/addresses.h"

namespace rdmastat::fabric {
namespace {

constexpr size_t kLossesThatConvict = 2;

// The loss on the way to the end of a route. It stops early once that is sure.
Repeats::LossyLink probe(mad::Window& window, const mad::Route& route, End end) {
    constexpr size_t kMostProbes = 40;
    Repeats::LossyLink link{end, 0, 0};
    for (; link.sent < kMostProbes && link.lost < kLossesThatConvict; ++link.sent) {
        if (window.ask({.attribute = &mad::kNodeInfo, .route = route, .may_retry = false}).result ==
            mad::Result::kSilent)
            ++link.lost;
    }
    return link;
}

bool passes(const Topology& topology, const mad::Route& route, End link) {
    for (size_t hops = 1; hops <= route.hops().size(); ++hops) {
        if (topology.last_port_of(route.first(hops)) == link) return true;
    }
    return false;
}

// The first link of the route up to which probes are lost.
std::optional<Repeats::LossyLink> first_lossy_link(mad::Window& window, const Topology& topology,
                                                   const mad::Route& route) {
    const std::optional<End> last = topology.last_port_of(route);
    if (!last) return std::nullopt;
    Repeats::LossyLink found = probe(window, route, *last);
    if (found.lost < kLossesThatConvict) return std::nullopt;
    for (size_t hops = route.hops().size() - 1; hops > 0; --hops) {
        const Repeats::LossyLink nearer =
            probe(window, route.first(hops), topology.last_port_of(route.first(hops)).value_or(*last));
        if (nearer.lost == 0) break;
        found = nearer;
    }
    return found;
}

}  // namespace

Repeats trace_repeats(mad::Window& window, const Topology& topology) {
    constexpr size_t kMostRoutesProbed = 6;
    Repeats repeats;
    std::map<std::string, std::pair<mad::Route, size_t>> by_route;
    const Addresses addresses(topology);
    for (const mad::Query& query : window.take_repeated()) {
        const std::vector<End>& owners = addresses.owners_of(query.route.lid());
        if (query.is_smp()) {
            const mad::Route route = owners.empty() ? query.route : topology.route_to(owners.front());
            ++by_route.try_emplace(route.hops(), route, 0).first->second.second;
        } else if (!owners.empty()) {
            ++repeats.agents[owners.front()];
        }
    }
    std::vector<std::pair<mad::Route, size_t>> routes;
    routes.reserve(by_route.size());
    for (auto& [hops, entry] : by_route) routes.push_back(std::move(entry));
    std::ranges::stable_sort(routes, std::greater{}, [](const auto& entry) { return entry.second; });

    size_t probed = 0;
    for (const auto& entry : routes) {
        const auto explains = [&](const Repeats::LossyLink& link) {
            return passes(topology, entry.first, link.end);
        };
        if (std::ranges::any_of(repeats.links, explains)) continue;
        const auto link =
            probed++ < kMostRoutesProbed ? first_lossy_link(window, topology, entry.first) : std::nullopt;
        if (link) repeats.links.push_back(*link);
        if (!link) repeats.unexplained_smps += entry.second;
    }
    // Every query passes our own link, so no agent is to blame beside it.
    if (std::ranges::count(repeats.links, topology.local, &Repeats::LossyLink::end) > 0)
        repeats.agents.clear();
    return repeats;
}

}  // namespace rdmastat::fabric
