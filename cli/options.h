#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "cli/grammar.h"

namespace rdmastat::cli {

// "--name=value" as its name and value, or a word without an equals sign as its name.
struct Assignment {
    explicit Assignment(std::string_view word);

    std::string_view name;
    std::optional<std::string_view> value;
};

using TakeOption = std::function<void(const Option&, std::optional<std::string_view> attached_value)>;

// Calls `take` for each option in a word such as -j, -jp, -json, --js, --jobs=4 or -bFILE. False if the word,
// or the rest of it, is no option.
bool read_options(const Grammar& grammar, std::string_view word, const TakeOption& take);

}  // namespace rdmastat::cli
