#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mad/pacing.h"
#include "output/format.h"

namespace rdmastat::commands {

struct Options {
    output::Format format;
    bool version = false;
    bool help = false;
    bool force = false;
    std::optional<std::string> batch;
    std::optional<size_t> jobs;
    std::optional<std::string> sysfs;
    bool yes = false;
    mad::Pacing pacing;
    unsigned restricted = 0;  // Of those that were given, the ones that only some commands take.
};

struct Option {
    char letter;  // Or 0.
    std::string_view name;
    std::string_view value;
    std::string_view summary;
    void (*apply)(Options&, std::string_view value);
    unsigned only_for = 0;  // A value of Takes.
};

std::span<const Option> all_options();

void apply_option(const Option& option, std::string_view value, Options& options);

// Applies a word that starts with a dash: -j, -jp, -json, --js, --jobs=4, -bFILE.
// Returns the option whose value is the next word, if there is one.
const Option* apply_option_word(std::string_view word, Options& options);

}  // namespace rdmastat::commands
