#include "cli/company.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::cli {
namespace {

constexpr std::string_view kDashes = "--";

std::vector<std::string_view> listed_in(std::string_view list) {
    return list.empty() ? std::vector<std::string_view>{} : split(list, ' ');
}

bool is_given(const Invocation& invocation, std::string_view name) {
    const bool is_option = name.starts_with(kDashes);
    if (is_option) name.remove_prefix(kDashes.size());
    return std::ranges::any_of((is_option ? invocation.options : invocation.arguments).given(),
                               [&](const Arguments::Given& given) { return given.word->keyword == name; });
}

bool is_taken(const Grammar& grammar, const Command& command, std::string_view name) {
    const auto is_slot = [&](const Slot& slot) { return slot.word->keyword == name; };
    const auto is_option = [&](const Option& option) {
        return cat(kDashes, option.word->keyword) == name && (option.only_for & ~command.takes) == 0;
    };
    return std::ranges::any_of(command.slots, is_slot) || std::ranges::any_of(grammar.options, is_option);
}

void require_of(const Invocation& invocation, std::string_view dashes, const Word& word,
                const Company& company) {
    const std::string_view colon = company.reason.empty() ? "" : ": ";
    for (const std::string_view other : listed_in(company.excludes)) {
        if (is_given(invocation, other))
            throw Error(cat("choose one of ", other, " and ", dashes, word.keyword, colon, company.reason));
    }
    for (const std::string_view other : listed_in(company.needs)) {
        if (!is_given(invocation, other))
            throw Error(cat(dashes, word.keyword, " needs ", other, colon, company.reason));
    }
}

}  // namespace

void require_company(const Invocation& invocation) {
    for (const Slot& slot : invocation.command->slots) {
        if (!invocation.arguments.has(*slot.word)) continue;
        require_of(invocation, "", *slot.word, slot.word->company);
        require_of(invocation, "", *slot.word, slot.company);
    }
    for (const Arguments::Given& given : invocation.options.given())
        require_of(invocation, kDashes, *given.word, given.word->company);
}

std::string company_text(const Company& company, const Grammar& grammar, const Command& command) {
    std::vector<std::string_view> excluded = listed_in(company.excludes);
    std::erase_if(excluded, [&](std::string_view name) { return !is_taken(grammar, command, name); });
    return cat(excluded.empty() ? "" : cat(" Not with ", join(excluded, " or "), '.'),
               company.needs.empty() ? "" : cat(" Needs ", join(listed_in(company.needs), " and "), '.'));
}

}  // namespace rdmastat::cli
