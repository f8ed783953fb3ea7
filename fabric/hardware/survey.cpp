#include "fabric/hardware/survey.h"

#include "base/host_list.h"
#include "base/text.h"

namespace rdmastat::fabric {
namespace {

std::string topics_text(unsigned topics) {
    constexpr std::array kNames{"firmware",        "temperature", "fans",         "serial",
                                "bit error rates", "cables",      "link history", "retransmissions"};
    std::vector<std::string_view> names;
    for (size_t i = 0; i < kNames.size(); ++i) {
        if ((topics >> i & 1) != 0) names.emplace_back(kNames.at(i));
    }
    const std::string_view last = names.back();
    names.pop_back();
    return cat(join(names, ", "), names.empty() ? "" : " and ", last);
}

}  // namespace

unsigned Hardware::topics() const {
    return (general.firmware ? kFirmware : 0U) | (temperature.now ? kTemperatures : 0U) |
           (fans.empty() ? 0U : kFans) | (label.serial ? kSerials : 0U);
}

unsigned PortSignal::topics() const {
    return (signal.counts.has_ber() ? kBitErrors : 0U) | (signal.module ? kModules : 0U);
}

const Hardware* Survey::hardware_of(uint32_t node) const {
    const auto found = nodes.find(node);
    return found != nodes.end() ? &found->second : nullptr;
}

const PortSignal* Survey::signal_at(End end) const {
    const auto found = ports.find(end);
    return found != ports.end() ? &found->second : nullptr;
}

const Module* Survey::module_at(End end) const {
    const PortSignal* port = signal_at(end);
    return port != nullptr && port->signal.module ? &*port->signal.module : nullptr;
}

std::optional<std::string> Survey::serial_at(End end) const {
    const Module* module = module_at(end);
    return module != nullptr ? module->serial : std::nullopt;
}

unsigned Survey::given_topics() const {
    unsigned given = 0;
    for (const auto& [node, hardware] : nodes) given |= hardware.topics();
    for (const auto& [end, port] : ports) given |= port.topics();
    return given;
}

std::optional<std::string> Survey::skipped_text(const Topology& topology, unsigned of_topics) const {
    std::map<std::pair<SkipReason, unsigned>, std::vector<std::string>> groups;
    for (const auto& [key, lacking] : skipped) {
        const Node& node = topology.nodes[key.second];
        if ((lacking & of_topics) != 0)
            groups[{key.first, lacking & of_topics}].push_back(node.host_name().value_or(node.name()));
    }
    if (groups.empty()) return std::nullopt;
    return "not read: " + join(groups, "; ", [&](const auto& group) {
               const auto& [key, names] = group;
               constexpr size_t kWidth = 40;
               return skip_text(key.first, key.second,
                                names.size() == 1 ? names.front()
                                                  : cat(plural(names.size(), "node"), " (",
                                                        host_list_text(names, kWidth), ')'));
           });
}

std::string skip_text(SkipReason reason, unsigned topics, std::string_view of_whom) {
    constexpr std::array kReasons{"only Mellanox and NVIDIA devices can be asked",
                                  "the vendor's queries get no answer, and may need a key",
                                  "the firmware does not offer that", "the file does not have that"};
    return cat("the ", topics_text(topics), " of ", of_whom, ", since ",
               kReasons.at(static_cast<size_t>(reason)));
}

std::string model_of(const Node& node, const Hardware* hardware) {
    const uint16_t device =
        hardware != nullptr && hardware->general.device != 0 ? hardware->general.device : node.info.device;
    if (hardware != nullptr || node.info.vendor == mad::kMellanox) return mad::model_name(device);
    return cat("device 0x", hex(device, 4), " of vendor 0x", hex(node.info.vendor, 6));
}

}  // namespace rdmastat::fabric
