#pragma once

#include "commands/judging.h"
#include "health/host_rules.h"
#include "host/link_tracker.h"

// What `check` and `status` have in common.
namespace rdmastat::commands {

double parse_gbps(std::string_view text);

inline constexpr Parameter<uint32_t> kExpectPorts{
    {.keyword = "expect ports",
     .value = "N",
     .summary = "Fewer active links, at the expected rate, are critical."},
    cli::parse_number<0>};
inline constexpr Parameter<double> kExpectRate{
    {.keyword = "expect rate",
     .value = "GBPS",
     .summary = "400 or 400G. Without a number of ports, every link's."},
    parse_gbps};

HealthRules health_rules_of(Context& context, const Arguments& arguments);

Verdict verdict_on(HostEvidence evidence, const HealthRules& rules, const host::LinkTracker& tracker);

}  // namespace rdmastat::commands
