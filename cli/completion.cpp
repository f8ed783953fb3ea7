#include "cli/completion.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/parser.h"

namespace rdmastat::cli {
namespace {

std::vector<std::string> values_for(const Word& word, const Arguments& arguments, const NamesFor& names_for) {
    if (word.offer == kOfferChoices) {
        const std::vector<std::string_view> choices = split(word.value, '|');
        return {choices.begin(), choices.end()};
    }
    try {
        return names_for(word.offer, arguments);
    } catch (const Error&) {
        // The middle of a command line is no place for a message; running the command will give it.
        return {};
    }
}

}  // namespace

std::vector<std::string> complete(const Grammar& grammar, std::span<const std::string> words,
                                  const NamesFor& names_for) {
    if (words.empty()) return {};
    const std::string& typed = words.back();
    Parser parser(grammar);
    for (const std::string& word : words.first(words.size() - 1)) parser.feed(word);
    if (parser.has_mistake()) return {};

    const Word* value = parser.next_value();
    const std::vector<std::string_view> keywords = parser.next_keywords();
    std::vector<std::string> candidates(keywords.begin(), keywords.end());
    if (typed.starts_with('-') && !parser.awaits_option_value() &&
        (value == nullptr || !value->value_may_start_with_dash)) {
        for (const Option& option : grammar.options) candidates.push_back(cat("--", option.word->keyword));
    } else if (value != nullptr && value->offer == kOfferFiles) {
        return {std::string(kCompleteFiles)};
    } else {
        // In a list, the last item is completed behind the others and its sign.
        const size_t item = std::min(typed.find_first_not_of("+-", typed.rfind(',') + 1), typed.size());
        for (const Word* word : value != nullptr ? std::vector{value} : parser.next_bare_values()) {
            for (const std::string& name : values_for(*word, parser.so_far().arguments, names_for))
                candidates.push_back(typed.substr(0, item) + name);
        }
    }
    std::erase_if(candidates, [&](const std::string& word) {
        // The shell puts a candidate on the command line as it is, and a name may be anything.
        return !word.starts_with(typed) || shell_word(word) != word;
    });
    sort_unique(candidates);
    return candidates;
}

}  // namespace rdmastat::cli
