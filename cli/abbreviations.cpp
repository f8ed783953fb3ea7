#include "cli/abbreviations.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "cli/grammar.h"

namespace rdmastat::cli {
namespace {

std::vector<std::string_view> words_with_precedence(std::string_view precedence, std::string_view place) {
    for (const std::string_view line : split(precedence, '\n')) {
        if (line.starts_with(place) && line.substr(place.size()).starts_with(':'))
            return split(line.substr(place.size() + 1), ' ');
    }
    return {};
}

}  // namespace

std::optional<std::string_view> word_meant(std::string_view typed, std::span<const std::string_view> words,
                                           std::string_view precedence, std::string_view place) {
    std::vector<std::string_view> fitting;
    for (const std::string_view word : words) {
        if (!abbreviates(typed, word)) continue;
        if (word.size() == typed.size()) return word;
        fitting.push_back(word);
    }
    if (fitting.empty()) return std::nullopt;
    if (fitting.size() == 1) return fitting.front();
    std::vector<std::string_view> order = words_with_precedence(precedence, place);
    order.push_back(kHelp.keyword);
    const auto first = std::ranges::find_first_of(order, fitting);
    if (first == order.end()) throw Error(cat(quote(typed), " may be ", join(fitting, " or ")));
    return *first;
}

}  // namespace rdmastat::cli
