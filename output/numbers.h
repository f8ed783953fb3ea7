#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "counters/difference.h"

// Numbers for people. Something that happened is never rounded to 0, and what is not known is never 0 either.
namespace rdmastat::output {

inline constexpr std::string_view kAbsent = "-";

inline std::string or_absent(const std::optional<std::string>& text) {
    return text.value_or(std::string(kAbsent));
}

// "0", "0.25", "950", "1.25M".
std::string scaled(double number);

std::string per_second(double rate);

// "1.25 GB".
std::string bytes_text(double bytes);

// With so many decimals: "12.500", or "<0.001".
std::string decimal_text(std::optional<double> number, int decimals);

// "17"; "17+" for at least that; "saturated", "reset" or "missing" where not even that is known.
std::string amount_text(const std::optional<Amount>& amount);

// A rate through `format`, or else the reason why there is none.
std::string rate_text(const Difference& difference, const std::optional<Amount>& amount,
                      std::string (*format)(double) = scaled);

// For narrow columns: "sat", "reset" or "?", and an amount that is scaled above `longest_whole`.
std::string_view short_name_of(Movement movement);
std::string short_amount_text(const std::optional<Amount>& amount, uint64_t longest_whole = 999);

std::string gbps_text(double bytes_per_second);

struct LocalTime {
    std::string day;    // "2026-12-25"
    std::string clock;  // "02:10:00"
    std::string zone;   // "CET"
};

LocalTime local_time(double time);

// Local time of day, from seconds since 1970.
std::string clock_text(double time, bool with_fraction = false);

}  // namespace rdmastat::output
