#include "output/numbers.h"

#include <cmath>
#include <ctime>

#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat::output {
namespace {

// Three significant digits, and the SI prefix that goes with them.
std::pair<std::string, std::string_view> in_three_digits(double number) {
    constexpr std::string_view kPrefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t prefix = 0;
    for (; number >= 999.5 && prefix + 1 < std::size(kPrefixes); ++prefix) number /= 1000;
    const bool is_whole = prefix == 0 && number == std::floor(number);
    return {decimal_text(number, is_whole || number >= 99.95 ? 0
                                 : number >= 9.995           ? 1
                                                             : 2),
            kPrefixes[prefix]};
}

}  // namespace

std::string scaled(double number) {
    const auto [digits, prefix] = in_three_digits(number);
    return cat(digits, prefix);
}

std::string per_second(double rate) { return scaled(rate) + "/s"; }

std::string bytes_text(double bytes) {
    const auto [digits, prefix] = in_three_digits(bytes);
    return cat(digits, ' ', prefix, 'B');
}

std::string decimal_text(std::optional<double> number, int decimals) {
    if (!number) return std::string(kAbsent);
    // Not std::pow, for which every command would have to load libm.
    double least = 1;
    for (int i = 0; i < decimals; ++i) least /= 10;
    return *number > 0 && *number <= least / 2 ? '<' + fixed(least, decimals) : fixed(*number, decimals);
}

std::string amount_text(const std::optional<Amount>& amount) {
    if (!amount) return std::string(kAbsent);
    if (amount->is_exact()) return cat(amount->delta);
    return amount->delta > 0 ? cat(amount->delta, '+') : cat(name_of(amount->movement));
}

std::string rate_text(const Difference& difference, const std::optional<Amount>& amount,
                      std::string (*format)(double)) {
    if (amount && !amount->is_exact()) return cat(name_of(amount->movement));
    const std::optional<double> rate = amount ? difference.rate_of(*amount) : std::nullopt;
    return rate ? format(*rate) : std::string(kAbsent);
}

std::string_view short_name_of(Movement movement) {
    return movement == Movement::kSaturated ? "sat" : movement == Movement::kReset ? "reset" : "?";
}

std::string short_amount_text(const std::optional<Amount>& amount, uint64_t longest_whole) {
    if (!amount) return std::string(kAbsent);
    if (amount->delta == 0 && !amount->is_exact()) return cat(short_name_of(amount->movement));
    return cat(
        amount->delta > longest_whole ? scaled(static_cast<double>(amount->delta)) : cat(amount->delta),
        amount->is_exact() ? "" : "+");
}

std::string gbps_text(double bytes_per_second) { return decimal_text(in_gbps(bytes_per_second), 3); }

LocalTime local_time(double time) {
    const auto seconds = static_cast<time_t>(time);
    tm parts{};
    localtime_r(&seconds, &parts);
    char day[32];
    char clock[16];
    return {{day, strftime(day, sizeof day, "%F", &parts)},
            {clock, strftime(clock, sizeof clock, "%T", &parts)},
            parts.tm_zone != nullptr ? parts.tm_zone : ""};
}

std::string clock_text(double time, bool with_fraction) {
    return local_time(time).clock + (with_fraction ? fixed(time - std::floor(time), 3).substr(1) : "");
}

}  // namespace rdmastat::output
