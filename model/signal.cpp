#include "model/signal.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat {
namespace {

constexpr double kDarkness = -40;

constexpr char kModuleKinds[][15] = {"unknown",   "copper",      "active",         "optical",
                                     "unplugged", "co-packaged", "optical engine", "external laser"};

void keep_within(std::optional<double>& value, Module::Range possible) {
    if (value && (*value < possible.low || *value > possible.high)) value.reset();
}

void keep_within(std::optional<Module::Range>& limits, Module::Range possible) {
    if (limits && (limits->low >= limits->high || limits->low < possible.low || limits->high > possible.high))
        limits.reset();
}

// With no error in N bits, the rate is below 3/N with a confidence of 95%.
std::optional<Ber> ber_of(std::optional<uint64_t> errors, std::optional<double> bits) {
    if (!errors || bits.value_or(0) <= 0 || static_cast<double>(*errors) > *bits) return std::nullopt;
    return Ber{static_cast<double>(*errors) / *bits, 3 / *bits};
}

}  // namespace

void Module::drop_nonsense() {
    constexpr Range kCelsius{-60, 127.5};
    constexpr Range kVolts{0.5, 6};
    constexpr Range kDbm{kDarkness, 16};
    constexpr Range kMilliamperes{0, 520};
    keep_within(temperature, kCelsius);
    keep_within(temperature_limits, kCelsius);
    keep_within(voltage, kVolts);
    keep_within(voltage_limits, kVolts);
    keep_within(rx_limits, kDbm);
    keep_within(tx_limits, kDbm);
    for (Lane& lane : lanes) {
        keep_within(lane.rx_dbm, kDbm);
        keep_within(lane.tx_dbm, kDbm);
        keep_within(lane.bias_ma, kMilliamperes);
    }
}

std::string_view name_of(Module::Kind kind) { return kModuleKinds[static_cast<size_t>(kind)]; }

double dbm_of_microwatts(double microwatts) {
    // Not std::log10, for which every command would have to load libm.
    constexpr double kHundredthOfADecibel = 1.0023052380778996;
    constexpr std::pair<double, int> kSteps[] = {
        {10, 1000}, {1.2589254117941673, 100}, {kHundredthOfADecibel, 1}};
    constexpr double kRounding = 1.0011519555381689;  // Half of the last step.
    double ratio = microwatts * 10 * kRounding;
    int hundredths = 0;
    for (const auto& [factor, step] : kSteps) {
        for (; ratio >= factor; ratio /= factor) hundredths += step;
    }
    return (hundredths + kDarkness * 100) / 100;
}

std::optional<double> cmis_length_m(uint8_t code) {
    constexpr std::array kDecimetres{1, 10, 100, 1000};
    const int decimetres = (code & 0x3f) * kDecimetres.at(code >> 6);
    return decimetres > 0 ? std::optional(decimetres / 10.0) : std::nullopt;
}

std::optional<std::string> padded_text(std::string_view field) {
    const std::string_view text = trim(field, {" \0", 2});
    const bool is_text = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
    return is_text && !text.empty() ? std::optional<std::string>(text) : std::nullopt;
}

std::string_view name_of(Stage stage) {
    constexpr std::array kNames{"raw", "effective", "symbol"};
    return kNames.at(static_cast<size_t>(stage));
}

// The counts give more digits than the firmware's figure. But that of bits wraps within a year at 800 Gb/s,
// and then the two part.
std::optional<Ber> BitCounts::ber(Stage stage) const {
    const std::optional<Ber> counted = ber_of(errors[stage], bits);
    const std::optional<double> given = reported[stage];
    if (!given || (counted && (*given == 0 || (counted->value < 2 * *given && *given < 2 * counted->value))))
        return counted;
    return Ber{*given, counted ? counted->vouched : std::nullopt};
}

bool BitCounts::has_ber() const {
    return std::ranges::any_of(kStages, [&](Stage stage) { return ber(stage).has_value(); });
}

std::optional<double> BitCounts::vouched() const {
    for (const Stage stage : kStages) {
        if (const std::optional<Ber> counted = ber_of(errors[stage], bits)) return counted->vouched;
    }
    return std::nullopt;
}

std::optional<Ber> BitCounts::lane_ber(size_t lane) const {
    return ber_of(lane_errors.at(lane), bits.value_or(0) / static_cast<double>(lane_errors.size()));
}

BitCounts counts_between(const BitCounts& before, const BitCounts& after, double seconds,
                         std::optional<double> gbps) {
    bool was_cleared = before.seconds && after.seconds && *after.seconds < *before.seconds;
    const auto rise = [&](std::optional<uint64_t> then,
                          std::optional<uint64_t> now) -> std::optional<uint64_t> {
        if (!then || !now) return std::nullopt;
        was_cleared = was_cleared || *now < *then;
        return *now - *then;
    };
    BitCounts counts;
    counts.is_interval = true;
    counts.seconds = seconds;
    for (const Stage stage : kStages) counts.errors[stage] = rise(before.errors[stage], after.errors[stage]);
    if (before.lane_errors.size() == after.lane_errors.size()) {
        for (size_t lane = 0; lane < after.lane_errors.size(); ++lane)
            counts.lane_errors.push_back(*rise(before.lane_errors[lane], after.lane_errors[lane]));
    }
    // A clear long ago shows in a time that has grown too little, while every count may have passed its old
    // value.
    constexpr double kSlack = 60;
    if (before.seconds && after.seconds && *after.seconds + kSlack < *before.seconds + seconds * 0.99)
        was_cleared = true;
    // On a clean link only the bits may show it. A fall is a wrap if the link can carry what that takes.
    constexpr double kMostBitsPerSecond = 1e13;
    if (before.counted_bits && after.counted_bits && *after.counted_bits < *before.counted_bits) {
        const auto through_wrap = static_cast<double>(*after.counted_bits - *before.counted_bits);
        if (through_wrap > seconds * (gbps ? *gbps * 2e9 : kMostBitsPerSecond)) was_cleared = true;
    }
    // Firmware may give one reading twice, and two that are the same would hide its errors.
    if (was_cleared || (after.counted_bits && after.counted_bits == before.counted_bits)) return after;

    // These are in a group of their own, which is cleared by itself.
    counts.retransmissions = rise(before.retransmissions, after.retransmissions);
    if (was_cleared) counts.retransmissions = after.retransmissions;
    if (before.counted_bits && after.counted_bits) {
        counts.counted_bits = *after.counted_bits - *before.counted_bits;  // Right through a wrap too.
        counts.bits = static_cast<double>(*counts.counted_bits);
    } else if (gbps) {
        counts.bits = *gbps * 1e9 * seconds;
    }
    return counts;
}

}  // namespace rdmastat
