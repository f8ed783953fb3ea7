#include "files/fabric/port_list.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "files/fabric/line_parts.h"
#include "files/fabric/terminal_copy.h"
#include "files/fabric/tool_complaints.h"
#include "files/limits.h"
#include "files/plan/planned_mode.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using mad::NodeType;

// A port, as its own line and that of its peer both tell it.
struct ListedPort {
    mad::Guid guid = 0;
    uint16_t lid = 0;
    uint8_t port = 0;
    std::string_view description;

    auto key(bool has_guids) const {
        return std::tuple(has_guids ? guid : 0, lid, port, has_guids ? std::string_view() : description);
    }
};

struct PortLine {
    ListedPort near;
    std::optional<ListedPort> far;
    std::optional<NodeType> type;  // `iblinkinfo -l` does not tell.
    size_t heading = 0;            // The number of the one that it stands under.
    mad::PortInfo info;
    End end;
};

std::optional<NodeType> listed_type(std::string_view word) {
    const std::string name = lower_case(word);
    if (name == "sw" || name == "switch:") return NodeType::kSwitch;
    if (name == "ca" || name == "ca:") return NodeType::kHost;
    if (name == "rt" || name == "router:") return NodeType::kRouter;
    return std::nullopt;
}

bool starts_with_guid(std::string_view text) { return abbreviates("0x", trim(text)); }

mad::Guid take_guid(std::string_view& line) { return required_number<mad::Guid>(take_word(line), "a GUID"); }

void take_address(std::string_view& line, ListedPort& port) {
    port.lid = required_number<uint16_t>(take_word(line), "a LID");
    port.port = port_number(take_word(line), "a port");
}

// "4X 53.125 Gbps Active/ LinkUp" or "Down/ Polling".
mad::PortInfo link_info_in(std::string_view text) {
    const size_t slash = text.find('/');
    if (slash == std::string_view::npos) throw Error("expected the port's STATE/PHYSICAL STATE");
    std::string_view before = trim(text.substr(0, slash));
    const std::string_view state = before.substr(before.find_last_of(" \t") + 1);
    before.remove_suffix(state.size());

    mad::PortInfo info;
    while (!abbreviates(name_of(info.state), state)) {
        if (info.state == mad::PortState::kActive) throw Error(quote(state) + " is no state of a port");
        info.state = static_cast<mad::PortState>(static_cast<unsigned>(info.state) + 1);
    }
    info.physical_state = physical_state_named(text.substr(slash + 1, text.find(')', slash) - slash - 1));
    info.active.lanes = mad::LinkMode::parse(take_word(before)).lanes;
    info.active.speed = upper_case(before).find("FDR10") != std::string::npos
                            ? mad::Speed::kFdr10
                            : speed_of_lane(to_real(take_word(before)).value_or(0));
    return info;
}

bool describes_adapter(std::string_view description) {
    return std::ranges::any_of(split(description, ' '), [](std::string_view word) {
        return is_adapter_name(word) || abbreviates("connect", word) || abbreviates("bluefield", word) ||
               equal_ignoring_case(word, "aggregation");
    });
}

class PortListReader {
public:
    fabric::Topology read(LineReader& lines, const std::string& name) {
        for_each_line(lines, [&](std::string_view line) { take_line(trim(line)); });
        try {
            if (lines_.empty()) throw Error("it has no ports");
            make_nodes();
            connect();
            require_whole_end();
            complaints_.add_gaps(topology_,
                                 lists_adapters_ ? std::optional(lines_.back().end.node) : std::nullopt);
        } catch (const Error& error) {
            throw Error(cat(name, ": ", error.what()));
        }
        topology_.sort();
        return std::move(topology_);
    }

private:
    std::string_view kept(std::string_view description) {
        return *descriptions_.emplace(trim(description)).first;
    }

    void take_line(std::string_view line) {
        if (line.empty() || line.starts_with('#') || complaints_.take(line)) return;
        const bool has_form = is_port_list_line(line);
        if (copy_.is_outside(line, has_form)) return;
        if (!has_form)
            throw Error("expected a port as iblinkinfo or ibnetdiscover -p write it, not " + quote(line));
        if (lines_.size() == kMostPorts) throw Error("the file is past the limit of 500,000 ports");
        std::string_view rest = line;
        const std::string_view word = take_word(rest);
        const std::optional<NodeType> type = listed_type(word);
        if (!type) return take_link_info(line);
        if (word.ends_with(':')) return take_heading(*type, rest);
        take_discovered(*type, rest);
    }

    // SW 4 3 0x0002c90200000005 4x HDR - SW 3 2 0x0002c90200000003 ( 'leaf1' - 'spine0' )
    void take_discovered(NodeType type, std::string_view text) {
        PortLine& line = lines_.emplace_back();
        line.type = type;
        take_address(text, line.near);
        line.near.guid = take_guid(text);
        const std::string_view width = take_word(text);
        const mad::LinkMode mode = mad::LinkMode::parse(cat(width == "??" ? "x" : width, take_word(text)));
        if (!trim(text).starts_with('-')) {
            line.near.description = kept(take_outermost(text, '\''));
            return;
        }
        line.info.state = mad::PortState::kActive;
        line.info.active = mode;
        take_word(text);
        take_word(text);
        take_address(text, line.far.emplace());
        line.far->guid = take_guid(text);
        constexpr std::string_view kBetween = "' - '";
        const std::string_view both = take_outermost(text, '\'');
        const size_t middle = both.find(kBetween);
        if (middle == std::string_view::npos) throw Error("expected the descriptions of both ends");
        line.near.description = kept(both.substr(0, middle));
        line.far->description = kept(both.substr(middle + kBetween.size()));
    }

    // "Switch: 0x0002c90200000005 leaf1:" or "CA: h3 mlx5_0:".
    void take_heading(NodeType type, std::string_view text) {
        has_peer_guids_ = false;
        ++heading_.heading;
        heading_.type = type;
        heading_.near.guid = type == NodeType::kSwitch ? take_guid(text) : 0;
        heading_.near.description = kept(text.substr(0, text.rfind(':')));
    }

    // [GUID] ["leaf1"] 4 3[  ] ==( 4X 53.125 Gbps Active/ LinkUp)==> [GUID] 3 2[  ] "spine0" ( )
    void take_link_info(std::string_view text) {
        const size_t open = text.find("==(");
        const size_t close = text.find("==>", open);
        if (close == std::string_view::npos) throw Error("expected ==> and a peer; is the file cut short?");
        PortLine& line = lines_.emplace_back(heading_);
        std::string_view near = text.substr(0, open);
        if (starts_with_guid(near)) line.near.guid = take_guid(near);
        if (heading_.heading == 0) line.near.description = kept(take_outermost(near, '"'));
        take_address(near, line.near);
        line.info = link_info_in(text.substr(open, close - open).substr(std::size("==(") - 1));

        std::string_view far = trim(text.substr(close + std::size("==>") - 1));
        if (!far.ends_with(')') && !equal_ignoring_case(far, "\"Port not available\""))
            throw Error("the line has no end; is the file cut short?");
        if (far.starts_with('[') || far.starts_with('"')) return;
        line.far.emplace();
        if (starts_with_guid(far)) line.far->guid = take_guid(far);
        take_address(far, *line.far);
        line.far->description = kept(take_outermost(far, '"'));
        // Its hints are of what both ends support. A wider or faster link than is set up is often by design.
        constexpr uint16_t kFourLanes = 1 << 4;
        if (lower_case(far).find("could be 4x") != std::string::npos) line.info.enabled_lanes = kFourLanes;
    }

    End add_port(std::optional<uint32_t> known, NodeType type, const ListedPort& listed, mad::PortInfo info) {
        if (!known) {
            tally_.add(0);
            fabric::Node& node = topology_.nodes.emplace_back();
            node.info = {.type = type, .guid = listed.guid};
            node.description = listed.description;
        }
        const End end{known.value_or(static_cast<uint32_t>(topology_.nodes.size() - 1)), listed.port};
        fabric::Node& node = topology_.nodes[end.node];
        tally_.widen(node, end.port);
        if (topology_.port(end).info) throw Error(topology_.name_of(end) + " stands twice");
        node.info.guid = std::min(node.info.guid, listed.guid);
        topology_.port(end).info = info;
        fabric::Port& addressed = topology_.port(topology_.addressed(end));
        if (!addressed.info) addressed.info.emplace().state = mad::PortState::kActive;
        addressed.info->lid = listed.lid;
        addressed.guid = listed.guid;
        return end;
    }

    bool is_free(End end) const {
        return end.port >= topology_.node(end).ports.size() || !topology_.port(end).info;
    }

    // All ports of a switch have one GUID and LID. Those of an adapter have a heading in common, or else a
    // description. One from the factory is common to many, but their ports' GUIDs count up.
    void make_nodes() {
        using Key = std::tuple<mad::Guid, size_t, std::string_view>;
        const auto key_of = [](const ListedPort& port) { return Key(port.guid, port.lid, port.description); };
        std::map<Key, size_t> uses;
        for (const PortLine& line : lines_) ++uses[key_of(line.near)];
        std::map<Key, uint32_t> switches;
        std::map<Key, uint32_t> adapters;
        for (PortLine& line : lines_) {
            const NodeType type =
                line.type.value_or(uses[key_of(line.near)] > 1 ? NodeType::kSwitch : NodeType::kHost);
            const bool is_switch = type == NodeType::kSwitch;
            fabric::Node described;
            described.description = line.near.description;
            const Key key = line.heading != 0 ? Key(0, line.heading, "")
                            : is_switch       ? key_of(line.near)
                                        : Key(described.host_name() ? 0 : line.near.guid - line.near.port, 0,
                                              line.near.description);
            std::map<Key, uint32_t>& nodes = is_switch ? switches : adapters;
            const auto found = nodes.find(key);
            const bool is_known =
                found != nodes.end() && (is_switch || is_free({found->second, line.near.port}));
            line.end =
                add_port(is_known ? std::optional(found->second) : std::nullopt, type, line.near, line.info);
            nodes[key] = line.end.node;
        }
        lists_adapters_ = !adapters.empty();
    }

    // Older versions of iblinkinfo list only switches, as --switches-only does.
    End add_unlisted(const PortLine& line) {
        const ListedPort& far = *line.far;
        if (lists_adapters_ || far.port > kMostAdapterPorts) {
            throw Error(cat(topology_.name_of(line.end), " leads to port ", far.port, " of ",
                            quote(far.description), ", but no line leads back; is the file cut short?"));
        }
        const auto found = unlisted_.find(far.description);
        const bool is_known = found != unlisted_.end() && is_free({found->second, far.port}) &&
                              topology_.nodes[found->second].host_name();
        const End end =
            add_port(is_known ? std::optional(found->second) : std::nullopt, NodeType::kHost, far, line.info);
        unlisted_[far.description] = end.node;
        return end;
    }

    void connect() {
        const auto key_of = [&](const ListedPort& from, const ListedPort& to) {
            return std::pair(from.key(has_peer_guids_), to.key(has_peer_guids_));
        };
        const auto own_key = [&](const PortLine* line) { return key_of(line->near, *line->far); };
        std::vector<const PortLine*> cabled;
        for (const PortLine& line : lines_) {
            if (line.far) cabled.push_back(&line);
        }
        std::ranges::stable_sort(cabled, {}, own_key);
        for (const PortLine* line : cabled) {
            const auto key = key_of(*line->far, line->near);
            const auto back = std::ranges::lower_bound(cabled, key, {}, own_key);
            const auto count = std::ranges::upper_bound(cabled, key, {}, own_key) - back;
            if (count > 1 || (count == 1 && *back == line)) {
                throw Error(cat("the peer of ", topology_.name_of(line->end),
                                " cannot be told from another port with the same LID and description; save "
                                "the output of ibnetdiscover instead"));
            }
            topology_.connect(line->end, count == 0 ? add_unlisted(*line) : (*back)->end);
        }
    }

    // These lists do not say how many ports a switch has. They end with the node that asked, or with its
    // switch if they have no adapters, so one that ends with a switch needs a sign that no more was to come.
    bool is_whole_switch(const PortLine& last) const {
        constexpr uint8_t kSizesOfProducts[] = {8,  12, 18, 24, 36,  37,  40,  41,
                                                64, 65, 80, 81, 128, 129, 144, 145};
        const fabric::Node& node = topology_.node(last.end);
        // `ibnetdiscover -p` counts down.
        if (last.type && last.heading == 0)
            return std::ranges::all_of(node.ports,
                                       [](const fabric::Port& port) { return port.info.has_value(); });
        std::set<uint8_t> others;
        for (const uint32_t other : topology_.switches()) {
            if (other != last.end.node) others.insert(topology_.nodes[other].info.ports);
        }
        // The ports of switches that were cut off would pass for adapters.
        if (others.empty() &&
            !std::ranges::all_of(unlisted_, [](const auto& peer) { return describes_adapter(peer.first); }))
            return false;
        return others.contains(node.info.ports) ||
               std::ranges::count(kSizesOfProducts, node.info.ports) > 0 ||
               (!lists_adapters_ && !last.info.is_linked() &&
                (others.empty() || *others.begin() < node.info.ports));
    }

    void require_whole_end() const {
        const PortLine& last = lines_.back();
        if (last.heading != heading_.heading)
            throw Error(
                cat("it ends before the ports of ", quote(heading_.near.description), "; is it cut short?"));
        if (topology_.node(last.end).is_switch() && !is_whole_switch(last))
            throw Error(
                cat("it ends at ", topology_.name_of(last.end),
                    ", as if cut short; if it is whole, save the output of plain ibnetdiscover instead"));
    }

    ToolComplaints complaints_;
    TerminalCopy copy_;
    std::set<std::string> descriptions_;
    std::deque<PortLine> lines_;
    PortLine heading_;
    bool has_peer_guids_ = true;
    bool lists_adapters_ = false;
    std::map<std::string_view, uint32_t> unlisted_;
    fabric::Topology topology_;
    NodeTally tally_;
};

}  // namespace

bool is_port_list_line(std::string_view line) {
    const bool has_arrow = line.find("==(") != std::string_view::npos;
    const std::string_view word = take_word(line);
    if (!listed_type(word)) return has_arrow && to_decimal_or_hex<mad::Guid>(word);
    if (word.ends_with(':')) return line.ends_with(':');
    return to_number<uint16_t>(take_word(line)) && to_number<uint16_t>(take_word(line));
}

fabric::Topology read_port_list(LineReader& lines, const std::string& name) {
    return PortListReader().read(lines, name);
}

}  // namespace rdmastat::files
