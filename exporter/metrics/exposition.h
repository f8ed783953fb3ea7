#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exporter/metrics/metric_set.h"

namespace rdmastat::exporter {

// No two have a family in common.
using MetricSets = std::vector<std::shared_ptr<const MetricSet>>;

// Prometheus's text format, a piece at a time, since a large fabric's is tens of megabytes.
class Exposition {
public:
    explicit Exposition(MetricSets sets) : sets_(std::move(sets)) {}

    bool has_ended() const { return set_ == sets_.size(); }

    // Appends whole lines, until the text has about the size that a socket takes at once.
    void append_piece(std::string& text);

private:
    MetricSets sets_;
    size_t set_ = 0;
    size_t family_ = 0;
    size_t series_ = 0;
};

}  // namespace rdmastat::exporter
