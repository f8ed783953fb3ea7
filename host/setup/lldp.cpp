#include "host/setup/lldp.h"

#include <algorithm>

#include "base/error.h"
#include "base/json_input.h"
#include "base/process/capture.h"

namespace rdmastat::host {
namespace {

// In json0 everything is an array, and an empty one is left out.
std::optional<std::string> field_at(const JsonInput& json, std::string_view part, std::string_view key,
                                    std::string_view field = "value") {
    const std::vector<JsonInput> parts = json.items_at(part);
    const std::vector<JsonInput> values = parts.empty() ? parts : parts.front().items_at(key);
    return values.empty() ? std::nullopt : values.front().text_at(field);
}

SwitchPort neighbour_in(const JsonInput& json) {
    const std::string id = field_at(json, "port", "id").value_or("");
    // Beside a name, the description is free text, such as whom the port is for.
    const bool is_mac = field_at(json, "port", "id", "type") == "mac";
    return {json.at("name").text(),
            field_at(json, "chassis", "name").value_or(field_at(json, "chassis", "id").value_or("")),
            is_mac ? field_at(json, "port", "descr").value_or(id) : id};
}

}  // namespace

std::vector<SwitchPort> parse_lldp_neighbours(std::string_view text) {
    std::vector<SwitchPort> found;
    for (const JsonInput& list : JsonInput::parse(text).items_at("lldp")) {
        for (const JsonInput& interface : list.items_at("interface")) {
            // A switch may speak both LLDP and CDP.
            SwitchPort far = neighbour_in(interface);
            if (std::ranges::count(found, far) == 0) found.push_back(std::move(far));
        }
    }
    return found;
}

std::vector<SwitchPort> ask_lldpd() {
    // It answers from memory, with under a kilobyte for each neighbour.
    constexpr std::chrono::seconds kMostTime(3);
    constexpr size_t kMostBytes = 1 << 20;
    try {
        const auto text = output_of({"lldpcli", "-f", "json0", "show", "neighbors"}, kMostTime, kMostBytes);
        return text ? parse_lldp_neighbours(*text) : std::vector<SwitchPort>{};
    } catch (const Error&) {
        return {};
    }
}

}  // namespace rdmastat::host
