#pragma once

#include <deque>
#include <string>

#include "base/clock.h"

namespace rdmastat::exporter {

// What the server has delivered, as the metrics exposer_*.
class Deliveries {
public:
    void add(size_t bytes, Nanoseconds latency);
    std::string text() const;

private:
    uint64_t bytes_ = 0;
    uint64_t scrapes_ = 0;
    int64_t microseconds_ = 0;
    std::deque<int64_t> latest_;  // For the quantiles.
};

}  // namespace rdmastat::exporter
