#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "counters/comparison.h"

// What `top` remembers between samples.
namespace rdmastat::output {

struct TopPort {
    static constexpr size_t kLongestHistory = 120;

    std::string name;
    PortFacts info;
    std::string failure;
    std::optional<PortChange> change;  // Of the last interval.

    // Bytes a second of the busier direction, oldest first. Absent where there was no rate.
    std::deque<std::optional<double>> history;

    // Of each counter that has moved since `top` began.
    std::map<std::string, Amount> since_start;
    Amount errors_since_start;

    void record(const PortSample& sample, std::optional<PortChange> latest);
};

struct TopModel {
    Origin origin;
    std::vector<TopPort> ports;
    // The processes or QPs on the selected port, as `ps` prints them, while their pane is open.
    std::string processes;

    std::string news;  // The latest.
};

}  // namespace rdmastat::output
