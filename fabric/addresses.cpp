#include "fabric/addresses.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::fabric {
namespace {

// With 0x, or as 16 digits: bare, as sysfs writes them, or after the "S-" of a topology file.
std::optional<Guid> guid_in(std::string_view text) {
    std::string digits = lower_case(text);
    std::erase(digits, ':');
    if (digits.size() == 18 && digits[1] == '-') digits.erase(0, 2);
    if (digits.starts_with("0x")) return to_number<Guid>(digits.substr(2), 16);
    return digits.size() == 16 ? to_number<Guid>(digits, 16) : std::nullopt;
}

using Matches = std::map<uint32_t, std::optional<uint8_t>>;

Matches by_number(const Topology& topology, std::string_view text) {
    Matches matches;
    const auto add = [&](End end) {
        matches.emplace(end.node, end.port != 0 ? std::optional(end.port) : std::nullopt);
    };
    if (const std::optional<uint16_t> lid = to_decimal_or_hex<uint16_t>(text)) {
        const Addresses addresses(topology);
        std::ranges::for_each(addresses.owners_of(*lid), add);
    }
    const std::optional<Guid> guid = guid_in(text);
    for (const End end : topology.addressed_ports()) {
        if (topology.node(end).info.guid == guid) add({end.node, 0});
        if (topology.port(end).guid == guid) add(end);
    }
    return matches;
}

template <class Predicate>
void add_described(const Topology& topology, Predicate fits, Matches& matches) {
    for (uint32_t node = 0; node < topology.nodes.size(); ++node) {
        if (fits(topology.nodes[node].description)) matches.emplace(node, std::nullopt);
    }
}

}  // namespace

Addresses::Addresses(const Topology& topology) : topology_(topology), owners_(1) {
    for (const End end : topology.addressed_ports()) {
        const std::optional<mad::PortInfo>& info = topology.port(end).info;
        if (!info || info->lid == 0 || info->lid > mad::kHighestUnicastLid) continue;
        const size_t past = std::min<size_t>(info->lid + (1U << info->lmc), mad::kHighestUnicastLid + 1);
        owners_.resize(std::max(owners_.size(), past));
        for (size_t lid = info->lid; lid < past; ++lid) owners_[lid].push_back(end);
    }
}

const std::vector<End>& Addresses::owners_of(uint16_t lid) const {
    return owners_[lid < owners_.size() ? lid : 0];
}

std::optional<std::string> Addresses::obstacle_for(End end) const {
    const End own = topology_.addressed(end);
    const std::optional<mad::PortInfo>& info = topology_.port(own).info;
    if (!info) return "its LID is not known";
    if (std::optional<std::string> fault = fault_of_lid(*info)) return fault;
    for (const End owner : owners_of(info->lid)) {
        if (owner != own)
            return cat("its LID ", info->lid, " is also that of ", topology_.node(owner).name());
    }
    return std::nullopt;
}

std::optional<std::string> fault_of_lid(const mad::PortInfo& port) {
    if (port.lid == 0) return "it has no LID";
    if (port.lid > mad::kHighestUnicastLid) return cat("its LID ", port.lid, " is not a unicast LID");
    if (port.lid % (1U << port.lmc) != 0)
        return cat("its LID ", port.lid, " does not fit its LMC of ", port.lmc);
    return std::nullopt;
}

Target find_target(const Topology& topology, std::string_view text) {
    Matches matches = by_number(topology, text);
    add_described(
        topology, [&](std::string_view name) { return name == text; }, matches);
    if (matches.empty())
        add_described(
            topology, [&](std::string_view name) { return equal_ignoring_case(trim(name), text); }, matches);
    if (matches.empty())
        add_described(
            topology,
            [&](std::string_view name) { return equal_ignoring_case(name.substr(0, name.find(' ')), text); },
            matches);

    if (matches.size() == 1) return {matches.begin()->first, matches.begin()->second};
    const size_t slash = text.rfind('/');
    if (const auto port = to_number<uint8_t>(text.substr(slash + 1));
        matches.empty() && slash != std::string_view::npos && port) {
        const uint32_t node = find_target(topology, text.substr(0, slash)).node;
        if (*port < topology.nodes[node].ports.size()) return {node, port};
    }
    if (matches.empty()) {
        throw Error(cat("no node has the LID, GUID or description ", quote(text),
                        topology.gaps.empty() ? "; 'rdmastat fabric nodes' lists them"
                                              : ", but parts of the fabric do not answer"));
    }
    constexpr size_t kMostShown = 8;
    std::vector<std::string> names;
    for (const auto& [index, port] : matches) {
        if (names.size() == kMostShown) break;
        const Node& node = topology.nodes[index];
        names.push_back(cat(quote(node.description), " (", mad::guid_text(node.info.guid), ", LID ",
                            topology.lid_of(address_of(topology, {index, port})).value_or(0), ')'));
    }
    throw Error(
        cat(quote(text), " is ambiguous, since it names ", matches.size(), " nodes: ", join(names, ", ")));
}

End address_of(const Topology& topology, const Target& target) {
    if (target.port) return topology.addressed({target.node, *target.port});
    const std::vector<End> ends = topology.addressed_ports(target.node);
    return ends.empty() ? End{target.node, topology.nodes[target.node].info.entry_port} : ends.front();
}

}  // namespace rdmastat::fabric
