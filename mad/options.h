#pragma once

#include "cli/grammar.h"
#include "cli/values.h"
#include "mad/access.h"

// The options with which both programs enter the fabric.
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
    {.keyword = "mad-timeout", .value = "TIME", .summary = "Wait so long for an answer at first (0.5 s)."},
    cli::parse_interval};
inline constexpr cli::Parameter<uint32_t> kRetries{
    {.keyword = "retries", .value = "N", .summary = "Then ask again up to N times (4)."},
    cli::parse_number<0, 20>};

inline constexpr cli::Parameter<uint32_t> kServiceLevel{
    {.keyword = "sl", .value = "N", .summary = "Ask for counters on this service level (0)."},
    cli::parse_number<0, 15>};
inline constexpr cli::Parameter<std::string> kKeyFile{
    {.keyword = "m-key-file",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Read the M_Key from there, and not from ibdiag.conf."},
    cli::parse_file_name};
inline constexpr cli::Parameter<std::string> kNameMap{
    {.keyword = "node-name-map",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Name nodes by this file of GUIDs and names."},
    cli::parse_file_name};

inline Access access_of(const cli::Arguments& options) {
    Access access{.is_timeout_chosen = options.has(kMadTimeout),
                  .service_level = static_cast<uint8_t>(options.get(kServiceLevel).value_or(0)),
                  .key_file = options.get(kKeyFile),
                  .name_map = options.get(kNameMap)};
    const auto set = [&](auto& field, const auto& option) {
        if (const auto value = options.get(option)) field = *value;
    };
    set(access.pacing.window, kWindow);
    set(access.pacing.node_window, kNodeWindow);
    set(access.pacing.smp_window, kSmpWindow);
    set(access.pacing.timeout, kMadTimeout);
    set(access.pacing.retries, kRetries);
    return access;
}

}  // namespace rdmastat::mad
