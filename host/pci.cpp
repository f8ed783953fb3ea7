#include "host/pci.h"

#include <algorithm>

#include "base/text.h"
#include "host/sysfs.h"

namespace rdmastat::host {
namespace {

// `prefix` ends in "current" or "max". A function without a link has the speed "Unknown", and the width 0 or
// 255.
std::optional<PcieLink::Mode> mode_at(const Folder& function, const std::string& prefix) {
    constexpr uint32_t kWidest = 32;
    const uint32_t width = function.number(prefix + "_link_width").value_or(0);
    if (width == 0 || width > kWidest) return std::nullopt;
    const std::string text = function.text(prefix + "_link_speed").value_or("");
    const std::optional<double> speed = to_real(split(text, ' ').front());
    return speed ? std::optional<PcieLink::Mode>({*speed, width}) : std::nullopt;
}

}  // namespace

std::vector<PcieLink> read_pcie_links(const Folder& function) {
    constexpr size_t kDeepest = 8;
    std::vector<PcieLink> links;
    // A link joins a function and the port above it. Above that port is its switch, whose link is the next.
    for (std::string lower; links.size() < kDeepest; lower += "../../") {
        const auto now = mode_at(function, lower + "current");
        const auto card = now ? mode_at(function, lower + "max") : std::nullopt;
        if (!now || !card) break;
        PcieLink& link = links.emplace_back(PcieLink{*now, *card});
        if (!now->falls_short_of(*card)) continue;
        const auto slot = mode_at(function, lower + "../max");
        link.knows_slot = slot.has_value();
        if (slot) link.best = {std::min(card->speed, slot->speed), std::min(card->width, slot->width)};
        if (!lower.empty())
            link.bridge = value_in_lines(function.read(lower + "uevent").value_or(""), "PCI_SLOT_NAME=")
                              .value_or("on the way");
    }
    return links;
}

void read_temperature(const Folder& function, PortFacts& info) {
    const Folder monitors(function, "hwmon");
    for (const std::string& monitor : monitors.names()) {
        // Firmware gives 0 for what it lacks, and mlx5 turns a value below 0 into thousands.
        const auto celsius = [&](const char* file) {
            constexpr uint32_t kHottest = 200'000;
            const uint32_t value = monitors.number(cat(monitor, "/temp1_", file)).value_or(0);
            return value > 0 && value < kHottest ? std::optional(value / 1000.0) : std::nullopt;
        };
        info.temperature = celsius("input");
        if (!info.temperature) continue;
        // Where a driver has both, this is the one at which it warns.
        info.temperature_limit = celsius("max");
        if (!info.temperature_limit) info.temperature_limit = celsius("crit");
        return;
    }
}

Counters read_aer_counters(const Folder& function, const Scope& scope) {
    struct File {
        const char* counter;
        const char* name;
        std::string_view total;
    };
    constexpr File kFiles[] = {{"pcie_correctable_errors", "aer_dev_correctable", "TOTAL_ERR_COR "},
                               {"pcie_nonfatal_errors", "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL "},
                               {"pcie_fatal_errors", "aer_dev_fatal", "TOTAL_ERR_FATAL "}};
    Counters counters;
    for (const File& file : kFiles) {
        if (!scope.accepts(file.counter, Source::kPci)) continue;
        const std::optional<std::string> total =
            value_in_lines(function.read(file.name).value_or(""), file.total);
        if (const auto value = to_number<uint64_t>(total.value_or("")))
            counters.push_back({file.counter, *value});
    }
    return counters;
}

}  // namespace rdmastat::host
