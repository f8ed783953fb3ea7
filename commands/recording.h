#pragma once

#include <functional>

#include "commands/command.h"
#include "commands/context.h"

// What `record` and `fabric record` have in common.
namespace rdmastat::commands {

double parse_keeping(std::string_view text);

inline constexpr Parameter<std::string> kRecordFolder{
    {.value = "DIR", .offer = cli::kOfferFiles, .summary = "Write to DIR/HOST. All hosts may share one DIR."},
    cli::parse_file_name};
inline constexpr Parameter<double> kKeep{
    {.keyword = "keep",
     .value = "DURATION",
     .summary = "Delete this host's files after this time (14d). The folder remembers it."},
    parse_keeping};

// Until a signal, or for `count` intervals. take_sample() may throw, or give a remark. Each is said once.
void keep_recording(Context& context, const Arguments& arguments, Nanoseconds interval,
                    const std::function<std::string()>& take_sample);

}  // namespace rdmastat::commands
