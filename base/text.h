#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rdmastat {

namespace detail {
inline void append(std::string& text, std::string_view part) { text += part; }
inline void append(std::string& text, char part) { text += part; }
template <std::integral Number>
void append(std::string& text, Number part) {
    char digits[24];
    text.append(digits, std::to_chars(digits, std::end(digits), part).ptr);
}
}  // namespace detail

// Appends strings, characters and integers.
template <class... Parts>
void append(std::string& text, const Parts&... parts) {
    (detail::append(text, parts), ...);
}

template <class... Parts>
std::string cat(const Parts&... parts) {
    std::string text;
    append(text, parts...);
    return text;
}

template <class Range, class Projection = std::identity>
std::string join(const Range& items, std::string_view separator, Projection projection = {}) {
    std::string text;
    std::string_view between;
    for (const auto& item : items) {
        append(text, between, std::invoke(projection, item));
        between = separator;
    }
    return text;
}

// The whole of `text` as a number: no sign, no space, nothing after it, no overflow.
template <std::unsigned_integral Number>
std::optional<Number> to_number(std::string_view text, int base = 10) {
    Number number{};
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number, base);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return number;
}

template <std::unsigned_integral Number>
std::optional<Number> to_decimal_or_hex(std::string_view text) {
    return text.starts_with("0x") || text.starts_with("0X") ? to_number<Number>(text.substr(2), 16)
                                                            : to_number<Number>(text);
}

// The whole of `text` as a finite number that is not negative.
std::optional<double> to_real(std::string_view text);

// With so many decimals, or with up to 15 digits and no zeros at the end.
std::string fixed(double number, int decimals);
std::string compact(double number);

// "24,000".
std::string with_commas(uint64_t count);

// "60%", "2.5%", "0.0031%": two digits that count, however small the share is.
std::string percent_text(double share);

// "2.5e-09".
std::string scientific(double number);

// In lower case, with zeros in front up to so many digits.
std::string hex(uint64_t number, size_t digits);

inline constexpr std::string_view kHoldsNulBytes =
    "the file holds NUL bytes, as UTF-16 and binary files do; save it as UTF-8";

// mlx5_2 comes before mlx5_10.
bool is_naturally_before(const std::string& a, const std::string& b);

void sort_unique(std::vector<std::string>& words);

std::string_view trim(std::string_view text, std::string_view unwanted = " \t\r\n");

// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

// Text that was copied from a web page or a spreadsheet has them in place of spaces.
void replace_no_break_spaces(std::string& text);

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

// The one from `first` to `last` whose name_of() is `text`, in any letter case.
template <class Enum>
std::optional<Enum> value_named(std::string_view text, Enum first, Enum last) {
    for (auto value = static_cast<unsigned>(first); value <= static_cast<unsigned>(last); ++value) {
        if (equal_ignoring_case(name_of(static_cast<Enum>(value)), text)) return static_cast<Enum>(value);
    }
    return std::nullopt;
}

// Whether `typed` is `word` or a beginning of it, in any letter case.
bool abbreviates(std::string_view typed, std::string_view word);

bool matches_glob(const std::string& glob, const std::string& text);

// Somebody's word inside a message: in quotes, and shortened if it is very long.
std::string quote(std::string_view word);

// One word of a command that the user may paste into a shell.
std::string shell_word(std::string_view word);

// The candidate that `typed` is a slip of the fingers away from, in any letter case.
std::optional<std::string_view> nearest(std::string_view typed,
                                        const std::vector<std::string_view>& candidates);

// Lines of at most `width` bytes, broken at spaces.
std::vector<std::string> wrap(std::string_view text, size_t width);

// Empty if it is not set.
std::string_view environment_variable(const char* name);

// "a, b, c and 5 more". It never says "and 1 more".
std::string some_of(const std::vector<std::string>& names, size_t most_shown = 3);

// "1.5 s", "12 min", "3.0 h", "41 days".
std::string duration_text(double seconds);

// "1 port", "2 ports".
std::string plural(size_t count, std::string_view noun);

}  // namespace rdmastat
