#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "health/cables/cable_rules.h"
#include "health/chosen_severities.h"
#include "health/host/host_rules.h"
#include "mad/access.h"

namespace rdmastat::exporter {

struct Settings {
    std::string listen = "127.0.0.1:9879";
    bool once = false;
    std::optional<std::string> output;
    LinkSelection selection;
    std::optional<std::string> sysfs;
    Nanoseconds timeout = std::chrono::seconds(5);
    bool processes = false;
    size_t most_processes = 100;
    bool fabric = false;
    Nanoseconds refresh = std::chrono::minutes(5);
    mad::Access access;
    bool sparse = false;
    bool cables = false;
    Nanoseconds cable_refresh = std::chrono::minutes(15);
    BerLimits ber_limits = {};
    HealthRules rules = {};
    ChosenSeverities severities = {};
    std::vector<std::string> warnings = {};
    bool help = false;
    bool version = false;
};

// Throws at the first mistake.
Settings parse_settings(std::span<const std::string> words);

std::string usage();

}  // namespace rdmastat::exporter
