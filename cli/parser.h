#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/grammar.h"

namespace rdmastat::cli {

struct Invocation {
    Arguments options;
    std::string path;                  // The command's words, written out.
    const Command* command = nullptr;  // None where the path only leads to other commands.
    Arguments arguments;
};

// The row that explains the command at this path: its own, or the one that it is another spelling of.
const Command* described_by(const Grammar& grammar, std::string_view path);

// Takes a command line word by word, and does no I/O. Completion asks it what could come next.
class Parser {
public:
    explicit Parser(const Grammar& grammar, Arguments inherited_options = {});

    // A mistake is kept for finish(), so that the command, and with it the way to fail, is still found.
    void feed(std::string_view word);

    // Throws at the first mistake, or if the line is incomplete.
    const Invocation& finish();

    // The same for a line that is to hold only options.
    const Invocation& finish_options() const;

    const Invocation& so_far() const { return invocation_; }
    bool has_mistake() const { return mistake_.has_value(); }

    // The keywords that fit next, in the order of help.
    std::vector<std::string_view> next_keywords() const;

    // The parameter or option whose value fits next.
    const Word* next_value() const;
    bool awaits_option_value() const {
        return pending_option_ != nullptr ||
               (!early_keywords_.empty() && early_keywords_.back().awaits_value);
    }

    // The parameters whose values fit next without their keywords.
    std::vector<const Word*> next_bare_values() const;

private:
    // A keyword that was written as an option, as in --interval 1, before the command that takes it.
    struct EarlyKeyword {
        std::string name;
        std::optional<std::string> value;
        bool awaits_value;
    };

    void take(std::string_view word);
    void take_dashed(std::string_view word);
    bool take_options(std::string_view word);
    void take_option(const Word& option, std::optional<std::string_view> value);
    void take_dashed_keyword(std::string_view name, std::optional<std::string_view> value);
    void take_plain(std::string_view word);
    void take_value(std::string_view word);
    void take_keyword(std::string_view keyword);
    void begin(const Word& word);
    bool take_positional(std::string_view word);
    bool take_bare_value(std::string_view word);
    void descend(std::string_view word);

    bool is_subcommand(std::string_view word) const;
    std::vector<std::string_view> subcommands() const;
    std::vector<const Slot*> open_slots() const;
    const Word* open_word(std::string_view keyword) const;
    void require_value_given() const;
    [[noreturn]] void throw_unknown_option(std::string_view word) const;
    std::string command_name() const;
    std::string expectation() const;

    const Grammar& grammar_;
    Invocation invocation_;
    const Word* pending_option_ = nullptr;
    const Word* pending_word_ = nullptr;
    std::string_view half_keyword_;  // "expect" of "expect ports".
    std::vector<EarlyKeyword> early_keywords_;
    const Word* rest_ = nullptr;
    bool list_is_open_ = false;
    const Word* open_date_ = nullptr;
    bool at_start_ = true;
    bool options_ended_ = false;
    std::optional<std::string> mistake_;
};

}  // namespace rdmastat::cli
