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

Labels extended(Labels labels, const Labels& more);

// The lower-case part of a metric's name for each of one port's counters. One that would stand twice gets a
// hash of the counter's name after it, and one that would pass for the exporter's own gets hw_ in front.
std::vector<std::string> metric_stems(const std::vector<std::string_view>& names);

// The series of one answer, by family.
class MetricSet {
public:
    // A name that ends in _total is a counter, and any other a gauge.
    void add(const std::string& name, std::string_view help, Labels labels, double value);

    // A driver's counter as PREFIXSTEM_total, with the catalogue's meaning as its help.
    void add_counter(std::string_view prefix, std::string_view stem, const CatalogueRow* row,
                     const Labels& labels, uint64_t value);

    Families take() { return std::move(families_); }

private:
    prometheus::MetricFamily& family(const std::string& name);

    Families families_;
    std::unordered_map<std::string, size_t> positions_;
};

}  // namespace rdmastat::exporter
