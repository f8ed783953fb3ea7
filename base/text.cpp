#include "base/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace rdmastat {
namespace {

constexpr size_t kLongestDouble = 400;

// Not tolower(): keywords and counter names must not depend on the locale.
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

// Real numbers go through the C library, since <charconv> would make every command load libm for them.
std::optional<double> to_real(std::string_view text) {
    const std::string digits(text);
    if (digits.find_first_of("0123456789.") != 0 ||
        digits.find_first_not_of("0123456789.eE+-") != std::string::npos)
        return std::nullopt;
    char* stop = nullptr;
    errno = 0;
    const double number = std::strtod(digits.c_str(), &stop);
    if (errno != 0 || *stop != '\0') return std::nullopt;
    return number;
}

std::string fixed(double number, int decimals) {
    char digits[kLongestDouble];
    std::snprintf(digits, sizeof digits, "%.*f", decimals, number);
    return digits;
}

std::string hex(uint64_t number, size_t digits) {
    char text[16];
    const std::string_view plain(text, std::to_chars(text, std::end(text), number, 16).ptr);
    return cat(std::string(digits - std::min(digits, plain.size()), '0'), plain);
}

std::string compact(double number) {
    char digits[kLongestDouble];
    std::snprintf(digits, sizeof digits, "%.15g", number);
    return digits;
}

bool is_naturally_before(const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
}

void sort_unique(std::vector<std::string>& words) {
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
}

std::string_view trim(std::string_view text, std::string_view unwanted) {
    const size_t first = text.find_first_not_of(unwanted);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(unwanted) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (;;) {
        const size_t end = text.find(separator);
        pieces.push_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

std::string upper_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower, lower);
}

bool abbreviates(std::string_view typed, std::string_view word) {
    return !typed.empty() && equal_ignoring_case(typed, word.substr(0, typed.size()));
}

bool matches_glob(const std::string& glob, const std::string& text) {
    return glob == text || fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

std::string quote(std::string_view word) {
    constexpr size_t kLongest = 80;
    return cat('\'', word.substr(0, kLongest), word.size() > kLongest ? "...'" : "'");
}

std::string shell_word(std::string_view word) {
    const auto is_safe = [](char c) {
        return (lower(c) >= 'a' && lower(c) <= 'z') ||
               std::string_view("0123456789_-+./,").find(c) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_safe)) return std::string(word);
    std::string quoted = "'";
    for (const char c : word) append(quoted, c == '\'' ? "'\\'" : "", c);
    return quoted + '\'';
}

std::string plural(size_t count, std::string_view noun) {
    return cat(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace rdmastat
