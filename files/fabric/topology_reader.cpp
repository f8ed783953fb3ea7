#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"
#include "fabric/port_labels.h"
#include "files/fabric/line_parts.h"
#include "files/fabric/terminal_copy.h"
#include "files/fabric/tool_complaints.h"
#include "files/fabric/topology_file.h"
#include "files/limits.h"
#include "files/plan/planned_mode.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using mad::NodeType;

constexpr std::string_view kBlanks = " \t";

// What stands in the last round brackets before a name or comment. A port has its GUID there on an adapter,
// and its label on a switch. ibdiagnet gives an adapter both: [1](LABEL)(2c90300000061).
std::string_view last_in_brackets(std::string_view text) {
    text = text.substr(0, text.find_first_of("\"#"));
    text.remove_prefix(std::min(text.rfind('('), text.size()));
    return take_between(text, '(', ')').value_or("");
}

mad::Guid guid_in_brackets(std::string_view text) {
    return to_number<mad::Guid>(last_in_brackets(text), 16).value_or(0);
}

// "lid 73 lmc 0", among other words.
void read_address(std::string_view text, mad::PortInfo& info) {
    for (std::string_view word; !(word = take_word(text)).empty();) {
        if (equal_ignoring_case(word, "lid")) info.lid = to_number<uint16_t>(take_word(text)).value_or(0);
        if (equal_ignoring_case(word, "lmc")) info.lmc = to_number<uint8_t>(take_word(text)).value_or(0) & 7;
    }
}

std::string_view comment_of(std::string_view line) {
    return trim(line.substr(std::min(line.find('#'), line.size())), "# \t");
}

// ibnetdiscover does not escape a quote in a description, so that ends at the last one, before these words.
std::optional<std::string_view> take_quoted(std::string_view& text) {
    const size_t first = text.find('"');
    const size_t last = text.rfind('"');
    if (first == last) return std::nullopt;
    std::string_view after = text.substr(last + 1);
    const std::string word = lower_case(take_word(after));
    if (word != "lid" && word != "base" && word != "enhanced") return take_between(text, '"', '"');
    const std::string_view inside = text.substr(first + 1, last - first - 1);
    text.remove_prefix(last + 1);
    return inside;
}

PlannedMode mode_in(std::string_view comment) {
    std::string unquoted;
    for (std::string_view rest = comment; take_quoted(rest); comment = rest)
        append(unquoted, comment.substr(0, comment.find('"')), ' ');
    PlannedMode planned;
    planned.add(unquoted += comment, PlannedMode::Source::kComment);
    return planned;
}

// "S-0002c90300001234".
std::optional<mad::Guid> guid_in_id(std::string_view id) {
    return id.size() == 18 && id[1] == '-' ? to_number<mad::Guid>(id.substr(2), 16) : std::nullopt;
}

// With the peer's description, LID and mode: "leaf0" lid 2 4xHDR.
bool ends_as_dumped(std::string_view line) {
    line.remove_prefix(line.rfind('"') + 1);
    return equal_ignoring_case(take_word(line), "lid") && !take_word(line).empty() &&
           take_word(line).size() > std::string_view("4x").size();
}

// "[admin@mgmt ~]$" or "[sudo] password", which no port's line is.
bool is_prompt_in_brackets(std::string_view line) {
    return line.find('"') == std::string_view::npos &&
           !to_number<uint32_t>(trim(take_between(line, '[', ']').value_or("0")));
}

std::optional<NodeType> node_type_named(std::string_view text) {
    const std::string word = lower_case(text);
    if (word == "switch") return NodeType::kSwitch;
    if (word == "ca" || word == "hca") return NodeType::kHost;
    if (word == "rt" || word == "router") return NodeType::kRouter;
    return std::nullopt;
}

class TopologyReader {
public:
    explicit TopologyReader(LineReader& lines) : lines_(lines) {}

    fabric::Topology read(const std::string& name) {
        for_each_line(lines_, [&](std::string_view line) { take_line(trim(line)); });
        if (topology_.nodes.empty())
            throw Error(name +
                        " has no nodes; 'rdmastat fabric topology' writes such a file, and a plan in CSV "
                        "needs a header, such as node,port,peer,peer_port");
        for (const Cable& cable : cables_) connect(cable, name);
        try {
            require_whole_end();
            complaints_.add_gaps(topology_, asker());
        } catch (const Error& error) {
            throw Error(cat(name, ": ", error.what()));
        }
        topology_.sort();
        return std::move(topology_);
    }

private:
    struct Cable {
        End from;
        std::string peer_id;
        uint8_t peer_port;
        bool is_as_dumped;  // Its comment ends as ibnetdiscover's do, which a plan's need not.
    };

    void take_line(std::string_view line) {
        constexpr std::string_view kAsker = "# Initiated from node ";
        if (line.starts_with(kAsker)) asker_ = to_number<mad::Guid>(line.substr(kAsker.size(), 16), 16);
        if (line.empty() || line.starts_with('#') || complaints_.take(line)) return;
        std::string_view rest = line;
        const std::string word = lower_case(take_word(rest));
        const std::optional<NodeType> type = node_type_named(word);
        const bool is_cable = line.starts_with('[') && !is_prompt_in_brackets(line);
        const size_t equals = line.find('=');
        const std::string key = lower_case(trim(line.substr(0, equals)));
        const bool is_setting =
            equals != std::string_view::npos && key.find_first_of(kBlanks) == std::string::npos;
        // The headings of ibnetdiscover -g.
        if (word == "chassis" || word == "non-chassis" || word == "hostname:") return;
        // A title above the dump may begin with "Switch".
        const bool is_node = type && (!topology_.nodes.empty() || line.find('"') != std::string_view::npos);
        if (copy_.is_outside(line, is_node || is_cable || (is_setting && key.ends_with("id")))) return;
        if (is_cable) return take_cable(line);
        if (is_node) return take_node(*type, rest);
        if (!is_setting)
            throw Error("expected a node, a port or NAME=VALUE as ibnetdiscover writes them, not " +
                        quote(line));
        const std::string_view value = line.substr(equals + 1);
        const std::string_view number = trim(value.substr(0, value.find_first_of("(#")));
        if (key == "vendid") next_.vendor = to_decimal_or_hex<uint32_t>(number).value_or(0);
        if (key == "devid") next_.device = to_decimal_or_hex<uint16_t>(number).value_or(0);
        if (key == "sysimgguid") next_.system_guid = to_decimal_or_hex<mad::Guid>(number).value_or(0);
        if (key != "caguid" && key != "switchguid" && key != "rtguid") return;
        next_.guid = required_number<mad::Guid>(number, "a GUID");
        next_.port_guid = guid_in_brackets(value);
    }

    void take_node(NodeType type, std::string_view line) {
        const uint8_t ports = port_number(take_word(line), "a number of ports");
        const std::optional<std::string_view> id = take_between(line, '"', '"');
        if (!id) throw Error("expected the node's name in quotes");
        tally_.add(ports);
        if (!by_id_.emplace(lower_case(*id), topology_.nodes.size()).second)
            throw Error(quote(*id) + " stands twice");

        fabric::Node& node = topology_.nodes.emplace_back();
        node.info = std::exchange(next_, {});
        node.info.type = type;
        node.info.ports = ports;
        if (node.info.guid == 0) node.info.guid = guid_in_id(*id).value_or(0);
        node.ports.resize(ports + 1U);
        node.description = guid_in_id(*id) ? "" : *id;
        // Quotes further on belong to a remark.
        line = trim(line, "# \t");
        if (line.starts_with('"') && line.ends_with('"') && line.size() > 1 && guid_in_id(*id)) {
            node.description = line.substr(1, line.size() - 2);
            line = {};
        } else if (line.starts_with('"')) {
            node.description = take_quoted(line).value_or(node.description);
        }
        if (!node.is_switch()) return;
        node.ports[0].guid = node.info.port_guid;
        node.has_enhanced_port_zero = abbreviates("enhanced", trim(line));
        if (lower_case(line).find("lid ") == std::string::npos) return;
        node.ports[0].info.emplace().state = mad::PortState::kActive;
        read_address(line, *node.ports[0].info);
    }

    void take_cable(std::string_view line) {
        if (topology_.nodes.empty()) throw Error("a port stands before any node");
        const End from{static_cast<uint32_t>(topology_.nodes.size() - 1),
                       port_number(take_between(line, '[', ']'), "a port")};
        if (from.port > topology_.node(from).info.ports) throw Error(cat("the node has no port ", from.port));
        if (topology_.port(from).info) throw Error(cat("port ", from.port, " stands twice"));
        fabric::Port& port = topology_.port(from);
        const bool has_address = !topology_.node(from).is_switch();
        if (has_address) port.guid = guid_in_brackets(line);
        set_port_label(topology_.nodes.back(), from.port, last_in_brackets(line));
        const std::optional<std::string_view> peer = take_between(line, '"', '"');
        if (!peer) throw Error("expected the peer's name in quotes");
        cables_.push_back({from, std::string(*peer),
                           port_number(take_between(line, '[', ']'), "the peer's [port]"),
                           guid_in_id(*peer) && ends_as_dumped(line)});
        mad::PortInfo& info = port.info.emplace();
        info.state = mad::PortState::kActive;
        if (has_address) read_address(comment_of(line), info);
        const PlannedMode planned =
            mode_in(line.find('#') != std::string_view::npos ? comment_of(line) : line);
        info.active = planned.mode;
        port.planned_gbps = planned.gbps;
    }

    // Each cable may stand once or twice.
    void connect(const Cable& cable, const std::string& name) {
        const auto refuse = [&](std::string_view why) {
            throw Error(cat(name, ": ", topology_.name_of(cable.from), " leads to port ", cable.peer_port,
                            " of ", quote(cable.peer_id), ", ", why));
        };
        const auto found = by_id_.find(lower_case(cable.peer_id));
        if (found == by_id_.end()) refuse("which is not in the file; is it cut short?");
        const End peer{static_cast<uint32_t>(found->second), cable.peer_port};
        if (peer.port > topology_.node(peer).info.ports || peer == cable.from) refuse("which cannot be");
        if (topology_.port(peer).peer.value_or(cable.from) != cable.from ||
            topology_.port(cable.from).peer.value_or(peer) != peer)
            refuse("but another line says otherwise");
        topology_.connect(cable.from, peer);

        // What either line says holds for the cable.
        const mad::LinkMode mode = topology_.port(cable.from).info->active;
        std::optional<mad::PortInfo>& far = topology_.port(peer).info;
        if (!far) far.emplace().state = mad::PortState::kActive;
        if (!far->active.lanes) far->active.lanes = mode.lanes;
        if (!far->active.speed) far->active.speed = mode.speed;
    }

    // A cut further up leaves a cable to a node that is missing. A dump has each cable from both ends, so one
    // in the last node leaves a cable without its way back.
    void require_whole_end() const {
        const auto last = static_cast<uint32_t>(topology_.nodes.size() - 1);
        std::set<End> listed;
        for (const Cable& cable : cables_) {
            if (cable.from.node == last && (cable.is_as_dumped || lines_.ends_with_line_end()))
                listed.insert(cable.from);
        }
        for (const Cable& cable : cables_) {
            const End peer = *topology_.port(cable.from).peer;
            if (cable.is_as_dumped && peer.node == last && !listed.contains(peer))
                throw Error(
                    cat("it ends without the whole line of ", topology_.name_of(peer), "; is it cut short?"));
        }
    }

    // As a rule it stands last.
    uint32_t asker() const {
        const auto named = std::ranges::find(
            topology_.nodes, asker_, [](const fabric::Node& node) { return std::optional(node.info.guid); });
        return static_cast<uint32_t>(std::min(named, topology_.nodes.end() - 1) - topology_.nodes.begin());
    }

    LineReader& lines_;
    ToolComplaints complaints_;
    TerminalCopy copy_;
    std::optional<mad::Guid> asker_;
    fabric::Topology topology_;
    std::unordered_map<std::string, size_t> by_id_;
    std::vector<Cable> cables_;
    mad::NodeInfo next_;  // From the lines above a node.
    NodeTally tally_;
};

}  // namespace

bool is_node_line(std::string_view line) {
    return node_type_named(take_word(line)) && to_number<uint8_t>(take_word(line)) &&
           trim(line).starts_with('"');
}

fabric::Topology read_topology(LineReader& lines, const std::string& name) {
    return TopologyReader(lines).read(name);
}

}  // namespace rdmastat::files
