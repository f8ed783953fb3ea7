#include "files/ibdiagnet/db_csv_codes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ctime>

#include "base/error.h"
#include "base/text.h"
#include "mad/performance.h"

namespace rdmastat::files {
namespace {

// By mad::Speed.
constexpr std::array<uint32_t, 9> kSpeedMasks{1, 2, 4, 0x10000, 0x100, 0x200, 0x400, 0x800, 0x1000000};

constexpr std::string_view kTimestampLabel = "# Running timestamp";
constexpr int64_t kLatestTimestamp = 4'000'000'000;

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

std::string speed_word(std::optional<mad::Speed> speed) {
    if (!speed) return "N/A";
    return speed == mad::Speed::kFdr10 ? "FDR10" : compact(*mad::LinkMode{1, speed}.gbps());
}

mad::LinkMode mode_of_words(std::string_view width, std::string_view speed) {
    mad::LinkMode mode{mad::LinkMode::parse(width).lanes, std::nullopt};
    for (size_t i = 0; i < kSpeedMasks.size(); ++i) {
        if (equal_ignoring_case(speed, speed_word(static_cast<mad::Speed>(i))))
            mode.speed = static_cast<mad::Speed>(i);
    }
    return mode;
}

std::string_view state_word(mad::PortState state) {
    return std::array{"DWN", "INI", "ARM", "ACT"}.at(static_cast<size_t>(state) - 1);
}

mad::PortState state_of_word(std::string_view word) {
    using enum mad::PortState;
    for (const mad::PortState state : {kDown, kInit, kArmed, kActive}) {
        if (equal_ignoring_case(word, state_word(state)) || equal_ignoring_case(word, name_of(state)))
            return state;
    }
    throw Error(quote(word) + " is no state of a port");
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

std::optional<double> measure_in(std::string_view text, std::string_view unit) {
    std::string digits = lower_case(trim(text));
    if (digits.ends_with(lower_case(unit))) digits.resize(digits.size() - unit.size());
    std::ranges::replace(digits, ',', '.');
    const bool is_negative = digits.starts_with('-');
    const std::optional<double> value = to_real(trim(std::string_view(digits).substr(is_negative ? 1 : 0)));
    return value && is_negative ? -*value : value;
}

std::optional<std::string> time_text(double time) {
    const auto seconds = static_cast<time_t>(time);
    tm parts{};
    char text[64];
    if (seconds <= 0 || seconds >= kLatestTimestamp || gmtime_r(&seconds, &parts) == nullptr)
        return std::nullopt;
    return cat(std::string_view(text, strftime(text, sizeof text, "%F %T", &parts)), " UTC +0000");
}

std::optional<int64_t> time_in(std::string_view text) {
    const std::string stamp(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
    tm parts{};
    const char* zone = strptime(stamp.c_str(), "%F %T", &parts);
    if (zone == nullptr) return std::nullopt;
    const size_t sign = std::string_view(zone).find_last_of("+-");
    tm offset{};
    if (sign == std::string_view::npos || strptime(zone + sign, "%z", &offset) == nullptr)
        return std::nullopt;
    const int64_t time = timegm(&parts) - offset.tm_gmtoff;
    return time > 0 && time < kLatestTimestamp ? std::optional(time) : std::nullopt;
}

std::string timestamp_comment(double time) {
    const std::optional<std::string> text = time_text(time);
    return text ? cat(kTimestampLabel, " : ", *text, '\n') : "";
}

std::optional<int64_t> timestamp_in(std::string_view text) {
    constexpr size_t kLongestHead = 1 << 16;
    text = text.substr(0, kLongestHead);
    text.remove_prefix(std::min(text.find(kTimestampLabel), text.size()));
    return time_in(text.substr(0, text.find_first_of("\r\n")));
}

fabric::Sweep sweep_of_time(std::optional<int64_t> time) {
    fabric::Sweep sweep;
    sweep.uptime = std::chrono::seconds(time.value_or(0));
    sweep.origin.time = in_seconds(sweep.uptime);
    return sweep;
}

}  // namespace rdmastat::files
