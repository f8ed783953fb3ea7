#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "fabric/topology.h"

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

// The same from the first mark to the last, since a description may hold the mark itself.
inline std::string_view take_outermost(std::string_view& line, char mark) {
    const size_t first = line.find(mark);
    const size_t last = line.rfind(mark);
    if (first == last) throw Error("expected a description in quotes; is the file cut short?");
    const std::string_view inside = line.substr(first + 1, last - first - 1);
    line.remove_prefix(last + 1);
    return inside;
}

// Empty before a quote, a bracket or a comment.
inline std::string_view take_word(std::string_view& line) {
    line = trim(line);
    const std::string_view word = line.substr(0, line.find_first_of(" \t\"#["));
    line.remove_prefix(word.size());
    return word;
}

// The word after `key`, which is in lower case.
inline std::optional<std::string_view> find_word_after(std::string_view key, std::string_view text) {
    const size_t start = lower_case(text).find(key);
    if (start == std::string::npos) return std::nullopt;
    text.remove_prefix(start + key.size());
    return take_word(text);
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

// The code for "Polling", "POLL" or "LINK UP", or else 0.
inline uint8_t physical_state_named(std::string_view text) {
    std::string word(trim(text));
    std::erase(word, ' ');
    mad::PortInfo known{.physical_state = 1, .active = {}};
    while (known.physical_state_name() && !abbreviates(word, *known.physical_state_name()))
        ++known.physical_state;
    return known.physical_state_name() && !word.empty() ? known.physical_state : 0;
}

// For a cable that may stand once or twice.
inline void connect_once(fabric::Topology& topology, fabric::End a, fabric::End b) {
    const bool is_possible = a.port != 0 && b.port != 0 && a != b;
    if (!is_possible || topology.port(a).peer.value_or(b) != b || topology.port(b).peer.value_or(a) != a)
        throw Error(cat(topology.name_of(a), " leads to ", topology.name_of(b),
                        is_possible ? ", but another line says otherwise" : ", which cannot be"));
    topology.connect(a, b);
}

}  // namespace rdmastat::files
