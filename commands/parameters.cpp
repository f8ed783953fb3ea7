#include "commands/parameters.h"

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::commands {

uint32_t parse_number(std::string_view text) {
    const auto number = to_number<uint32_t>(text);
    if (!number) throw Error(cat(quote(text), " is not a number from 0 to ", UINT32_MAX));
    return *number;
}

std::string_view parse_choice(std::string_view text, std::string_view choices) {
    const std::vector<std::string_view> words = split(choices, '|');
    for (const std::string_view word : words) {
        if (abbreviates(text, word)) return word;
    }
    throw Error(cat("unexpected word ", quote(text), "; expected ", join(words, ", ")));
}

LinkSelection selection_of(const Arguments& arguments) {
    return {arguments.joined(arguments.has(kListedLink) ? kListedLink : kLink)};
}

}  // namespace rdmastat::commands
