#pragma once

#include <optional>
#include <span>
#include <string>

#include "commands/command.h"
#include "mad/access.h"
#include "output/format.h"

namespace rdmastat::commands {

struct Options {
    output::Format format;
    bool version = false;
    bool help = false;
    bool force = false;
    std::optional<std::string> batch;
    std::optional<size_t> jobs;
    std::optional<Nanoseconds> timeout;
    std::optional<std::string> sysfs;
    bool yes = false;
    bool all = false;
    bool all_netns = false;
    bool raw = false;
    mad::Access access;
};

inline constexpr Parameter<std::string> kBatch{
    {.keyword = "batch", .value = "FILE", .offer = cli::kOfferFiles}, cli::parse_file_name};

std::span<const cli::Option> all_options();
Options options_of(const Arguments& given);

}  // namespace rdmastat::commands
