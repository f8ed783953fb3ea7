#include "commands/completion.h"

#include <algorithm>

#include "base/text.h"
#include "commands/parameters.h"
#include "commands/parser.h"
#include "counters/catalogue/catalogue.h"

namespace rdmastat::commands {
namespace {

using Words = std::vector<std::string>;

Words link_names(host::Machine& machine) {
    Words names;
    for (const Link& link : machine.rdma().links()) names.push_back(link.name());
    return names;
}

Words optional_counter_names(host::Machine& machine, const Arguments& arguments) {
    const auto read = [](netlink::Client& rdma, const Link& link) { return rdma.optional_counters(link); };
    Words names{"all"};
    for (const auto& outcome : machine.read_each(machine.select(selection_of(arguments)), 1, read)) {
        for (const OptionalCounter& counter : outcome.value.value_or(OptionalCounters{}))
            names.push_back(counter.name);
    }
    return names;
}

Words counter_names() {
    Words names;
    for (const CatalogueSection& section : catalogue()) {
        for (const CatalogueRow& row : section.rows)
            names.emplace_back(row.name.substr(0, row.name.find('#')));
    }
    return names;
}

Words values_for(const Word& word, host::Machine& machine, const Arguments& arguments) {
    try {
        switch (word.offer) {
            case Offer::kChoices: {
                const std::vector<std::string_view> choices = split(word.value, '|');
                return {choices.begin(), choices.end()};
            }
            case Offer::kLinks: return link_names(machine);
            case Offer::kOptionalCounters: return optional_counter_names(machine, arguments);
            case Offer::kCounters: return counter_names();
            default: return {};
        }
    } catch (const Error&) {
        // The middle of a command line is no place for a message; running the command will give it.
        return {};
    }
}

}  // namespace

std::vector<std::string> complete(std::span<const std::string> words, host::Machine& machine) {
    if (words.empty()) return {};
    const std::string& typed = words.back();
    Parser parser;
    for (const std::string& word : words.first(words.size() - 1)) parser.feed(word);
    if (parser.has_mistake()) return {};
    if (const Option* option = parser.next_option_value())
        return option->value == "N" ? Words{} : Words{std::string(kCompleteFiles)};

    const Word* value = parser.next_value();
    const std::vector<std::string_view> keywords = parser.next_keywords();
    Words candidates(keywords.begin(), keywords.end());
    if (typed.starts_with('-') && (value == nullptr || !value->value_may_start_with_dash)) {
        for (const Option& option : all_options()) candidates.push_back(cat("--", option.name));
    } else if (value != nullptr && value->offer == Offer::kFiles) {
        return {std::string(kCompleteFiles)};
    } else if (value != nullptr) {
        // In a list, the last item is completed behind the others and its sign.
        const size_t item = std::min(typed.find_first_not_of("+-", typed.rfind(',') + 1), typed.size());
        for (const std::string& name : values_for(*value, machine, parser.so_far().arguments)) {
            candidates.push_back(typed.substr(0, item) + name);
        }
    }
    std::erase_if(candidates, [&](const std::string& word) {
        // The shell puts a candidate on the command line as it is, and a device may be called anything.
        return !word.starts_with(typed) || shell_word(word) != word;
    });
    sort_unique(candidates);
    return candidates;
}

}  // namespace rdmastat::commands
