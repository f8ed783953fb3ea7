#include "fabric/names.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/host_list.h"
#include "base/lines.h"
#include "base/text.h"

namespace rdmastat::fabric {
namespace {

// A managed switch says MF0;NAME:MODEL/U1, and a chip in a chassis MF0;NAME:MODEL/L05/U1.
std::optional<std::string> managed_name(std::string_view description) {
    const size_t start = description.find(';') + 1;
    const size_t colon = description.find(':');
    if (!description.starts_with("MF") || start == 0 || colon == std::string_view::npos || colon <= start)
        return std::nullopt;
    std::string_view place = description.substr(std::min(description.find('/', colon), description.size()));
    if (place.ends_with("/U1")) place.remove_suffix(std::size("/U1") - 1);
    return cat(description.substr(start, colon - start), place);
}

std::pair<Guid, std::string> parse_map_line(std::string_view line) {
    constexpr std::string_view kSeparators = " \t,;";
    const std::string_view number = line.substr(0, line.find_first_of(kSeparators));
    const std::string_view digits = trim(number, "\"");
    const std::optional<Guid> guid = digits.size() == 16 && !lower_case(digits).starts_with("0x")
                                         ? to_number<Guid>(digits, 16)
                                         : to_decimal_or_hex<Guid>(digits);
    if (!guid) throw Error(quote(number) + " is not a GUID; write 0x0002c90200001234 \"name\"");
    std::string_view name = trim(line.substr(number.size()), kSeparators);
    name =
        trim(name.starts_with('"') ? name.substr(1, name.find('"', 1) - 1) : name.substr(0, name.find('#')));
    if (name.empty()) throw Error(quote(number) + " has no name");
    return {*guid, std::string(name)};
}

NameMap read_name_map(const std::string& path) {
    constexpr size_t kMostLines = 200'000;
    NameMap names;
    for_each_line(path, kMostLines, [&](std::string_view line) {
        const std::string_view text = trim(line, " \t,;");
        // The first holds, as for infiniband-diags.
        if (!text.empty() && !text.starts_with('#')) names.insert(parse_map_line(text));
    });
    return names;
}

}  // namespace

std::string Node::description_or_guid() const {
    return description.empty() ? mad::guid_text(info.guid) : description;
}

std::string Node::name() const {
    if (!mapped_name.empty()) return mapped_name;
    return managed_name(description)
        .value_or(trim(description).empty() ? mad::guid_text(info.guid) : cat(trim(description)));
}

std::string Node::label() const {
    return has_namesake && info.guid != 0 ? cat(name(), " [", mad::guid_text(info.guid), ']') : name();
}

bool Node::has_factory_description() const {
    constexpr std::string_view kUnnamedHosts[] = {"localhost", "ubuntu", "debian", "(none)"};
    // An unmanaged switch cannot be renamed, and gives its maker and model.
    if (is_switch())
        return !managed_name(description) && trim(description).find(' ') != std::string_view::npos;
    return description.find("Mellanox Technologies") != std::string::npos ||
           std::ranges::count(kUnnamedHosts, description.substr(0, description.find_first_of(" ."))) > 0;
}

std::optional<std::string> Node::host_name() const {
    if (!is_host() || (mapped_name.empty() && (trim(description).empty() || has_factory_description())))
        return std::nullopt;
    const std::string whole = name();
    return whole.substr(0, whole.find(' '));
}

NameMap load_name_map(const std::optional<std::string>& path, const std::string& etc) {
    if (path) return read_name_map(*path);
    for (const char* folder : {"/rdma", "/opensm", "/infiniband-diags"}) {
        if (const std::string usual = cat(etc, folder, "/ib-node-name-map"); exists(usual))
            return read_name_map(usual);
    }
    return {};
}

void name_nodes(Topology& topology, const NameMap& names) {
    std::unordered_map<std::string, size_t> uses;
    for (Node& node : topology.nodes) {
        if (const auto found = names.find(node.info.guid); found != names.end())
            node.mapped_name = found->second;
        ++uses[node.name()];
    }
    // In a part of the fabric the namesakes may not have been seen.
    for (Node& node : topology.nodes)
        node.has_namesake = uses[node.name()] > 1 || (topology.is_partial && node.mapped_name.empty() &&
                                                      node.has_factory_description());
}

std::vector<std::string> hosts_of(const Topology& topology, const std::vector<uint32_t>& adapters) {
    std::set<std::string> hosts;
    for (const uint32_t index : adapters) {
        const Node& node = topology.nodes[index];
        hosts.insert(node.host_name().value_or(mad::known_guid_text(node.info.guid).value_or(node.name())));
    }
    return {hosts.begin(), hosts.end()};
}

std::string hosts_text(const std::vector<std::string>& hosts) {
    return cat(plural(hosts.size(), "host"), ", ", host_list_text(hosts));
}

}  // namespace rdmastat::fabric
