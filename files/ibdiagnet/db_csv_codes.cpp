#include "files/ibdiagnet/db_csv_codes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ctime>

#include "base/text.h"
#include "mad/performance.h"

namespace rdmastat::files {
namespace {

// By mad::Speed.
constexpr std::array<uint32_t, 9> kSpeedMasks{1, 2, 4, 0x10000, 0x100, 0x200, 0x400, 0x800, 0x1000000};

constexpr std::string_view kTimestampLabel = "# Running timestamp";

}  // namespace

uint16_t speeds_in_mask(uint32_t mask) {
    // PortInfo's code for "no extended speed is enabled", in its place in the mask.
    constexpr uint32_t kNoExtendedSpeeds = 30 << 8;
    if ((mask & 0xff00) == kNoExtendedSpeeds) mask &= ~kNoExtendedSpeeds;
    unsigned speeds = 0;
    for (size_t i = 0; i < kSpeedMasks.size(); ++i) speeds |= (mask & kSpeedMasks.at(i)) != 0 ? 1U << i : 0;
    return static_cast<uint16_t>(speeds);
}

uint32_t mask_of_speeds(unsigned speeds) {
    uint32_t mask = 0;
    for (size_t i = 0; i < kSpeedMasks.size(); ++i) mask |= (speeds >> i & 1) != 0 ? kSpeedMasks.at(i) : 0;
    return mask;
}

std::optional<mad::Speed> active_speed_in(uint32_t mask) {
    const unsigned speeds = speeds_in_mask(mask);
    if (speeds == 0 || mask_of_speeds(speeds) != mask) return std::nullopt;
    return static_cast<mad::Speed>(std::bit_width(speeds) - 1);
}

bool has_wider_twin(size_t field) {
    const std::span<const mad::CounterField> fields = mad::counter_fields();
    return field + 1 < fields.size() && fields[field + 1].key.name == fields[field].key.name;
}

std::string title_of_field(size_t field) {
    const mad::CounterField& counter = mad::counter_fields()[field];
    const CatalogueRow& row = *counter.key.row;
    std::string title(row.aliases.empty() ? row.name : split(row.aliases, ' ').front());
    if (title.ends_with('#'))
        title.replace(title.size() - 1, 1, counter.key.name.substr(row.name.size() - 1));
    if (field > 0 && has_wider_twin(field - 1)) title += counter.group == mad::kTraffic ? "Extended" : "Ext";
    return title;
}

std::optional<size_t> field_titled(std::string_view title) {
    std::string stem = lower_case(title);
    std::erase_if(stem, [](char c) { return c == '[' || c == ']'; });
    const size_t suffix = stem.ends_with("extended") ? 8 : stem.ends_with("ext") ? 3 : 0;
    stem.resize(stem.size() - suffix);
    const std::span<const mad::CounterField> fields = mad::counter_fields();
    for (const CatalogueMatch& match : look_up(trim(stem, "_"))) {
        for (size_t field = 0; field < fields.size(); ++field) {
            if (fields[field].key.row == match.row && fields[field].key.name == match.name)
                return suffix > 0 && has_wider_twin(field) ? field + 1 : field;
        }
    }
    return std::nullopt;
}

std::string timestamp_comment(double time) {
    const auto seconds = static_cast<time_t>(time);
    tm parts{};
    char text[64];
    if (seconds <= 0 || gmtime_r(&seconds, &parts) == nullptr) return "";
    return cat(kTimestampLabel, " : ", std::string_view(text, strftime(text, sizeof text, "%F %T", &parts)),
               " UTC +0000\n");
}

// "2022-08-25 17:45:38 CEST +0200".
std::optional<int64_t> timestamp_in(std::string_view text) {
    constexpr size_t kLongestHead = 1 << 16;
    constexpr int64_t kLatest = 4'000'000'000;
    text = text.substr(0, kLongestHead);
    text.remove_prefix(std::min(text.find(kTimestampLabel), text.size()));
    text = text.substr(0, text.find_first_of("\r\n"));
    const std::string stamp(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
    tm parts{};
    const char* zone = strptime(stamp.c_str(), "%F %T", &parts);
    if (zone == nullptr) return std::nullopt;
    const size_t sign = std::string_view(zone).find_last_of("+-");
    tm offset{};
    if (sign == std::string_view::npos || strptime(zone + sign, "%z", &offset) == nullptr)
        return std::nullopt;
    const int64_t time = timegm(&parts) - offset.tm_gmtoff;
    return time > 0 && time < kLatest ? std::optional(time) : std::nullopt;
}

}  // namespace rdmastat::files
