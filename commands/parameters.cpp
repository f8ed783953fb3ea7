#include "commands/parameters.h"

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::commands {

uint32_t parse_number(std::string_view text) {
    const auto number = to_number<uint32_t>(text);
    if (!number) throw Error(cat(quote(text), " is not a number from 0 to ", UINT32_MAX));
    return *number;
}

uint32_t parse_count(std::string_view text) {
    const uint32_t count = to_number<uint32_t>(text).value_or(0);
    if (count == 0) throw Error(cat(quote(text), " is not a number from 1 to ", UINT32_MAX));
    return count;
}

std::string parse_text(std::string_view text) { return std::string(text); }

std::string parse_file_name(std::string_view text) {
    if (text.empty()) throw Error("the file name is empty");
    return std::string(text);
}

Nanoseconds parse_interval(std::string_view text) {
    const double seconds = to_real(text).value_or(0);
    if (seconds < 0.01 || seconds > 86400)
        throw Error(quote(text) + " is not a number of seconds from 0.01 to 86400");
    return std::chrono::round<Nanoseconds>(std::chrono::duration<double>(seconds));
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
