#include <algorithm>
#include <array>
#include <map>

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

std::string lst_end(const Topology& topology, End end) {
    const mad::NodeInfo& info = topology.node(end).info;
    return cat("{ ", std::array{"CA", "SW", "RTR"}.at(static_cast<size_t>(info.type) - 1),
               " Ports:", hex(info.ports, 2), " SystemGUID:", hex(info.system_guid, 16),
               " NodeGUID:", hex(info.guid, 16),
               " PortGUID:", hex(topology.port(topology.addressed(end)).guid, 16),
               " VenID:", hex(info.vendor, 8), " DevID:", hex(info.device, 4), " Rev:", hex(info.revision, 8),
               " {", escaped_text(topology.node(end).description),
               "} LID:", hex(topology.lid_of(end).value_or(0), 4), " PN:", hex(end.port, 2), " }");
}

std::string_view word_after(std::string_view key, std::string_view text) {
    const std::optional<std::string_view> word = find_word_after(key, text);
    if (!word) throw Error(cat("expected ", upper_case(key), "; is the file cut short?"));
    return *word;
}

template <class Number>
Number hex_after(std::string_view key, std::string_view text) {
    const std::optional<Number> number = to_number<Number>(word_after(key, text), 16);
    if (!number) throw Error(cat(quote(word_after(key, text)), " does not fit after ", upper_case(key)));
    return *number;
}

class LstReader {
public:
    Topology read(LineReader& lines) {
        for_each_line(lines, [&](std::string_view line) {
            line = trim(line);
            if (line.empty() || line.starts_with('#') || copy_.is_outside(line, line.starts_with('{')))
                return;
            take_link(line, lines.ends_with_line_end());
        });
        topology_.sort();
        return std::move(topology_);
    }

private:
    // END END PHY=4x LOG=ACT SPD=100
    void take_link(std::string_view line, bool is_ended) {
        if (!is_lst_line(line)) throw Error("expected a link as in ibdiagnet2.lst, not " + quote(line));
        const std::string_view tail = line.substr(line.rfind('}') + 1);
        const mad::PortInfo info{.state = state_of_word(word_after("log=", tail)),
                                 .physical_state = mad::kPhysicalLinkUp,
                                 .active = mode_of_words(word_after("phy=", tail), word_after("spd=", tail))};
        // "5" and "10" are also what is left of "50" and "100".
        const mad::Speed speed = info.active.speed.value_or(mad::Speed::kDdr);
        if (!is_ended && (speed == mad::Speed::kDdr || speed == mad::Speed::kQdr))
            throw Error("the line has no end; is the file cut short?");
        const End near = take_end(line, info);
        connect_once(topology_, near, take_end(line, info));
    }

    // { SW Ports:41 SystemGUID:… NodeGUID:… PortGUID:… VenID:… DevID:… Rev:… {leaf1} LID:00b6 PN:0c }
    End take_end(std::string_view& line, const mad::PortInfo& link) {
        line = trim(line, "{ \t");
        const size_t open = line.find('{');
        const size_t address = lower_case(line).find("lid:", open);
        const size_t close = address != std::string::npos ? line.rfind('}', address) : address;
        const size_t last = line.find('}', address);
        if (close < open || last == std::string_view::npos || close == std::string_view::npos)
            throw Error("expected {DESCRIPTION} LID: and PN: at both ends; is the file cut short?");
        const std::string_view head = line.substr(0, open);
        const std::string_view tail = line.substr(close, last - close);
        const End end{node_in(head, line.substr(open + 1, close - open - 1)),
                      hex_after<uint8_t>("pn:", tail)};
        line.remove_prefix(last + 1);
        if (end.port == 0 || end.port > topology_.node(end).info.ports)
            throw Error(cat(quote(topology_.node(end).name()), " has no port ", end.port));

        topology_.port(end).info = link;
        fabric::Port& addressed = topology_.port(topology_.addressed(end));
        if (!addressed.info) addressed.info.emplace().state = mad::PortState::kActive;
        addressed.info->lid = hex_after<uint16_t>("lid:", tail);
        addressed.guid = hex_after<mad::Guid>("portguid:", head);
        return end;
    }

    uint32_t node_in(std::string_view head, std::string_view description) {
        const auto guid = hex_after<mad::Guid>("nodeguid:", head);
        const auto [entry, is_new] =
            by_guid_.try_emplace(guid, static_cast<uint32_t>(topology_.nodes.size()));
        const std::string type = lower_case(head.substr(0, head.find_first_of(" \t")));
        if (type.ends_with("-sm")) topology_.master = guid;
        if (!is_new) return entry->second;

        // OpenSM writes some device ids with four more zeros.
        const auto device = hex_after<uint32_t>("devid:", head);
        const mad::NodeInfo info{.type = type.starts_with("sw")  ? mad::NodeType::kSwitch
                                         : type.starts_with("r") ? mad::NodeType::kRouter
                                                                 : mad::NodeType::kHost,
                                 .ports = std::min(hex_after<uint8_t>("ports:", head), mad::kHighestPort),
                                 .device = static_cast<uint16_t>(device > UINT16_MAX ? device >> 16 : device),
                                 .vendor = hex_after<uint32_t>("venid:", head),
                                 .guid = guid,
                                 .system_guid = hex_after<mad::Guid>("systemguid:", head),
                                 .revision = hex_after<uint32_t>("rev:", head)};
        tally_.add(info.ports);
        topology_.nodes.push_back(
            {info, unescaped_text(description), {}, std::vector<fabric::Port>(info.ports + 1U)});
        return entry->second;
    }

    TerminalCopy copy_;
    Topology topology_;
    std::map<mad::Guid, uint32_t> by_guid_;
    NodeTally tally_;
};

}  // namespace

// ibdmchk takes no comment in this one.
std::string lst_text(const Topology& topology) {
    std::string text;
    for (const End end : topology.links()) {
        const std::optional<End> peer = topology.port(end).peer;
        const std::optional<mad::PortState> state = topology.state_of(end);
        if (!peer || !state) continue;
        const mad::LinkMode mode = topology.mode_of(end).value_or(mad::LinkMode{});
        const auto [first, second] = topology.node(end).info.guid <= topology.node(*peer).info.guid
                                         ? std::pair(end, *peer)
                                         : std::pair(*peer, end);
        append(text, lst_end(topology, first), ' ', lst_end(topology, second),
               " PHY=", mode.lanes ? cat(*mode.lanes, 'x') : "N/A", " LOG=", state_word(*state),
               " SPD=", speed_word(mode.speed), '\n');
    }
    return text;
}

bool is_lst_line(std::string_view line) {
    return take_word(line) == "{" && !take_word(line).empty() && abbreviates("Ports:", trim(line));
}

Topology read_lst(LineReader& lines) { return LstReader().read(lines); }

}  // namespace rdmastat::files
