#pragma once

#include <prometheus/metric_family.h>

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "counters/reading.h"

namespace rdmastat::exporter {

using Labels = std::vector<prometheus::ClientMetric::Label>;
using Families = std::vector<prometheus::MetricFamily>;

// Bytes outside printable ASCII, and %, are written %XX, so that every value is valid and no two become one.
prometheus::ClientMetric::Label label(std::string name, std::string_view value);

inline constexpr std::string_view kSaturatedHelp =
    "The counter has stopped at its maximum, so its rate of 0 means nothing.";

Labels extended(Labels labels, const Labels& more);

// The lower-case part of a metric's name for each of one port's counters. One that would stand twice gets a
// hash of the counter's name after it, and one that would pass for the exporter's own gets hw_ in front.
std::vector<std::string> metric_stems(const std::vector<std::string_view>& names);

// The series of one answer, by family.
class MetricSet {
public:
    // A name that ends in _total is a counter, and any other a gauge.
    void add(const std::string& name, std::string_view help, Labels labels, double value);

    struct Counted {
        std::string_view name;
        const CatalogueRow* row;
        uint64_t value;
    };

    // One port's counters as PREFIXSTEM_total, each with the catalogue's meaning as its help.
    void add_counters(std::string_view prefix, const std::vector<Counted>& counters, const Labels& labels);

    Families take() { return std::move(families_); }

private:
    // The families of a list of counters. Most ports have the same list, so it is worked out once.
    struct Layout {
        std::string prefix;
        std::vector<std::string> names;
        std::vector<size_t> families;
    };

    size_t family(const std::string& name, std::string_view help);
    const Layout& layout_of(std::string_view prefix, const std::vector<Counted>& counters);

    Families families_;
    std::vector<Layout> layouts_;
    std::unordered_map<std::string, size_t> positions_;
};

}  // namespace rdmastat::exporter
