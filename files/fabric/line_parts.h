#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "mad/subnet.h"

// What the readers of topology files take their lines apart with.
namespace rdmastat::files {

// Removes the first text between those two characters from `line`, with all before it, and returns it.
inline std::optional<std::string_view> take_between(std::string_view& line, char open, char close) {
    const size_t start = line.find(open);
    const size_t end = start == std::string_view::npos ? start : line.find(close, start + 1);
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view inside = line.substr(start + 1, end - start - 1);
    line.remove_prefix(end + 1);
    return inside;
}

// Empty before a quote, a bracket or a comment.
inline std::string_view take_word(std::string_view& line) {
    line = trim(line);
    const std::string_view word = line.substr(0, line.find_first_of(" \t\"#["));
    line.remove_prefix(word.size());
    return word;
}

// "17" for "17.0", as a spreadsheet may save a number.
inline std::string_view without_zero_fraction(std::string_view number) {
    const size_t mark = number.find_last_not_of('0');
    return mark != std::string_view::npos && (number[mark] == '.' || number[mark] == ',')
               ? number.substr(0, mark)
               : number;
}

// "mlx5_3" or "HCA-2", as an adapter's description ends.
inline bool is_adapter_name(std::string_view text) {
    return std::ranges::any_of(std::array{"mlx", "hca", "hfi", "qib", "ibp"},
                               [&](const char* start) { return abbreviates(start, text); });
}

inline uint8_t port_number(std::optional<std::string_view> text, std::string_view what) {
    const uint8_t port = to_number<uint8_t>(trim(text.value_or(""))).value_or(0);
    if (port == 0 || port > mad::kHighestPort)
        throw Error(cat("expected ", what, " from 1 to 254", text ? ", not " + quote(*text) : ""));
    return port;
}

template <std::unsigned_integral Number>
Number required_number(std::string_view text, std::string_view what) {
    const std::optional<Number> number = to_decimal_or_hex<Number>(text);
    if (!number) throw Error(cat(quote(text), " is not ", what));
    return *number;
}

}  // namespace rdmastat::files
