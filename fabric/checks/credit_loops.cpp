#include "fabric/checks/credit_loops.h"

#include <algorithm>
#include <map>

namespace rdmastat::fabric {

ChannelGraph::ChannelGraph(const Topology& topology) : topology_(topology) {
    for (const Node& node : topology.nodes) waits_for_.emplace_back(node.is_switch() ? node.ports.size() : 0);
}

std::vector<std::vector<End>> ChannelGraph::cycles(size_t most) const {
    enum class Mark : uint8_t { kNew, kOnPath, kDone };
    std::map<End, Mark> marks;
    std::vector<std::vector<End>> found;

    // Depth first, with a stack of its own since a path may hold every channel.
    std::vector<End> path;
    std::vector<unsigned> next_ports;
    const auto enter = [&](End channel) {
        marks[channel] = Mark::kOnPath;
        path.push_back(channel);
        next_ports.push_back(0);
    };
    const auto shorten = [&](size_t length) {
        for (; path.size() > length; path.pop_back()) marks[path.back()] = Mark::kDone;
        next_ports.resize(length);
    };
    for (const End start : topology_.linked_ports()) {
        if (topology_.node(start).is_switch() && marks[start] == Mark::kNew) enter(start);
        while (!path.empty() && found.size() < most) {
            const std::bitset<256>& waits = waits_for_[path.back().node][path.back().port];
            unsigned& port = next_ports.back();
            while (port < waits.size() && !waits[port]) ++port;
            if (port == waits.size()) {
                shorten(path.size() - 1);
                continue;
            }
            const End next{topology_.port(path.back()).peer->node, static_cast<uint8_t>(port++)};
            if (marks[next] == Mark::kNew) {
                enter(next);
            } else if (marks[next] == Mark::kOnPath) {
                found.emplace_back(std::ranges::find(path, next), path.end());
                shorten(path.size() - found.back().size());
            }
        }
    }
    return found;
}

}  // namespace rdmastat::fabric
