#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <vector>

#include "fabric/port_labels.h"
#include "files/fabric/line_parts.h"
#include "files/fabric/terminal_copy.h"
#include "files/ibdiagnet/db_csv_codes.h"
#include "files/ibdiagnet/db_csv_sections.h"
#include "files/ibdiagnet/link_lists.h"
#include "files/limits.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using fabric::Topology;

using DumpCells = std::array<std::string, 13>;

std::string dump_line(const DumpCells& cells) {
    constexpr std::array<size_t, 12> kWidths{10, 3, 4, 10, 3, 7, 7, 19, 6, 18, 10, 4};
    std::string line = "  ";
    for (size_t i = 0; i < kWidths.size(); ++i) {
        const std::string& cell = cells.at(i);
        append(line, cell, std::string(kWidths.at(i) - std::min(kWidths.at(i), cell.size()), ' '), " : ");
    }
    return cat(line, cells.back(), '\n');
}

std::string lid_word(const Topology& topology, End end) {
    const std::optional<uint16_t> lid = topology.lid_of(end);
    return lid ? cat(*lid) : "N/A";
}

std::string label_word(const Topology& topology, End end) {
    return port_label(topology.node(end), end.port).value_or(cat(end.port));
}

DumpCells dump_cells(const Topology& topology, End end) {
    const fabric::Port& port = topology.port(end);
    const mad::PortInfo info = port.info.value_or(mad::PortInfo{});
    const mad::LinkMode mode = topology.mode_of(end).value_or(mad::LinkMode{});
    const std::string physical = upper_case(info.physical_state_name().value_or("N/A"));
    DumpCells cells{label_word(topology, end),
                    cat(end.port),
                    cat(!port.info || (info.is_linked() && !topology.has_states) ? "N/A"
                        : info.is_linked()                                       ? state_word(info.state)
                                                                                 : "DOWN"),
                    physical == "LINKUP"    ? "LINK UP"
                    : physical == "POLLING" ? "POLL"
                                            : physical,
                    info.is_linked() && info.mtu() ? cat(info.mtu_code) : "N/A",
                    mode.lanes ? cat(*mode.lanes, 'x') : "N/A",
                    speed_word(mode.speed),
                    "N/A",
                    "N/A"};
    if (const std::optional<End> peer = port.peer) {
        const fabric::Node& neighbour = topology.node(*peer);
        std::ranges::copy(
            std::array{mad::guid_text(neighbour.info.guid), label_word(topology, *peer),
                       lid_word(topology, *peer), cat('"', escaped_text(neighbour.description), '"')},
            cells.end() - 4);
    }
    return cells;
}

class NetDumpReader {
public:
    Topology read(LineReader& lines, const std::string& name) {
        for_each_line(lines, [&](std::string_view line) { take_line(trim(line)); });
        try {
            for (uint32_t node = 0; node < topology_.nodes.size(); ++node) finish(node);
            for (const Neighbour& neighbour : neighbours_) connect(neighbour);
            for (const Neighbour& neighbour : neighbours_) require_way_back(neighbour.from);
        } catch (const Error& error) {
            throw Error(cat(name, ": ", error.what()));
        }
        topology_.sort();
        return std::move(topology_);
    }

private:
    struct Neighbour {
        End from;
        mad::Guid guid;
        std::string port;
        uint16_t lid;
        std::string description;
    };

    void take_line(std::string_view line) {
        if (is_net_dump_titles(line)) {
            const std::string titles = lower_case(line);
            const std::vector<std::string_view> parts = split(titles, ':');
            titles_.assign(parts.begin(), parts.end());
            return;
        }
        if (line.empty() || line.starts_with('#')) return;
        const bool is_heading = line.starts_with('"');
        const std::vector<std::string_view> start = split(line.substr(0, 64), ':');
        const bool is_row =
            start.size() > 2 && start[0].find(' ') == std::string_view::npos && to_number<uint16_t>(start[1]);
        if (copy_.is_outside(line, is_heading || is_row)) return;
        if (is_heading) return take_heading(line);
        if (!is_row) throw Error("expected a switch or a port as in ibdiagnet2.net_dump, not " + quote(line));
        take_row(line);
    }

    uint32_t add_node(mad::NodeType type, mad::Guid guid, std::string description) {
        const auto index = static_cast<uint32_t>(topology_.nodes.size());
        if (guid == 0 || !by_guid_.emplace(guid, index).second)
            throw Error(cat("the GUID ", mad::guid_text(guid), " is 0 or stands twice"));
        tally_.add(0);
        topology_.nodes.push_back(
            {{.type = type, .guid = guid}, std::move(description), {}, std::vector<fabric::Port>(1)});
        return index;
    }

    // "leaf1", Mellanox, 0x0002c90200000005, LID 24
    void take_heading(std::string_view line) {
        const std::string description = unescaped_text(take_outermost(line, '"'));
        const std::vector<std::string_view> parts = split(line, ',');
        if (parts.size() < 4) throw Error("expected a vendor, GUID and LID; is the file cut short?");
        const auto guid = required_number<mad::Guid>(parts[parts.size() - 2], "a GUID");
        fabric::Node& node = topology_.nodes[add_node(mad::NodeType::kSwitch, guid, description)];
        std::string_view lid = parts.back();
        take_word(lid);
        node.ports[0].info = mad::PortInfo{.state = mad::PortState::kActive,
                                           .active = {},
                                           .lid = to_number<uint16_t>(trim(lid)).value_or(0)};
    }

    void take_row(std::string_view line) {
        if (topology_.nodes.empty() || titles_.empty())
            throw Error(
                "a port stands before a plain line such as \"leaf1\", Mellanox, GUID, LID 1 and its titles");
        // The description stands last, and may hold colons.
        const size_t quoted = std::min(line.find('"'), line.size());
        const std::vector<std::string_view> cells = split(line.substr(0, quoted), ':');
        if (cells.size() != titles_.size())
            throw Error(cat("the row has ", plural(cells.size(), "cell"), " for ",
                            plural(titles_.size(), "column"), "; is the file cut short?"));
        const auto cell = [&](std::string_view title) {
            const auto column = static_cast<size_t>(std::ranges::find(titles_, title) - titles_.begin());
            return column < cells.size() && !is_absent_word(cells[column]) ? cells[column]
                                                                           : std::string_view();
        };
        const End end{static_cast<uint32_t>(topology_.nodes.size() - 1), port_number(cell("ib#"), "a port")};
        tally_.widen(topology_.nodes.back(), end.port);
        if (!listed_.insert(end).second) throw Error(cat("port ", end.port, " stands twice"));
        set_port_label(topology_.nodes.back(), end.port, cell("#"));
        const bool has_neighbour = !cell("neighbor guid").empty();
        if (cell("sta").empty() && !has_neighbour) {
            topology_.gaps.push_back({end, "the file lacks its PortInfo"});
            return;
        }
        mad::PortInfo& info = topology_.port(end).info.emplace();
        info.state = cell("sta").empty() ? mad::PortState::kActive : state_of_word(cell("sta"));
        info.physical_state = physical_state_named(cell("physsta"));
        info.mtu_code = to_number<uint8_t>(cell("mtu")).value_or(0);
        if (info.is_linked()) info.active = mode_of_words(cell("lwa"), cell("lsa"));
        if (!has_neighbour) return;
        std::string_view description = line.substr(quoted);
        neighbours_.push_back({end, required_number<mad::Guid>(cell("neighbor guid"), "a GUID"),
                               std::string(cell("n#")), to_number<uint16_t>(cell("nlid")).value_or(0),
                               unescaped_text(take_outermost(description, '"'))});
    }

    // Version 1.0 of rdmastat listed adapters too.
    void finish(uint32_t index) {
        fabric::Node& node = topology_.nodes[index];
        if (node.info.ports == 0)
            throw Error(cat("it ends before the ports of ", quote(node.name()), "; is it cut short?"));
        if (node.info.ports > kMostAdapterPorts) {
            node.ports[0].guid = node.info.guid;
            return;
        }
        node.info.type = mad::NodeType::kHost;
        node.ports[0].info.reset();
    }

    // An adapter's port is its number, or a label that ends in it, such as B184D0F0/0/0/1.
    End adapter_port(const Neighbour& neighbour, std::optional<uint32_t> known) {
        const uint8_t number = to_number<uint8_t>(split(neighbour.port, '/').back()).value_or(0);
        const bool is_of_switch = fabric::is_port_label(neighbour.port) ||
                                  (number > kMostAdapterPorts && !neighbour.port.starts_with('B'));
        if (number == 0 || number > mad::kHighestPort || is_of_switch) throw_no_way_back(neighbour.from);
        const End end{known ? *known : add_node(mad::NodeType::kHost, neighbour.guid, neighbour.description),
                      number};
        tally_.widen(topology_.nodes[end.node], number);
        std::optional<mad::PortInfo>& info = topology_.port(end).info;
        if (!info) info = topology_.port(neighbour.from).info;
        info->lid = neighbour.lid;
        return end;
    }

    void connect(const Neighbour& neighbour) {
        const auto found = by_guid_.find(neighbour.guid);
        const std::optional<uint32_t> known =
            found != by_guid_.end() ? std::optional(found->second) : std::nullopt;
        End peer;
        if (known && topology_.nodes[*known].is_switch()) {
            const std::optional<uint8_t> port = port_labelled(topology_.nodes[*known], neighbour.port);
            if (!port) throw_no_way_back(neighbour.from);
            peer = {*known, *port};
        } else {
            peer = adapter_port(neighbour, known);
        }
        connect_once(topology_, neighbour.from, peer);
        leading_.insert(neighbour.from);
    }

    void require_way_back(End from) const {
        const End peer = *topology_.port(from).peer;
        if (topology_.node(peer).is_switch() && !leading_.contains(peer)) throw_no_way_back(from);
    }

    [[noreturn]] void throw_no_way_back(End from) const {
        throw Error(cat(topology_.name_of(from),
                        " leads to a switch, but no row leads back; is the file cut short?"));
    }

    TerminalCopy copy_;
    std::vector<std::string> titles_;
    Topology topology_;
    std::map<mad::Guid, uint32_t> by_guid_;
    std::vector<Neighbour> neighbours_;
    std::set<End> listed_;
    std::set<End> leading_;  // The ports whose own rows have a neighbour.
    NodeTally tally_;
};

}  // namespace

std::string net_dump_text(const Topology& topology, double time) {
    const std::string titles = dump_line({"#", "IB#", "Sta", "PhysSta", "MTU", "LWA", "LSA", "FEC mode",
                                          "Retran", "Neighbor Guid", "N#", "NLID", "Neighbor Description"});
    std::string text = cat(kOwnComment, timestamp_comment(time));
    for (const uint32_t index : topology.switches()) {
        const fabric::Node& node = topology.nodes[index];
        append(text, "\n\"", escaped_text(node.description), "\", ",
               node.info.vendor == mad::kMellanox ? "Mellanox"
               : node.info.vendor == 0            ? "N/A"
                                                  : "0x" + hex(node.info.vendor, 6),
               ", ", mad::guid_text(node.info.guid), ", LID ", lid_word(topology, {index, 0}), '\n', titles);
        for (const End end : topology.counting_ports(index)) text += dump_line(dump_cells(topology, end));
    }
    return text;
}

bool is_net_dump_titles(std::string_view line) {
    if (!trim(line).starts_with('#')) return false;
    const std::vector<std::string_view> titles = split(line, ':');
    return titles.size() > 2 && equal_ignoring_case(titles[1], "IB#");
}

Topology read_net_dump(LineReader& lines, const std::string& name) {
    return NetDumpReader().read(lines, name);
}

}  // namespace rdmastat::files
