#include "cli/options.h"

#include <algorithm>
#include <span>
#include <vector>

#include "cli/abbreviations.h"

namespace rdmastat::cli {

Assignment::Assignment(std::string_view word) : name(word.substr(0, word.find('='))) {
    if (name.size() < word.size()) value = word.substr(name.size() + 1);
}

bool read_options(const Grammar& grammar, std::string_view word, const TakeOption& take) {
    const std::span<const Option> options = grammar.options;
    const auto take_first = [&](auto matches, std::optional<std::string_view> value) {
        const auto found = std::ranges::find_if(options, matches);
        if (found != options.end()) take(*found, value);
        return found != options.end();
    };
    const auto named = [&](std::string_view typed) {
        std::vector<std::string_view> names;
        names.reserve(options.size());
        for (const Option& option : options) names.push_back(option.word->keyword);
        return [name = word_meant(typed, names, grammar.precedence, kOptionsPlace)](const Option& option) {
            return option.word->keyword == name;
        };
    };
    const Assignment whole(word);
    if (word.starts_with("--")) return take_first(named(whole.name.substr(2)), whole.value);
    if (!word.starts_with('-')) {
        const auto has_synonym = [&](const Option& option) { return option.word->synonym == whole.name; };
        return !whole.name.empty() && take_first(has_synonym, whole.value);
    }

    // A long name may have one dash, as in -force. Letters that are all options, such as -pr, are a bundle.
    std::string_view letters = word.substr(1);
    const auto is_option = [&](char c) {
        return c != 0 && std::ranges::count(options, c, &Option::letter) > 0;
    };
    if (letters.size() > 1 && !std::ranges::all_of(letters, is_option) &&
        take_first(named(letters), std::nullopt))
        return true;
    for (; !letters.empty() && is_option(letters.front()); letters.remove_prefix(1)) {
        const Option& option = *std::ranges::find(options, letters.front(), &Option::letter);
        const bool has_value = !option.word->value.empty() && letters.size() > 1;
        take(option, has_value ? std::optional(letters.substr(1)) : std::nullopt);
        if (has_value) return true;
    }
    return letters.empty();
}

}  // namespace rdmastat::cli
