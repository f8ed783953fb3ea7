#include "fabric/routing/lanes.h"

namespace rdmastat::fabric {
namespace {

class LaneReader {
public:
    LaneReader(mad::Window& window, const Topology& topology)
        : window_(window), topology_(topology), tables_(topology.nodes.size()) {}

    LaneTables read() {
        for (const uint32_t node : topology_.switches()) {
            const size_t ports = topology_.nodes[node].ports.size();
            tables_[node].emplace(ports, LaneTable::value_type(ports));
            read_from(node, 0);
        }
        window_.run();
        return std::move(tables_);
    }

private:
    // One pair of ports after another, so that a switch that does not answer costs one query.
    void read_from(uint32_t node, size_t pair) {
        const std::vector<Port>& ports = topology_.nodes[node].ports;
        for (; pair < ports.size() * ports.size(); ++pair) {
            const size_t in = pair / ports.size();
            const size_t out = pair % ports.size();
            if (out == 0 || out == in || !ports[out].is_linked() || (in != 0 && !ports[in].is_linked()))
                continue;
            mad::Query query =
                topology_.query({node}, mad::kSLtoVLMappingTable, static_cast<uint32_t>(in << 8 | out));
            query.is_optional = true;
            return window_.submit(query, [this, node, pair, in, out](const mad::Reply& reply) {
                if (!reply) return tables_[node].reset();
                LaneMap& map = (*tables_[node])[in][out].emplace();
                for (size_t i = 0; i < sizeof map.digits; ++i) map.digits = map.digits << 8 | reply.byte(i);
                read_from(node, pair + 1);
            });
        }
    }

    mad::Window& window_;
    const Topology& topology_;
    LaneTables tables_;
};

}  // namespace

LaneTables read_lane_tables(mad::Window& window, const Topology& topology) {
    return LaneReader(window, topology).read();
}

}  // namespace rdmastat::fabric
