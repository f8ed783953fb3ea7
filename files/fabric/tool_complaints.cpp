#include "files/fabric/tool_complaints.h"

#include <algorithm>
#include <set>

#include "files/fabric/line_parts.h"
#include "files/limits.h"
#include "mad/attributes.h"

namespace rdmastat::files {

// query_smp.c:186; umad (DR path slid 0; dlid 0; 0,1,3 Attr 0x11:0) bad status 110; Connection timed out
// ibwarn: [77] mad_rpc: _do_madrpc failed; dport (DR path slid 0; dlid 0; 0,1,3)
bool ToolComplaints::take(std::string_view line) {
    std::string_view rest = line;
    const std::string_view source = take_word(rest);
    const bool is_warning = source == "ibwarn:";
    if (!is_warning && source != "ibpanic:" &&
        !(source.ends_with(';') && source.find(".c:") != std::string_view::npos))
        return false;
    const size_t path = rest.find("(DR path");
    if (path == std::string_view::npos) {
        // Those about a chassis concern only the headings of ibnetdiscover -g.
        if (is_warning || rest.find("chassis") != std::string_view::npos) return true;
        throw Error("the tool that wrote this file failed, so it may lack nodes: " + quote(trim(rest)));
    }
    rest = rest.substr(path, rest.find(')', path) - path);
    rest.remove_prefix(rest.rfind(';') + 1);
    const std::vector<std::string_view> hops = split(take_word(rest), ',');
    if (hops.size() > mad::Route::kMostHops || silent_.size() == kMostPorts)
        throw Error("no sweep fails in this way");
    mad::Route route;
    for (size_t i = 1; i < hops.size(); ++i) route = route.then(required_number<uint8_t>(hops[i], "a port"));

    // Healthy nodes refuse other attributes, such as a vendor's.
    take_word(rest);
    const std::vector<std::string_view> asked = split(rest, ':');
    const uint16_t attribute = to_decimal_or_hex<uint16_t>(asked.front()).value_or(mad::kNodeInfo.id);
    if (attribute == mad::kNodeInfo.id) silent_.push_back(route);
    if (attribute == mad::kPortInfo.id)
        silent_.push_back(route.then(to_number<uint8_t>(asked.back()).value_or(0)));
    return true;
}

void ToolComplaints::add_gaps(fabric::Topology& topology, std::optional<uint32_t> asker) const {
    if (silent_.empty()) return;
    // iblinkinfo shows such a port by itself.
    const bool has_dead_end = std::ranges::any_of(topology.linked_ports(),
                                                  [&](fabric::End end) { return !topology.port(end).peer; });
    if (asker) topology.local = fabric::End{*asker, 0};
    std::set<fabric::End> told;
    for (const mad::Route& route : silent_) {
        const std::optional<fabric::End> end = topology.last_port_of(route);
        const std::string text = "the tool that wrote the file got no answer at " + route.text();
        if (!end && !has_dead_end) throw Error(text + ", so nodes are missing");
        if (end && !topology.port(*end).peer && told.insert(*end).second)
            topology.gaps.push_back({*end, text});
    }
    topology.local.reset();
}

}  // namespace rdmastat::files
