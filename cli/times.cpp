#include "cli/times.h"

#include <algorithm>
#include <ctime>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "cli/values.h"

namespace rdmastat::cli {
namespace {

// Sets the fields that the format has, if it takes the whole text.
bool read_fields(std::string_view text, std::string_view format, tm& fields) {
    const std::string whole(text);
    tm tried = fields;
    const char* end = strptime(whole.c_str(), std::string(format).c_str(), &tried);
    if (end == nullptr || *end != '\0') return false;
    fields = tried;
    return true;
}

// Seconds east of Greenwich. Without them a time is local.
using Zone = std::optional<long>;

// When summer time ends an hour comes twice, and a period is to have both.
enum class Twice { kFirst, kSecond };

struct Viewpoint {
    double now;
    Zone zone;  // Of a text that names none.
    Twice twice;
};

tm fields_at(double time, Zone zone) {
    const time_t seconds = static_cast<time_t>(time) + zone.value_or(0);
    tm fields{};
    zone ? gmtime_r(&seconds, &fields) : localtime_r(&seconds, &fields);
    return fields;
}

// It also brings the fields into their ranges.
double seconds_of(tm& fields, Zone zone, Twice twice) {
    if (zone) return static_cast<double>(timegm(&fields) - *zone);
    std::vector<time_t> times;
    for (const int is_summer : {0, 1}) {
        tm tried = fields;
        tried.tm_isdst = is_summer;
        if (const time_t time = mktime(&tried); tried.tm_isdst == is_summer) times.push_back(time);
    }
    fields.tm_isdst = -1;
    const time_t only = mktime(&fields);
    return static_cast<double>(times.size() < 2         ? only
                               : twice == Twice::kFirst ? std::ranges::min(times)
                                                        : std::ranges::max(times));
}

constexpr std::string_view kTimesOfDay[] = {"%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p", "%I %p"};

// That time of day, so many days after the viewpoint's. Days are not all equally long.
std::optional<double> on_day(std::string_view text, const Viewpoint& view, int days) {
    tm fields = fields_at(view.now, view.zone);
    fields.tm_min = fields.tm_sec = 0;
    if (std::ranges::none_of(kTimesOfDay,
                             [&](std::string_view format) { return read_fields(text, format, fields); }))
        return std::nullopt;
    fields.tm_mday += days;
    return seconds_of(fields, view.zone, view.twice);
}

// Takes Z, UTC, an offset such as +01:00, or a name of the local zone such as CEST out of the text.
Zone take_zone(std::string& text, double now) {
    constexpr double kHalfAYear = 183 * 86400;
    std::vector<std::pair<std::string, long>> names{{"utc", 0}, {"gmt", 0}};
    for (const double time : {now, now - kHalfAYear / 2, now - kHalfAYear, now + kHalfAYear / 2}) {
        const tm local = fields_at(time, std::nullopt);
        names.emplace_back(lower_case(local.tm_zone), local.tm_gmtoff);
    }
    for (const auto& [name, offset] : names) {
        if (const size_t at = (text + ' ').find(cat(' ', name, ' ')); at != std::string::npos) {
            text.erase(at, name.size() + 1);
            return offset;
        }
    }
    const size_t at = text.find_first_of("+-z", text.find(':'));
    tm fields{};
    if (at == std::string::npos || !read_fields(upper_case(text.substr(at)), "%z", fields))
        return std::nullopt;
    text = trim(text.substr(0, at));
    return fields.tm_gmtoff;
}

// Also as logs and `date` write it. Without a year it is the last such day.
std::optional<double> with_date(std::string text, const Viewpoint& view) {
    if (const size_t point = text.find('.', text.rfind(':')); point != std::string::npos)
        text.erase(point, text.find_first_not_of("0123456789", point + 1) - point);
    tm fields{};
    fields.tm_year = fields_at(view.now, view.zone).tm_year;
    const auto fits = [&](std::string_view day) {
        return read_fields(text, day, fields) || std::ranges::any_of(kTimesOfDay, [&](std::string_view time) {
                   return read_fields(text, cat(day, ' ', time), fields) ||
                          read_fields(text, cat(day, 't', time), fields);
               });
    };
    const bool has_year =
        fits("%Y-%m-%d") || fits("%Y/%m/%d") || read_fields(text, "%a %b %d %H:%M:%S %Y", fields);
    if (!has_year && !fits("%b %d") && !fits("%d %b")) return std::nullopt;
    const auto in_year = [&](int year) -> std::optional<double> {
        tm parts = fields;
        parts.tm_year = year;
        const double seconds = seconds_of(parts, view.zone, view.twice);
        return parts.tm_mday == fields.tm_mday && seconds >= 0 ? std::optional(seconds) : std::nullopt;
    };
    const std::optional<double> time = in_year(fields.tm_year);
    constexpr double kDay = 86400;
    return has_year || time.value_or(0) <= view.now + kDay ? time : in_year(fields.tm_year - 1);
}

// 2h, or 1h30m.
std::optional<double> age_in(std::string_view text) {
    const size_t unit = text.find_first_not_of("0123456789. ");
    const size_t next = text.find_first_of("0123456789", unit);
    const std::optional<double> first = to_seconds(trim(text.substr(0, next)));
    if (!first || next == std::string_view::npos) return first;
    // The last number of 1h30 is surely not seconds.
    const std::optional<double> rest = to_real(text.substr(next)) ? std::nullopt : age_in(text.substr(next));
    return rest ? std::optional(*first + *rest) : std::nullopt;
}

// A time as it was typed, and the zone that it named.
struct Typed {
    Typed(std::string_view typed, double now) : text(lower_case(trim(typed))), zone(take_zone(text, now)) {}

    bool is_time_of_day() const { return on_day(text, {0, 0, {}}, 0).has_value(); }

    std::string text;
    Zone zone;
};

std::optional<double> time_in(const std::string& text, const Viewpoint& view) {
    constexpr double kEarliestNumber = 1e9;
    constexpr double kLatestNumber = 1e10;
    const double now = view.now;
    if (text == "now") return now;
    if (text.starts_with('-') || text.ends_with(" ago")) {
        const std::optional<double> age =
            age_in(text.starts_with('-') ? text.substr(1) : text.substr(0, text.size() - 4));
        return age ? std::optional(std::max(now - *age, 0.0)) : std::nullopt;
    }
    for (const auto& [word, days] : {std::pair<std::string_view, int>{"today", 0}, {"yesterday", -1}}) {
        if (text.starts_with(word))
            return on_day(text == word ? "00:00" : trim(text.substr(word.size())), view, days);
    }
    if (const std::optional<double> number = to_real(trim(text, "@")))
        return number >= kEarliestNumber && number < kLatestNumber ? number : std::nullopt;
    if (const std::optional<double> today = on_day(text, {now, view.zone, Twice::kFirst}, 0))
        return on_day(text, view, today <= now ? 0 : -1);
    return with_date(text, view);
}

constexpr double kInALeapYear = 1735600000;

}  // namespace

std::string parse_time(std::string_view text) {
    const Typed typed(text, kInALeapYear);
    if (!time_in(typed.text, {kInALeapYear, typed.zone, {}}))
        throw Error(quote(text) +
                    " is not a time such as 02:10, -2h, 'yesterday 23:00' or '2026-12-25 02:10'");
    return std::string(text);
}

bool is_time_of_day(std::string_view text) { return Typed(text, kInALeapYear).is_time_of_day(); }

Times resolve_times(const std::optional<std::string>& from, const std::optional<std::string>& to,
                    double now) {
    const Typed start(from.value_or(""), now);
    const Typed end(to.value_or(""), now);
    Times times;
    Viewpoint of_end{now, end.zone ? end.zone : start.zone, Twice::kSecond};
    if (to) times.to = time_in(end.text, of_end);
    if (to && !times.to) throw Error(cat("there is no ", quote(*to), " this year"));
    if (!from) return times;
    const bool counts_from_end = start.is_time_of_day() && to && !end.is_time_of_day();
    times.from = time_in(
        start.text, {counts_from_end ? *times.to : now, start.zone ? start.zone : end.zone, Twice::kFirst});
    if (!times.from) throw Error(cat("there is no ", quote(*from), " this year"));
    if (end.is_time_of_day()) {
        of_end.now = *times.from;
        times.to = on_day(end.text, of_end, on_day(end.text, of_end, 0) > times.from ? 0 : 1);
    }
    if (times.to && times.to <= times.from) throw Error(cat("'from' ", *from, " is not before 'to' ", *to));
    return times;
}

}  // namespace rdmastat::cli
