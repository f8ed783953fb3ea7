#pragma once

#include <optional>
#include <string>
#include <string_view>

// Points in time as people type them: 02:10, -2h, now, yesterday 02:10, 2026-12-25 02:10, Dec 25 02:10,
// or seconds since 1970.
namespace rdmastat::cli {

// Only checks it, since what it means depends on when it is said.
std::string parse_time(std::string_view text);

bool is_time_of_day(std::string_view text);

struct Times {
    std::optional<double> from;
    std::optional<double> to;
};

// In seconds since 1970. Without a date, `from` is the last such time before `to` or now, and `to` the first
// after `from`. A zone that only one of them names holds for both. Throws if they are in the wrong order.
Times resolve_times(const std::optional<std::string>& from, const std::optional<std::string>& to, double now);

}  // namespace rdmastat::cli
