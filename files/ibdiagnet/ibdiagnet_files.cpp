#include "files/ibdiagnet/ibdiagnet_files.h"

#include <algorithm>
#include <deque>
#include <map>

#include "base/text.h"
#include "fabric/addresses.h"
#include "files/ibdiagnet/link_lists.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using fabric::Topology;
using mad::guid_text;

std::string capital_hex(uint64_t number, size_t digits) { return upper_case(hex(number, digits)); }

std::string filled(std::string text, size_t width, char filler) {
    return text.insert(0, width - std::min(width, text.size()), filler);
}

// The fewest cables from switches to ports.
class Distances {
public:
    static constexpr unsigned kNoWay = 255;

    explicit Distances(const Topology& topology) : topology_(topology) {}

    unsigned from(uint32_t node, End destination) {
        if (topology_.node(destination).is_switch()) return row_of(node)[destination.node];
        const std::optional<End> leaf = topology_.port(destination).peer;
        return leaf ? std::min(row_of(node)[leaf->node] + 1U, kNoWay) : kNoWay;
    }

    unsigned through(End out, End destination) {
        const fabric::Step step = step_from(topology_, out, destination);
        if (step.outcome == fabric::Step::kArrives) return out.port == 0 ? 0 : 1;
        return step.outcome == fabric::Step::kGoesOn ? std::min(from(step.next.node, destination) + 1, kNoWay)
                                                     : kNoWay;
    }

private:
    const std::vector<uint8_t>& row_of(uint32_t start) {
        std::vector<uint8_t>& row = rows_[start];
        if (!row.empty()) return row;
        row.resize(topology_.nodes.size(), kNoWay);
        row[start] = 0;
        for (std::deque<uint32_t> next{start}; !next.empty() && row[next.front()] + 1U < kNoWay;
             next.pop_front()) {
            for (const fabric::Port& port : topology_.nodes[next.front()].ports) {
                if (!port.peer || !topology_.node(*port.peer).is_switch() || row[port.peer->node] != kNoWay)
                    continue;
                row[port.peer->node] = static_cast<uint8_t>(row[next.front()] + 1);
                next.push_back(port.peer->node);
            }
        }
        return row;
    }

    const Topology& topology_;
    std::map<uint32_t, std::vector<uint8_t>> rows_;
};

}  // namespace

std::string sm_text(const Topology& topology, const fabric::Managers& managers) {
    using mad::ManagerState;
    std::string text = cat(kOwnComment, "\nibdiagnet fabric SM report\n");
    for (const ManagerState state : {ManagerState::kMaster, ManagerState::kStandby,
                                     ManagerState::kDiscovering, ManagerState::kInactive}) {
        std::string lines;
        for (const auto& [end, info, failure] : managers.seen) {
            if (!info || info->state != state) continue;
            append(lines, "    Port=", end.port, " lid=0x", hex(topology.lid_of(end).value_or(0), 4),
                   " guid=", guid_text(info->guid), " dev=", topology.node(end).info.device,
                   " priority:", info->priority, '\n');
        }
        if (!lines.empty()) append(text, "\n  SM - ", name_of(state), '\n', lines);
    }
    return text;
}

void write_fdbs(const Topology& topology, const fabric::ForwardingTables& tables, const WritePiece& write) {
    const fabric::Addresses addresses(topology);
    Distances distances(topology);
    for (uint32_t node = 0; node < tables.size(); ++node) {
        if (!tables[node]) continue;
        std::string text = cat("dump_ucast_routes: Switch ", guid_text(topology.nodes[node].info.guid),
                               "\nLID    : Port : Hops : Optimal\n");
        for (uint16_t lid = 1; lid <= addresses.highest(); ++lid) {
            const std::vector<End>& owners = addresses.owners_of(lid);
            const End out{node, tables[node]->port_for(lid)};
            append(text, "0x", capital_hex(lid, 4), " : ");
            if (owners.empty() || out.port == fabric::kNoPort) {
                text += "UNREACHABLE\n";
                continue;
            }
            const unsigned hops = distances.through(out, owners.front());
            const bool is_optimal = hops != Distances::kNoWay && hops == distances.from(node, owners.front());
            append(text, filled(cat(out.port), 3, '0'), "  : ", filled(cat(hops), 2, '0'), "   : ",
                   is_optimal ? "yes\n" : "no\n");
        }
        write(text);
    }
}

void write_mcfdbs(const Topology& topology, const fabric::MulticastTables& tables, const WritePiece& write) {
    for (uint32_t node = 0; node < tables.size(); ++node) {
        if (!tables[node]) continue;
        std::string text =
            cat("\nSwitch ", guid_text(topology.nodes[node].info.guid), "\nLID    : Out Port(s)\n");
        for (const auto& [lid, ports] : *tables[node]) {
            append(text, "0x", capital_hex(lid, 4), " :");
            for (const uint8_t port : ports) append(text, " 0x", capital_hex(port, 3), ' ');
            text += '\n';
        }
        write(text);
    }
}

void write_slvl(const Topology& topology, const fabric::LaneTables& tables, const WritePiece& write) {
    for (uint32_t node = 0; node < tables.size(); ++node) {
        if (!tables[node]) continue;
        const fabric::LaneTable& table = *tables[node];
        std::string text;
        for (size_t in = 0; in < table.size(); ++in) {
            for (size_t out = 0; out < table.size(); ++out) {
                if (!table[in][out]) continue;
                append(text, guid_text(topology.nodes[node].info.guid), ' ', in, ' ', out);
                for (int shift = 56; shift >= 0; shift -= 8)
                    append(text, " 0x", hex(table[in][out]->digits >> shift & 0xff, 2));
                text += '\n';
            }
        }
        write(text);
    }
}

}  // namespace rdmastat::files
