#include "base/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <tuple>

namespace rdmastat {
namespace {

constexpr size_t kLongestDouble = 400;

// Not tolower(): keywords and counter names must not depend on the locale.
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Two letters that are swapped count as one slip.
size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::vector<size_t>> costs(a.size() + 1, std::vector<size_t>(b.size() + 1));
    for (size_t i = 0; i <= a.size(); ++i) {
        for (size_t j = 0; j <= b.size(); ++j) {
            size_t& cost = costs[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            cost = std::min({costs[i - 1][j] + 1, costs[i][j - 1] + 1,
                             costs[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = std::min(cost, costs[i - 2][j - 2] + 1);
        }
    }
    return costs.back().back();
}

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

std::string with_commas(uint64_t count) {
    std::string digits = cat(count);
    for (size_t end = digits.size(); end > 3;) digits.insert(end -= 3, ",");
    return digits;
}

std::string percent_text(double share) {
    constexpr int kMostDecimals = 9;
    int decimals = 0;
    for (double size = share * 100; size > 0 && size < 9.95 && decimals < kMostDecimals; size *= 10)
        ++decimals;
    return fixed(share * 100, decimals) + '%';
}

std::string scientific(double number) {
    char digits[kLongestDouble];
    std::snprintf(digits, sizeof digits, "%.1e", number);
    return digits;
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

void replace_no_break_spaces(std::string& text) {
    size_t kept = std::min(text.find("\xC2\xA0"), text.size());
    for (size_t at = kept; at < text.size(); ++at) {
        const bool is_one = std::string_view(text).substr(at).starts_with("\xC2\xA0");
        text[kept++] = is_one ? ' ' : text[at];
        if (is_one) ++at;
    }
    text.resize(kept);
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

std::optional<std::string_view> nearest(std::string_view typed,
                                        const std::vector<std::string_view>& candidates) {
    constexpr size_t kLongest = 100;
    if (typed.size() > kLongest) return std::nullopt;
    std::optional<std::string_view> found;
    size_t least = (typed.size() + 1) / 4 + 1;
    for (const std::string_view candidate : candidates) {
        const size_t distance = edit_distance(lower_case(typed), lower_case(candidate));
        if (distance < least) std::tie(least, found) = std::pair(distance, candidate);
    }
    return found;
}

std::vector<std::string> wrap(std::string_view text, size_t width) {
    std::vector<std::string> lines(1);
    for (const std::string_view word : split(text, ' ')) {
        if (!lines.back().empty() && lines.back().size() + 1 + word.size() > width) lines.emplace_back();
        append(lines.back(), lines.back().empty() ? "" : " ", word);
    }
    return lines;
}

std::string_view environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string some_of(const std::vector<std::string>& names, size_t most_shown) {
    if (names.size() <= most_shown + 1) return join(names, ", ");
    return cat(join(std::span(names).first(most_shown), ", "), " and ", names.size() - most_shown, " more");
}

std::string duration_text(double seconds) {
    constexpr double kMinute = 60;
    constexpr double kHour = 60 * kMinute;
    constexpr double kDay = 24 * kHour;
    if (seconds < 2 * kMinute) return fixed(seconds, 1) + " s";
    if (seconds < 2 * kHour) return fixed(seconds / kMinute, 0) + " min";
    return seconds < 2 * kDay ? fixed(seconds / kHour, 1) + " h" : fixed(seconds / kDay, 0) + " days";
}

std::string plural(size_t count, std::string_view noun) {
    return cat(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace rdmastat
