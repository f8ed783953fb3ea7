#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "counters/comparison.h"
#include "health/counter_rules.h"

// Whether this host's ports are healthy. rdmastat-check(8) gives the reason for each rule.
namespace rdmastat {

// What `expect` asks of each rail, for what may be wrong on all alike.
struct SetupExpectation {
    std::optional<uint32_t> mtu =
        std::nullopt;  // The least: RoCE's if it is one of its steps, or else the interface's.
    std::optional<uint32_t> gid_index = std::nullopt;
    std::optional<Priorities> pfc = std::nullopt;  // At least these. With none, it must be off.
    std::vector<std::string> firmware = {};        // Globs, of which one must fit.
};

struct HealthRules {
    CounterRules counters;
    std::optional<uint32_t> active_ports = std::nullopt;
    std::optional<double> rate_gbps = std::nullopt;
    LinkSelection selection = {};  // A port that it names is meant to be up.
    SetupExpectation setup = {};
};

struct HostEvidence {
    std::vector<PortPair> ports;
    bool has_baseline = false;  // Or else there was one sample, and the pairs have only their later side.

    // What each port has counted, where that was added up over many samples. Empty for two samples.
    std::vector<Difference> counted = {};

    // Where devices that vanished are now, by their names.
    std::map<std::string, std::string> moved = {};
    bool has_hidden_namespaces = false;

    // Or else losses and pause are left to the caller, who knows when they were and what effect they had.
    bool weighs_shares = true;

    // Those that are there now and stand for a link.
    std::vector<const PortSample*> links() const;
};

Findings judge_host(const HostEvidence& evidence, const HealthRules& rules);

// Notes on links that have had flaps or errors at some time, while most of their like have not.
Findings odd_histories(const HostEvidence& evidence);

}  // namespace rdmastat
