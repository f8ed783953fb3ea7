#include "commands/help.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "commands/grammar.h"
#include "commands/options.h"

namespace rdmastat::commands {
namespace {

std::string usage_of(const Slot& slot) {
    const Word& word = *slot.word;
    const std::string value = word.value_is_optional ? cat('[', word.value, ']') : std::string(word.value);
    std::string text(trim(cat(word.keyword, ' ', value)));
    if (slot.use == Use::kRequired) return text;
    return cat('[', text, slot.use == Use::kRepeatable ? "]..." : "]");
}

std::string usage_of(const Command& command) {
    constexpr size_t kWidth = 80;
    std::string text;
    std::string line = cat("  ", command.path);
    for (const Slot& slot : command.slots) {
        const std::string part = usage_of(slot);
        if (line.size() + 1 + part.size() > kWidth) append(text, std::exchange(line, "   "), '\n');
        append(line, ' ', part);
    }
    for (const Option& option : all_options()) {
        if ((option.only_for & command.takes & (kTakesCsv | kTakesYes)) != 0)
            append(line, " [--", option.name, ']');
    }
    return cat(text, line, "\n        ", command.summary, '\n');
}

std::string usage_of(const Option& option) {
    constexpr size_t kSummaryColumn = 24;
    std::string text = cat("  ", option.letter != 0 ? cat('-', option.letter, ',') : "   ", " --",
                           option.name, ' ', option.value);
    text.resize(std::max(text.size() + 1, kSummaryColumn), ' ');
    return cat(text, option.summary, '\n');
}

bool is_under(const Command& command, std::string_view path) {
    return path.empty() || command.path == path || command.path.starts_with(cat(path, ' '));
}

}  // namespace

std::string help_text(std::string_view path) {
    std::string text = "Usage: rdmastat [OPTIONS] [statistic] COMMAND\n\n";
    for (const Command* command : all_commands()) {
        // Help for another spelling is the help of the row that runs the same function.
        const auto is_asked_for = [&](const Command* other) {
            return other->run == command->run && is_under(*other, path);
        };
        if (!command->summary.empty() && std::ranges::any_of(all_commands(), is_asked_for))
            text += usage_of(*command);
    }
    if (path.empty() || path.starts_with("fabric")) {
        text += "\nOptions:\n";
        for (const Option& option : all_options()) {
            if (path.empty() || option.only_for == kTakesPacing) text += usage_of(option);
        }
    }
    return text +
           "\nWords may be abbreviated. VALUES are lists and ranges, such as 1-4,9.\nSee rdmastat(8).\n";
}

}  // namespace rdmastat::commands
