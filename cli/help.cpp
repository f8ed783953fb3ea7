#include "cli/help.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cli/company.h"
#include "cli/parser.h"

namespace rdmastat::cli {
namespace {

using Commands = std::vector<const Command*>;

constexpr size_t kWidth = 80;

// `parts` after `start`, with further lines indented. A part is never broken.
std::string flow(std::string start, const std::vector<std::string>& parts, size_t indent) {
    std::string text;
    for (const std::string& part : parts) {
        if (start.size() + 1 + part.size() > kWidth)
            append(text, std::exchange(start, std::string(indent - 1, ' ')), '\n');
        append(start, ' ', part);
    }
    return cat(text, start, '\n');
}

std::string entry(std::string_view term, std::string_view summary) {
    constexpr size_t kSummaryColumn = 26;
    std::string text;
    std::string start = cat("  ", term);
    if (start.size() + 2 > kSummaryColumn) append(text, std::exchange(start, {}), '\n');
    for (const std::string& line : wrap(summary, kWidth - kSummaryColumn)) {
        start.resize(kSummaryColumn, ' ');
        append(text, std::exchange(start, {}), line, '\n');
    }
    return text;
}

std::string term_for(const Slot& slot) {
    const Word& word = *slot.word;
    return std::string(
        trim(cat(slot.is_bare_value != nullptr ? cat('[', word.keyword, ']') : cat(word.keyword), ' ',
                 word.value_is_optional ? cat('[', word.value, ']') : cat(word.value))));
}

std::string usage_of(const Grammar& grammar, const Command& command) {
    // More words than this are easier to read in the list below.
    constexpr size_t kMostWords = 8;
    const bool is_long = command.slots.size() > kMostWords;
    std::vector<std::string> parts;
    for (const Slot& slot : command.slots) {
        if (is_long && slot.use != Use::kRequired && !slot.word->keyword.empty()) continue;
        const std::string term = term_for({slot.word});
        parts.push_back(
            slot.use == Use::kRequired ? term : cat('[', term, slot.use == Use::kRepeatable ? "]..." : "]"));
    }
    if (is_long) parts.emplace_back("[WORDS]");
    return flow(cat("Usage: ", trim(cat(grammar.program, ' ', command.path))),
                command.path.empty() ? std::vector<std::string>{"[OPTIONS]"} : parts, 9);
}

std::string example_line(const Grammar& grammar, std::string_view words) {
    return cat("  $ ", grammar.program, ' ', words, '\n');
}

std::string command_help(const Grammar& grammar, const Command& command, const Commands& below) {
    std::string text = cat(usage_of(grammar, command), '\n', join(wrap(command.summary, kWidth), "\n"), '\n',
                           command.slots.empty() ? "" : "\nWords:\n");
    for (const Slot& slot : command.slots)
        text += entry(term_for(slot), cat(slot.summary.empty() ? slot.word->summary : slot.summary,
                                          company_text(slot.word->company, grammar, command),
                                          company_text(slot.company, grammar, command)));
    text += "\nOptions:\n";
    for (const auto& [letter, word, only_for] : grammar.options) {
        if (word->summary.empty() || (only_for & ~command.takes) != 0) continue;
        text +=
            entry(trim(cat(letter != 0 ? cat('-', letter, ", ") : "", "--", word->keyword, ' ', word->value)),
                  cat(word->summary, company_text(word->company, grammar, command)));
    }
    append(text, "\nExample:\n", example_line(grammar, command.example), "\nSee ");
    for (const Command* other : below) append(text, '\'', grammar.program, ' ', other->path, " --help' and ");
    return cat(text, command.manual.empty() ? command.topic->manual : command.manual, ".\n");
}

std::string list_help(const Grammar& grammar, std::string_view path, const Commands& commands) {
    std::string text = cat("Usage: ", grammar.program, ' ', path, " COMMAND [WORDS]\n\n");
    for (const Command* command : commands) text += entry(command->path, command->summary);
    return cat(text, "\nExample:\n", example_line(grammar, commands.front()->example), "\n'", grammar.program,
               ' ', path, " COMMAND --help' explains its words. See ", commands.front()->topic->manual,
               ".\n");
}

// A first word that all of the topic's commands share stands once.
std::vector<std::string> names_in(const Grammar& grammar, const Topic* topic) {
    std::vector<std::string> names;
    for (const Command* command : grammar.commands) {
        if (command->topic == topic) names.push_back(cat(command->path, ','));
    }
    const std::string shared = names.front().substr(0, names.front().find(' ') + 1);
    if (std::ranges::all_of(names, [&](const std::string& name) { return name.starts_with(shared); })) {
        for (std::string& name : std::span(names).subspan(1)) name.erase(0, shared.size());
    }
    names.back().pop_back();
    return names;
}

std::string overview(const Grammar& grammar) {
    std::string text = cat("Usage: ", grammar.program, " [OPTIONS] COMMAND [WORDS]\n");
    for (const Topic* topic : grammar.topics)
        append(text, '\n', flow(cat(topic->title, ' '), names_in(grammar, topic), 4),
               example_line(grammar, topic->example));
    return cat(text, '\n', grammar.epilogue);
}

}  // namespace

std::string help_text(const Grammar& grammar, std::string_view path) {
    if (path.empty() && !grammar.topics.empty()) return overview(grammar);
    const Command* named = described_by(grammar, path);
    Commands below;
    for (const Command* command : grammar.commands) {
        if (command->topic != nullptr && command->path.starts_with(cat(path, ' '))) below.push_back(command);
    }
    if (named == nullptr || (named->path != path && below.size() > 1)) return list_help(grammar, path, below);
    std::erase(below, named);
    return command_help(grammar, *named, below);
}

}  // namespace rdmastat::cli
