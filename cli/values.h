#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"

// Values on a command line. Each parse_ function throws an Error that says what is legal.
namespace rdmastat::cli {

std::string parse_text(std::string_view text);
std::string parse_file_name(std::string_view text);

// The first of "a|b|c" that `text` abbreviates.
std::string_view parse_choice(std::string_view text, std::string_view choices);

uint32_t parse_number_in(std::string_view text, uint32_t least, uint32_t most);

template <uint32_t kLeast, uint32_t kMost = UINT32_MAX>
uint32_t parse_number(std::string_view text) {
    return parse_number_in(text, kLeast, kMost);
}

struct Suffixes {
    std::string_view spellings;  // "s|sec". The empty one is for a bare number.
    double factor;
};

// A number that is not negative, times the factor of the suffix that follows it in any letter case.
std::optional<double> to_quantity(std::string_view text, std::initializer_list<Suffixes> units);

// "2", "0.5", "500ms", "2m" or "1h".
std::optional<double> to_seconds(std::string_view text);

// From 0.01 s to a day.
Nanoseconds parse_interval(std::string_view text);

bool starts_like_a_number(std::string_view text);

}  // namespace rdmastat::cli
