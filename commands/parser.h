#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/grammar.h"
#include "commands/options.h"

namespace rdmastat::commands {

struct Invocation {
    Options options;
    std::string path;                  // The command's words, written out.
    const Command* command = nullptr;  // None where the path only leads to other commands.
    Arguments arguments;
};

// Takes a command line word by word, and does no I/O. Completion asks it what could come next.
class Parser {
public:
    explicit Parser(Options inherited = {});

    // A mistake is kept for finish(), so that the command, and with it the status to fail with, is still
    // found.
    void feed(std::string_view word);

    // Throws at the first mistake, or if the line is incomplete.
    const Invocation& finish();

    const Invocation& so_far() const { return invocation_; }
    bool has_mistake() const { return mistake_.has_value(); }

    // The keywords that fit next, in the order in which abbreviations are tried.
    std::vector<std::string_view> next_keywords() const;

    // The parameter or option whose value fits next.
    const Word* next_value() const;
    const Option* next_option_value() const { return pending_option_; }

private:
    void take(std::string_view word);
    void take_value(std::string_view word);
    void take_keyword(std::string_view keyword);
    bool take_positional(std::string_view word);
    void descend(std::string_view word);

    std::vector<std::string_view> subcommands() const;
    std::vector<const Word*> open_words() const;
    const Word* open_word(std::string_view keyword) const;
    void require_fitting_options() const;
    std::string expectation() const;

    Invocation invocation_;
    const Option* pending_option_ = nullptr;
    const Word* pending_word_ = nullptr;
    std::string_view half_keyword_;  // "expect" of "expect ports".
    const Word* rest_ = nullptr;
    bool list_is_open_ = false;
    bool at_start_ = true;
    bool options_ended_ = false;
    std::optional<std::string> mistake_;
};

}  // namespace rdmastat::commands
