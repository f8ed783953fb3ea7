#include "commands/parameters.h"

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::commands {

std::string parse_text(std::string_view text) { return std::string(text); }

std::string parse_file_name(std::string_view text) {
    if (text.empty()) throw Error("the file name is empty");
    return std::string(text);
}

std::string_view parse_choice(std::string_view text, std::string_view choices) {
    const std::vector<std::string_view> words = split(choices, '|');
    for (const std::string_view word : words) {
        if (abbreviates(text, word)) return word;
    }
    throw Error(cat("unexpected word ", quote(text), "; expected ", join(words, ", ")));
}

LinkSelection selection_of(const Arguments& arguments) {
    return {arguments.joined(arguments.has(kListedLink) ? kListedLink : kLink), arguments.joined(kExclude)};
}

}  // namespace rdmastat::commands
