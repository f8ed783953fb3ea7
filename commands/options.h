#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/format.h"

namespace rdmastat::commands {

struct Options {
    output::Format format;
    bool version = false;
    bool help = false;
    bool force = false;
    std::optional<std::string> batch;
    std::optional<size_t> jobs;
};

struct Option {
    char letter;  // Or 0.
    std::string_view name;
    std::string_view value;
    std::string_view summary;
    void (*apply)(Options&, std::string_view value);
};

std::span<const Option> all_options();

// Applies a word that starts with a dash: -j, -jp, -json, --js, --jobs=4, -bFILE.
// Returns the option whose value is the next word, if there is one.
const Option* apply_option_word(std::string_view word, Options& options);

}  // namespace rdmastat::commands
