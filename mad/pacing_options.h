#pragma once

#include "cli/grammar.h"
#include "cli/values.h"
#include "mad/pacing.h"

// The options with which both programs set the pace.
namespace rdmastat::mad {

inline constexpr cli::Parameter<uint32_t> kWindow{
    {.keyword = "window", .value = "N", .summary = "At most N queries in flight in the fabric (64)."},
    cli::parse_number<1, 256>};
inline constexpr cli::Parameter<uint32_t> kNodeWindow{
    {.keyword = "node-window", .value = "N", .summary = "At most N of them for one node (2)."},
    cli::parse_number<1, 256>};
inline constexpr cli::Parameter<uint32_t> kSmpWindow{
    {.keyword = "smp-window", .value = "N", .summary = "At most N of them on VL15 (8)."},
    cli::parse_number<1, 256>};
inline constexpr cli::Parameter<Nanoseconds> kMadTimeout{
    {.keyword = "mad-timeout", .value = "TIME", .summary = "Wait so long for each answer (0.5 s)."},
    cli::parse_interval};
inline constexpr cli::Parameter<uint32_t> kRetries{
    {.keyword = "retries", .value = "N", .summary = "Then ask again up to N times (2)."},
    cli::parse_number<0, 20>};

inline Pacing pacing_of(const cli::Arguments& options) {
    Pacing pacing;
    const auto set = [&](auto& field, const auto& option) {
        if (const auto value = options.get(option)) field = *value;
    };
    set(pacing.window, kWindow);
    set(pacing.node_window, kNodeWindow);
    set(pacing.smp_window, kSmpWindow);
    set(pacing.timeout, kMadTimeout);
    set(pacing.retries, kRetries);
    return pacing;
}

}  // namespace rdmastat::mad
