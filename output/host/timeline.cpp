#include "output/host/timeline.h"

#include <algorithm>

#include "base/text.h"
#include "output/numbers.h"

namespace rdmastat::output {

std::string date_text(double time) {
    const LocalTime local = local_time(time);
    return cat(local.day, ' ', local.clock, ' ', local.zone);
}

std::string Timeline::whole() const {
    constexpr double kShort = 600;
    const size_t digits = period_.seconds() < kShort ? std::string::npos : std::size("02:10") - 1;
    const LocalTime from = local_time(period_.from);
    const LocalTime to = local_time(period_.to);
    return cat(from.day, ' ', from.clock.substr(0, digits), from.zone != to.zone ? ' ' + from.zone : "",
               " to ", from.day != to.day ? to.day + ' ' : "", to.clock.substr(0, digits), ' ', to.zone);
}

std::string Timeline::time(double time) const {
    constexpr double kHalfADay = 43200;
    const Period all = period_.with({time, time});
    const LocalTime local = local_time(time);
    return cat(all.seconds() > kHalfADay ? local.day + ' ' : "", local.clock,
               local_time(all.from).zone != local_time(all.to).zone ? ' ' + local.zone : "");
}

std::string Timeline::when(const history::Event& event) const {
    if (!event.when) return "";
    const std::string from = time(event.when->from);
    const std::string to = time(event.when->to);
    if (event.goes_on) return event.was_there ? "throughout" : "since " + from;
    if (event.was_there) return "until " + to;
    return from == to ? "at " + from : cat(from, " to ", to);
}

std::string Timeline::sentence(const history::Event& event) const {
    const std::string times = when(event);
    return cat(event.finding.message, times.empty() ? "" : ", ", times);
}

}  // namespace rdmastat::output
