#include "fabric/targets.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/host_list.h"
#include "base/text.h"
#include "fabric/port_labels.h"
#include "model/address.h"

namespace rdmastat::fabric {
namespace {

using Targets = std::vector<Target>;

[[noreturn]] void throw_ambiguous(const Topology& topology, std::string_view text, const Targets& matches) {
    constexpr size_t kMostShown = 8;
    std::vector<std::string> names;
    for (const Target& match : matches) {
        const Node& node = topology.nodes[match.node];
        names.push_back(cat(quote(node.description), " (", mad::guid_text(node.info.guid), ", LID ",
                            topology.lid_of(address_of(topology, match)).value_or(0), ')'));
    }
    throw Error(cat(quote(text), " is ambiguous, since it names ", matches.size(),
                    " nodes: ", some_of(names, kMostShown)));
}

}  // namespace

TargetFinder::TargetFinder(const Topology& topology)
    : topology_(topology), addresses_(topology), names_(topology) {}

Targets TargetFinder::find(std::string_view text) const {
    Targets matches = find_whole(text);
    const std::string_view node = without_port(text);
    if (!matches.empty()) return matches;
    if (const std::optional<LabelledName> name = split_at_label(text)) matches = find_labelled(*name);
    if (!matches.empty() || node == text) return matches;
    const std::optional<uint8_t> port = to_number<uint8_t>(text.substr(node.size() + 1));
    matches = find_whole(node);
    for (Target& match : matches) match.port = port;
    std::erase_if(matches,
                  [&](const Target& match) { return port >= topology_.nodes[match.node].ports.size(); });
    return matches;
}

Targets TargetFinder::find_labelled(const LabelledName& name) const {
    Targets matches = find_whole(name.node);
    for (Target& match : matches) {
        const Node& node = topology_.nodes[match.node];
        match.port = port_labelled(node, name.label);
        if (!match.port) throw Error(no_such_label_text(node, name.label));
    }
    return matches;
}

void TargetFinder::add_numbered(std::string_view text,
                                std::map<uint32_t, std::optional<uint8_t>>& matches) const {
    const auto add_end = [&](End end) {
        matches.emplace(end.node, end.port != 0 ? std::optional(end.port) : std::nullopt);
    };
    if (const std::optional<uint16_t> lid = lid_in(text))
        std::ranges::for_each(addresses_.owners_of(*lid), add_end);
    // A GID is a subnet's prefix and a port's GUID. Eight groups of two digits are only a GUID.
    const std::optional<Address> gid = guid_in(text) ? std::nullopt : Address::parse(text);
    const std::optional<Guid> guid =
        gid && !gid->is_ipv4() && gid->interface_id() != 0 ? gid->interface_id() : guid_in(text);
    for (const End end : guid ? topology_.addressed_ports() : std::vector<End>{}) {
        if (!gid && topology_.node(end).info.guid == guid) add_end({end.node, 0});
        if (topology_.port(end).guid == guid) add_end(end);
    }
}

Targets TargetFinder::find_whole(std::string_view text) const {
    std::map<uint32_t, std::optional<uint8_t>> matches;
    add_numbered(text, matches);
    const bool is_number = !matches.empty();
    for (const uint32_t node : is_number ? names_.find_exactly(text) : names_.find(text))
        matches.emplace(node, std::nullopt);
    Targets targets;
    for (const auto& [node, port] : matches) targets.push_back({node, port});
    const auto is_of_that_host = [&](const Target& target) {
        const std::optional<std::string> host = topology_.nodes[target.node].host_name();
        return host && host == topology_.nodes[targets.front().node].host_name();
    };
    if (targets.size() > 1 && (is_number || text.find(' ') != std::string_view::npos ||
                               !std::ranges::all_of(targets, is_of_that_host)))
        throw_ambiguous(topology_, text, targets);
    return targets;
}

NameIndex::NameIndex(const Topology& topology) {
    for (uint32_t index = 0; index < topology.nodes.size(); ++index) {
        const auto add = [&](Closeness closeness, const std::set<std::string>& keys) {
            for (const std::string& key : keys) by_text_[closeness][key].push_back(index);
        };
        const Node& node = topology.nodes[index];
        const std::string name = lower_case(node.name());
        const std::string description = lower_case(trim(node.description));
        const std::string host = name.substr(0, name.find_first_of(" ."));
        add(kExactly, {node.description, node.name(), node.label()});
        add(kInAnyCase, {description, name});
        add(kByFirstWord, {description.substr(0, description.find(' ')), name.substr(0, name.find(' '))});
        add(kWithoutDomain, {host, host + name.substr(std::min(name.find(' '), name.size()))});
    }
}

std::span<const uint32_t> NameIndex::find_by(size_t closeness, const std::string& key) const {
    const auto found = by_text_.at(closeness).find(key);
    if (key.empty() || found == by_text_.at(closeness).end()) return {};
    return found->second;
}

std::span<const uint32_t> NameIndex::find(std::string_view text) const {
    std::span<const uint32_t> nodes = find_exactly(text);
    for (size_t closeness = kInAnyCase; closeness < kClosenessCount && nodes.empty(); ++closeness)
        nodes = find_by(closeness, lower_case(text));
    return nodes;
}

std::optional<uint16_t> lid_in(std::string_view text) {
    constexpr size_t kLongest = std::size("0xbfff") - 1;
    const uint16_t lid = text.size() <= kLongest ? to_decimal_or_hex<uint16_t>(text).value_or(0) : 0;
    return lid != 0 && lid <= mad::kHighestUnicastLid ? std::optional(lid) : std::nullopt;
}

std::optional<Guid> guid_in(std::string_view text) {
    std::string digits = lower_case(text);
    std::erase(digits, ':');
    if (digits.size() == 18 && digits[1] == '-') digits.erase(0, 2);
    if (digits.starts_with("0x")) return to_number<Guid>(digits.substr(2), 16);
    return digits.size() == 16 ? to_number<Guid>(digits, 16) : std::nullopt;
}

std::string_view without_port(std::string_view text) {
    const size_t slash = text.rfind('/');
    return slash != std::string_view::npos && to_number<uint8_t>(text.substr(slash + 1))
               ? text.substr(0, slash)
               : text;
}

bool may_be_serial(std::string_view text) {
    constexpr size_t kShortest = 8;
    constexpr size_t kLongest = 24;
    constexpr int kFewestDigits = 4;
    const std::string plain = lower_case(text);
    return text.size() >= kShortest && text.size() <= kLongest && !plain.starts_with("0x") &&
           plain.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz-") == std::string::npos &&
           std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; }) >= kFewestDigits;
}

std::vector<Target> targets_with_serial(const Survey& survey, std::string_view text) {
    const auto fits = [&](const std::optional<std::string>& serial) {
        return serial && equal_ignoring_case(*serial, text);
    };
    Targets targets;
    for (const auto& [node, hardware] : survey.nodes) {
        if (fits(hardware.label.serial)) targets.push_back({node, std::nullopt});
    }
    for (const auto& [end, port] : survey.ports) {
        if (port.signal.module && fits(port.signal.module->serial)) targets.push_back({end.node, end.port});
    }
    return targets;
}

void take_each_name(const Topology& topology, std::string_view text,
                    const std::function<bool(std::string_view)>& take) {
    if (take(text)) return;
    const std::vector<std::string> names = expand_host_list(text, mad::kHighestUnicastLid);
    std::vector<std::string> unknown;
    for (const std::string& name : names) {
        if (name == text || !take(name)) unknown.push_back(name);
    }
    if (unknown.empty() && !names.empty()) return;
    throw Error(cat("no node has the LID, GUID or name ",
                    quote(unknown.size() > 1 ? host_list_text(unknown)
                          : unknown.empty()  ? cat(text)
                                             : unknown.front()),
                    topology.gaps.empty() ? "; 'rdmastat fabric nodes' lists them"
                                          : ", but parts of the fabric do not answer"));
}

std::vector<Target> find_targets(const Topology& topology, std::string_view text,
                                 const SerialFinder& find_serial) {
    const TargetFinder finder(topology);
    Targets targets;
    take_each_name(topology, text, [&](std::string_view name) {
        Targets found = finder.find(name);
        if (found.empty() && find_serial) found = find_serial(name);
        targets.insert(targets.end(), found.begin(), found.end());
        return !found.empty();
    });
    std::ranges::sort(targets, {}, [](const Target& target) { return std::pair(target.node, target.port); });
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    return targets;
}

Target find_target(const Topology& topology, std::string_view text) {
    const Targets targets = find_targets(topology, text);
    if (targets.size() > 1) throw_ambiguous(topology, text, targets);
    return targets.front();
}

End address_of(const Topology& topology, const Target& target) {
    if (target.port) return topology.addressed({target.node, *target.port});
    const std::vector<End> ends = topology.addressed_ports(target.node);
    return ends.empty() ? End{target.node, topology.nodes[target.node].info.entry_port} : ends.front();
}

}  // namespace rdmastat::fabric
