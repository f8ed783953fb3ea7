#include "fabric/routing/shared_links.h"

#include <set>

#include "base/text.h"
#include "fabric/addresses.h"

namespace rdmastat::fabric {
namespace {

// Routes to one port merge at each switch, so they go on together, a hop at a time.
class Flood {
public:
    Flood(const TableSource& tables_of, const Topology& topology)
        : tables_of_(tables_of), topology_(topology), tables_(topology.nodes.size()) {}

    SharedLinks run(const std::vector<End>& ports) {
        const Addresses addresses(topology_);
        std::map<std::string, size_t> numbers;
        std::vector<std::pair<End, size_t>> members;
        for (const End end : ports) {
            if (const std::optional<std::string> obstacle = addresses.obstacle_for(end)) {
                result_.broken.push_back({end, *obstacle});
                continue;
            }
            const std::string host = topology_.node(end).host_name().value_or(cat(end.node));
            members.emplace_back(end, numbers.try_emplace(host, numbers.size()).first->second);
            lids_.push_back(topology_.lid_of(end).value_or(0));
        }
        for (const auto& [destination, its_host] : members) {
            std::map<uint32_t, size_t> front;
            for (const auto& [source, host] : members) {
                if (host == its_host) continue;
                ++result_.all_routes;
                cross(source, destination, 1, front);
            }
            follow(std::move(front), destination);
        }
        return std::move(result_);
    }

private:
    void cross(End out, End destination, size_t routes, std::map<uint32_t, size_t>& front) {
        const Step step = step_from(topology_, out, destination);
        if (step.outcome != Step::kArrives && step.outcome != Step::kGoesOn)
            return fail(out.node, describe(step.outcome), destination);
        result_.routes[std::min(out, step.next)] += routes;
        if (step.outcome == Step::kGoesOn) front[step.next.node] += routes;
    }

    void fail(uint32_t node, std::string_view what, End destination) {
        if (failed_.insert(node).second)
            result_.broken.push_back(
                {{node, 0},
                 cat("its forwarding table ", what, " for ", topology_.node(destination).label())});
    }

    void follow(std::map<uint32_t, size_t> front, End destination) {
        for (size_t hops = 0; !front.empty(); ++hops) {
            if (hops == mad::Route::kMostHops) return fail(front.begin()->first, "makes a loop", destination);
            std::vector<uint32_t> unread;
            for (const auto& [node, routes] : front) {
                if (asked_.insert(node).second) unread.push_back(node);
            }
            ForwardingTables read =
                unread.empty() ? ForwardingTables{} : tables_of_(unread, result_.broken, lids_);
            for (const uint32_t node : unread) tables_[node] = std::move(read[node]);
            for (const auto& [node, routes] : std::exchange(front, {})) {
                if (tables_[node])
                    cross({node, tables_[node]->port_for(topology_.lid_of(destination).value_or(0))},
                          destination, routes, front);
            }
        }
    }

    const TableSource& tables_of_;
    const Topology& topology_;
    ForwardingTables tables_;
    std::vector<uint16_t> lids_;
    std::set<uint32_t> asked_;
    std::set<uint32_t> failed_;
    SharedLinks result_;
};

}  // namespace

SharedLinks find_shared_links(const TableSource& tables_of, const Topology& topology,
                              const std::vector<End>& ports) {
    return Flood(tables_of, topology).run(ports);
}

}  // namespace rdmastat::fabric
