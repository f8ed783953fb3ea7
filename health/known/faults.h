#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "health/finding.h"

// What a line of known faults says, and what it takes for one of them to have grown worse.
namespace rdmastat::known {

// One fault has several findings' names as the days pass: a link is first lost, and then merely down.
inline constexpr std::string_view kDown = "down";
inline constexpr std::string_view kSlow = "slow";

// The place of what has none, such as a count of nodes.
inline constexpr std::string_view kWhole = "*";

// As in symbol_error=120/h:warning.
struct Fault {
    std::string name;  // Of a finding or a counter, or kDown or kSlow.
    std::optional<double> level = std::nullopt;
    bool is_rate = false;                             // The level is for an hour.
    std::optional<Severity> severity = std::nullopt;  // The worst that it is known to be.

    std::string text() const;
};

struct Line {
    std::string position;  // "FILE:LINE".
    std::string place;
    std::vector<Fault> faults = {};  // None stands for any.
    std::string until = {};          // As it was written.
    std::optional<double> end = std::nullopt;
    std::string remark = {};
};

using Lines = std::vector<Line>;

// What the level of a fault is.
enum class Measure : uint8_t {
    kNone,
    kCount,  // Of such findings, or of what is lacking.
    kTotal,  // The value of a counter.
    kRate,
    kGbps,
    kBer,
    kExcess,  // The dB or degrees beyond a limit.
};

// A fault as it is now.
struct Observed {
    std::string name;
    Measure measure;
    Severity severity;
    double amount = 0;  // For a rate, the rise in so many seconds.
    double seconds = 0;

    // `is_up` is about its place.
    static Observed of(const Finding& finding, std::optional<bool> is_up);

    // Another finding of the same fault.
    void add(const Observed& other);

    Fault as_fault() const;
    bool is_worse_than(const Fault& known) const;
};

// Whether a sample of so many seconds without an error shows that this rate has ended.
bool would_show(const Fault& rate, double seconds);

// The words that name a fault, besides the counters.
std::vector<std::string_view> fault_names();

}  // namespace rdmastat::known
