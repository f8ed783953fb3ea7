#include "fabric/port_labels.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/targets.h"

namespace rdmastat::fabric {
namespace {

constexpr size_t kLongestLabel = 24;

// A Quantum-2 in a case of its own has 32 cages of two ports, and then perhaps the port of its aggregation
// node. One that is set up for splitting has twice as many, and only it knows which of them are split.
bool has_twin_cages(const Node& node) {
    if (!node.is_switch() || (node.info.ports != kTwinCagePorts && node.info.ports != kTwinCagePorts + 1))
        return false;
    const std::string_view description = node.description;
    if (description.starts_with("MF") && std::ranges::count(description, '/') > 1) return false;
    if (node.info.device != 0) return node.info.device == kQuantum2;
    return description.starts_with("Quantum-2 ") || description.find(":MQM97") != std::string_view::npos;
}

// In lower case, without the "IB" of a switch's console and without zeros in front of its numbers.
std::string plain_label(std::string_view text) {
    if (abbreviates("ib", text)) text.remove_prefix(2);
    return join(split(text, '/'), "/", [](std::string_view part) {
        const std::optional<uint8_t> number = to_number<uint8_t>(part);
        return number ? cat(*number) : lower_case(part);
    });
}

std::optional<uint8_t> port_with_label(const Node& node, const std::string& label) {
    for (size_t number = 1; number < node.ports.size(); ++number) {
        const auto port = static_cast<uint8_t>(number);
        if (const std::optional<std::string> own = port_label(node, port); own && lower_case(*own) == label)
            return port;
    }
    return std::nullopt;
}

std::optional<std::string> first_label(const Node& node) {
    std::optional<std::string> label;
    for (uint8_t port = 1; port < node.ports.size() && !label; ++port) label = port_label(node, port);
    return label;
}

}  // namespace

std::optional<std::string> port_label(const Node& node, uint8_t port) {
    if (port < node.ports.size() && !node.ports[port].label.empty()) return node.ports[port].label;
    if (port == 0 || port > kTwinCagePorts || !has_twin_cages(node)) return std::nullopt;
    return cat("1/", (port + 1) / 2, '/', 2 - port % 2);
}

void set_port_label(Node& node, uint8_t port, std::string_view label) {
    const std::optional<uint8_t> number = to_number<uint8_t>(label);
    if (node.is_switch() && port != 0 && (number ? *number != port : is_port_label(label)))
        node.ports.at(port).label = label;
}

bool is_port_label(std::string_view text) {
    if (text.size() > kLongestLabel) return false;
    const auto are_numbers = [](const std::vector<std::string_view>& parts) {
        return parts.size() > 1 && std::ranges::all_of(parts, [](std::string_view part) {
                   return to_number<uint8_t>(part).has_value();
               });
    };
    std::string plain = plain_label(text);
    if (plain.starts_with("sw")) {
        plain.erase(0, 2);
        std::ranges::replace(plain, 'p', '/');
        std::ranges::replace(plain, 's', '/');
    }
    return are_numbers(split(plain, '/'));
}

std::optional<uint8_t> port_labelled(const Node& node, std::string_view text) {
    // No switch with so few ports is split, so there "1/17" can only be its console's name for port 17.
    constexpr uint8_t kMostUnsplitPorts = 41;
    const std::string label = plain_label(text);
    const bool has_chip = label.starts_with("1/");
    for (const std::string& spelling : {label, "1/" + label, has_chip ? label.substr(2) : label}) {
        // A bare number is never the "1/2" of a split port.
        if (spelling != label && (to_number<uint8_t>(label) || to_number<uint8_t>(spelling))) continue;
        if (const std::optional<uint8_t> port = port_with_label(node, spelling)) return port;
    }
    const bool is_plain = node.is_switch() && node.info.ports <= kMostUnsplitPorts && !first_label(node);
    const uint8_t number = to_number<uint8_t>(has_chip && is_plain ? label.substr(2) : label).value_or(0);
    return number != 0 && number <= node.info.ports ? std::optional(number) : std::nullopt;
}

std::string no_such_label_text(const Node& node, std::string_view text) {
    if (const std::optional<std::string> example = first_label(node))
        return cat(node.label(), " has no port ", quote(text), "; its labels are such as ", *example);
    return cat("the labels of ", node.label(), " are not known, so ", quote(text),
               " is no port of it; write its number, as 'rdmastat fabric links' shows it");
}

std::optional<LabelledName> split_at_label(std::string_view text) {
    if (const size_t bracket = text.rfind(" ["); bracket != std::string_view::npos && text.ends_with(']')) {
        const LabelledName name{without_port(text.substr(0, bracket)), trim(text.substr(bracket), " []")};
        const bool is_label = is_port_label(name.label) || to_number<uint8_t>(name.label);
        return is_label && name.node.size() < bracket ? std::optional(name) : std::nullopt;
    }
    size_t slash = text.size() - std::min(text.size(), kLongestLabel + 1);
    for (; (slash = text.find('/', slash)) != std::string_view::npos; ++slash) {
        if (slash > 0 && is_port_label(text.substr(slash + 1)))
            return LabelledName{text.substr(0, slash), text.substr(slash + 1)};
    }
    return std::nullopt;
}

}  // namespace rdmastat::fabric
