#pragma once

#include <optional>
#include <vector>

#include "counters/comparison.h"
#include "health/counter_rules.h"

// Whether this host's ports are healthy. rdmastat-check(8) gives the reason for each rule.
namespace rdmastat {

struct HealthRules {
    CounterRules counters;
    std::optional<uint32_t> active_ports;
    std::optional<double> rate_gbps;
};

bool is_active(const PortSample& port);

// With `has_baseline` false there was one sample, and the pairs have only their later side.
Findings judge_host(const std::vector<PortPair>& ports, bool has_baseline, const HealthRules& rules);

}  // namespace rdmastat
