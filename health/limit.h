#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/counter_globs.h"
#include "health/finding.h"

namespace rdmastat {

// NAME=N, for a counter in any spelling, a glob, or for `all` error counters.
class Limit {
public:
    Limit(std::string_view name, Quantity amount, std::optional<double> per_seconds = std::nullopt);

    const CounterGlob& counter() const { return counter_; }
    const std::string& typed() const { return counter_.typed(); }
    std::string identity() const { return counter_.identity(); }
    bool is_for_all() const;
    bool names(const CounterKey& key) const { return counter_.matches(key.name); }

    // What it allows in so many seconds.
    Quantity over(double seconds) const;
    std::optional<double> per_seconds() const { return per_seconds_; }
    bool allows_the_same_as(const Limit& other) const {
        return amount_ == other.amount_ && per_seconds_ == other.per_seconds_ && severity_ == other.severity_;
    }

    // Of going above it, if the user has chosen one.
    std::optional<Severity> severity() const { return severity_; }
    Limit with_severity(std::optional<Severity> severity) &&;

private:
    CounterGlob counter_;
    Quantity amount_;
    std::optional<double> per_seconds_;
    std::optional<Severity> severity_;
};

using Limits = std::vector<Limit>;

bool exceeds(uint64_t value, const Quantity& limit);

// Any amount may end in :warning or :critical.
Limit parse_threshold(std::string_view name, std::string_view text);

// "NAME=N,...", where `all` may stand without a number.
Limits parse_thresholds(std::string_view text);

// "NAME=N[/s|/min|/h],...".
Limits parse_increases(std::string_view text);

// The last that names the counter, or else the last `all` if it counts errors.
const Limit* limit_for(const Limits& limits, const CounterKey& key);

// The same, but what is said of link_downed holds for the counters that repeat it, and so on.
const Limit* limit_on_rise_of(const Limits& limits, const CounterKey& key);

// The preferred counters that tell of the same faults.
std::vector<CounterKey> originals_of(const CounterKey& key);

}  // namespace rdmastat
