#pragma once

#include <string>

#include "health/history/summary.h"

namespace rdmastat::output {

// Local time, as "2026-12-25 02:10:00 CET".
std::string date_text(double time);

// Times within a period, with the day and the zone where those are in doubt.
class Timeline {
public:
    explicit Timeline(Period period) : period_(period) {}

    // "2026-01-15 02:00 to 02:40 CET".
    std::string whole() const;

    std::string time(double time) const;

    // "at 02:15:00", "since 02:15:00", "02:15:00 to 02:20:00", "throughout". Empty if it has no time.
    std::string when(const history::Event& event) const;

    // Its message, and then when.
    std::string sentence(const history::Event& event) const;

private:
    Period period_;
};

}  // namespace rdmastat::output
