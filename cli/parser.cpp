#include "cli/parser.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "cli/abbreviations.h"
#include "cli/company.h"
#include "cli/options.h"
#include "cli/times.h"

namespace rdmastat::cli {
namespace {

// The word of `phrase` that follows the words in `start`, or nothing if it does not start so.
std::string_view word_after(std::string_view start, std::string_view phrase) {
    if (!start.empty()) {
        if (!phrase.starts_with(start) || !phrase.substr(start.size()).starts_with(' ')) return {};
        phrase.remove_prefix(start.size() + 1);
    }
    return phrase.substr(0, phrase.find(' '));
}

void add_once(std::vector<std::string_view>& words, std::string_view word) {
    if (!word.empty() && std::ranges::count(words, word) == 0) words.push_back(word);
}

const Command* command_at(const Grammar& grammar, std::string_view path) {
    const auto found = std::ranges::find(grammar.commands, path, &Command::path);
    return found == grammar.commands.end() ? nullptr : *found;
}

// "--expect-rate".
std::string as_option(std::string_view keyword) {
    std::string name = cat("--", keyword);
    std::ranges::replace(name, ' ', '-');
    return name;
}

const Word* word_written_as(std::string_view option, const Command& command) {
    for (const Slot& slot : command.slots) {
        if (option == as_option(slot.word->keyword) || option == as_option(slot.word->synonym))
            return option.size() > 2 ? slot.word : nullptr;
    }
    return nullptr;
}

const Word* word_in_any_command(const Grammar& grammar, std::string_view option) {
    for (const Command* command : grammar.commands) {
        if (const Word* word = word_written_as(option, *command)) return word;
    }
    return nullptr;
}

void validate_as(std::string_view name, const Word& word, std::string_view value) {
    try {
        word.validate(value);
    } catch (const Error& error) {
        throw Error(cat(name, ": ", error.what()));
    }
}

}  // namespace

const Command* described_by(const Grammar& grammar, std::string_view path) {
    const Command* described = nullptr;
    for (const Command* command : grammar.commands) {
        if (command->topic != nullptr) described = command;
        if (command->path == path) return described;
    }
    return nullptr;
}

Parser::Parser(const Grammar& grammar, Arguments inherited_options) : grammar_(grammar) {
    invocation_.options = std::move(inherited_options);
    invocation_.command = command_at(grammar_, "");
}

void Parser::feed(std::string_view word) {
    try {
        take(word);
    } catch (const Error& error) {
        if (!mistake_) mistake_ = error.what();
    }
}

const Invocation& Parser::finish_options() const {
    if (mistake_) throw Error(*mistake_);
    if (pending_option_ != nullptr)
        throw Error(cat("--", pending_option_->keyword, " needs ", pending_option_->value));
    if (!early_keywords_.empty())
        throw Error(cat(command_name(), " does not take ", early_keywords_.front().name));
    return invocation_;
}

const Invocation& Parser::finish() {
    if (mistake_) throw Error(*mistake_);
    if (invocation_.options.has(kHelp) || invocation_.options.has(kVersion)) return invocation_;
    require_value_given();
    if (invocation_.command == nullptr || !half_keyword_.empty())
        throw Error("the command is incomplete; " + expectation());
    for (const EarlyKeyword& early : std::exchange(early_keywords_, {})) {
        take_dashed_keyword(early.name, early.value);
        require_value_given();
    }
    finish_options();
    for (const Slot& slot : invocation_.command->slots) {
        if (slot.use == Use::kRequired && !invocation_.arguments.has(*slot.word))
            throw Error(cat(command_name(), " needs ", trim(cat(slot.word->keyword, ' ', slot.word->value))));
    }
    for (const Option& option : grammar_.options) {
        if ((option.only_for & ~invocation_.command->takes) != 0 && invocation_.options.has(*option.word))
            throw Error(cat(command_name(), " does not take --", option.word->keyword));
    }
    require_company(invocation_);
    return invocation_;
}

void Parser::require_value_given() const {
    if (pending_word_ != nullptr && !pending_word_->value_is_optional && !list_is_open_)
        throw Error(cat(quote(pending_word_->keyword), " needs ", pending_word_->value));
}

void Parser::take(std::string_view word) {
    if (rest_ != nullptr) return invocation_.arguments.add(*rest_, word);
    if (const Word* date = std::exchange(open_date_, nullptr); date != nullptr && is_time_of_day(word))
        return validate_as(date->keyword, *date, invocation_.arguments.extend_last(word));
    if (const Word* option = std::exchange(pending_option_, nullptr)) return take_option(*option, word);
    if (!early_keywords_.empty() && std::exchange(early_keywords_.back().awaits_value, false)) {
        early_keywords_.back().value = word;
        return;
    }
    if (word == kRest && (rest_ = open_word(kRest)) != nullptr) return;

    const bool dash_is_value =
        options_ended_ || (pending_word_ != nullptr && pending_word_->value_may_start_with_dash);
    if (word.size() > 1 && word.starts_with('-') && !dash_is_value) return take_dashed(word);
    if (word == kHelp.keyword && !options_ended_) return take_keyword(kHelp.keyword);
    if (std::exchange(list_is_open_, false) && open_word(word) != nullptr) pending_word_ = nullptr;
    if (pending_word_ != nullptr) return take_value(word);
    take_plain(word);
}

void Parser::take_dashed(std::string_view word) {
    options_ended_ = word == kRest;
    if (options_ended_) return;

    // A keyword that another tool spells as a letter, such as -P, may have its value attached.
    if (const Word* flag = open_word(word.substr(0, 2)); flag != nullptr && flag->keyword != kRest) {
        begin(*flag);
        if (word.size() > 2) take_value(word.substr(2));
        return;
    }
    const auto [name, value] = Assignment(word);
    for (const Slot* slot : open_slots()) {
        if (name == slot->word->foreign_option)
            return take_dashed_keyword(as_option(slot->word->keyword), value);
    }
    const bool is_keyword =
        invocation_.command != nullptr && word_written_as(name, *invocation_.command) != nullptr;
    // A keyword in full, such as --job, is no abbreviation of an option.
    const auto is_option_here = [&, name = name](const Option& option) {
        return name == as_option(option.word->keyword) &&
               (option.only_for & ~invocation_.command->takes) == 0;
    };
    if ((!is_keyword || std::ranges::any_of(grammar_.options, is_option_here)) && take_options(word)) return;
    if (is_keyword) return take_dashed_keyword(name, value);
    const Word* known = word_in_any_command(grammar_, name);
    if (known == nullptr) throw_unknown_option(name);
    early_keywords_.push_back(
        {std::string(name), std::optional<std::string>(value), !value && !known->value.empty()});
}

bool Parser::take_options(std::string_view word) {
    return read_options(grammar_, word, [&](const Option& option, std::optional<std::string_view> value) {
        take_option(*option.word, value);
    });
}

void Parser::take_option(const Word& option, std::optional<std::string_view> value) {
    if (option.value.empty() && value) throw Error(cat("--", option.keyword, " takes no value"));
    if (!option.value.empty() && !value) {
        pending_option_ = &option;
        return;
    }
    if (value) validate_as(as_option(option.keyword), option, *value);
    invocation_.options.add(option, value);
}

void Parser::take_dashed_keyword(std::string_view name, std::optional<std::string_view> value) {
    const Word* word = word_written_as(name, *invocation_.command);
    if (word == nullptr) throw Error(cat(command_name(), " does not take ", name));
    // A keyword may have a second slot, with another meaning.
    const std::string_view keyword = word->keyword;
    word = open_word(keyword);
    if (word == nullptr) throw Error(cat(quote(keyword), " is given twice"));
    if (value && word->value.empty()) throw Error(cat(name, " takes no value"));
    begin(*word);
    if (value) take_value(*value);
}

void Parser::throw_unknown_option(std::string_view word) const {
    std::vector<std::string> names;
    for (const Option& option : grammar_.options) names.push_back(as_option(option.word->keyword));
    for (const Slot* slot : open_slots()) names.push_back(as_option(slot->word->keyword));
    const std::optional<std::string_view> meant =
        word.size() > 3 ? nearest(word, {names.begin(), names.end()}) : std::nullopt;
    throw Error(cat("unknown option ", quote(word), "; ",
                    meant ? cat("did you mean ", *meant, '?') : "--help lists the ones that fit"));
}

void Parser::take_plain(std::string_view word) {
    // The usual case, which needs no list of all commands.
    if (!options_ended_ && is_subcommand(word)) return take_keyword(word);

    // A file or a node may be called anything, so only a keyword in full comes before a value that stands
    // alone.
    const std::vector<std::string_view> keywords = next_keywords();
    const bool is_keyword = std::ranges::count(keywords, word) > 0;
    if ((!is_keyword || options_ended_) && take_positional(word)) return;
    if (const auto keyword = word_meant(word, keywords, grammar_.precedence, invocation_.path))
        return take_keyword(*keyword);
    if (!word.starts_with('-') && take_options(word)) return;

    // Keywords have no digits, so a word with one is no slip.
    if (const auto meant = nearest(word, keywords);
        meant && word.find_first_of("0123456789") == std::string_view::npos)
        throw Error(cat("unexpected word ", quote(word), "; did you mean ", quote(*meant), '?'));
    for (const Slot* slot : open_slots()) {
        if (slot->word->keyword.ends_with(cat(' ', word)))
            throw Error(
                cat("unexpected word ", quote(word), "; did you mean ", quote(slot->word->keyword), '?'));
    }
    if (take_bare_value(word)) return;
    if (const Word* positional = next_value()) positional->validate(word);
    throw Error(cat("unexpected word ", quote(word), "; ", expectation()));
}

bool Parser::take_bare_value(std::string_view word) {
    // In `check count 5`, count is no device and 5 no interval.
    const Word* misplaced = word_in_any_command(grammar_, as_option(word));
    if (!half_keyword_.empty() || (misplaced != nullptr && !misplaced->value.empty())) return false;
    for (const Slot* slot : open_slots()) {
        if (slot->is_bare_value == nullptr || !slot->is_bare_value(word)) continue;
        begin(*slot->word);
        take_value(word);
        return true;
    }
    return false;
}

void Parser::begin(const Word& word) {
    require_value_given();
    list_is_open_ = false;
    if (word.value.empty() || word.value_is_optional) invocation_.arguments.add(word);
    pending_word_ = word.value.empty() ? nullptr : &word;
}

void Parser::take_value(std::string_view word) {
    const Word& parameter = *std::exchange(pending_word_, nullptr);
    validate_as(parameter.keyword, parameter, word);
    invocation_.arguments.add(parameter, word);
    if (parameter.time_of_day_may_follow) open_date_ = &parameter;
    list_is_open_ = parameter.list_may_span_words && word.ends_with(',');
    if (list_is_open_) pending_word_ = &parameter;
}

void Parser::take_keyword(std::string_view keyword) {
    if (keyword == kHelp.keyword) return invocation_.options.add(kHelp);
    const bool was_at_start = std::exchange(at_start_, false);
    if (was_at_start && keyword == grammar_.preamble) return;
    if (was_at_start && keyword == kVersion.keyword) return invocation_.options.add(kVersion);
    if (is_subcommand(keyword)) return descend(keyword);

    const std::string phrase(trim(cat(std::exchange(half_keyword_, {}), ' ', keyword)));
    if (const Word* word = open_word(phrase)) return begin(*word);
    half_keyword_ = keyword;
}

bool Parser::take_positional(std::string_view word) {
    const Word* positional = next_value();
    if (positional == nullptr) return false;
    try {
        positional->validate(word);
    } catch (const Error&) {
        return false;
    }
    invocation_.arguments.add(*positional, word);
    return true;
}

void Parser::descend(std::string_view word) {
    append(invocation_.path, invocation_.path.empty() ? "" : " ", word);
    invocation_.command = command_at(grammar_, invocation_.path);
}

std::vector<std::string_view> Parser::next_keywords() const {
    if (pending_word_ != nullptr || pending_option_ != nullptr || rest_ != nullptr) return {};
    std::vector<std::string_view> keywords = subcommands();
    for (const Slot* slot : open_slots()) add_once(keywords, word_after(half_keyword_, slot->word->keyword));
    for (const Slot* slot : open_slots()) add_once(keywords, word_after(half_keyword_, slot->word->synonym));
    if (at_start_) add_once(keywords, grammar_.preamble);
    if (at_start_) keywords.push_back(kVersion.keyword);
    keywords.push_back(kHelp.keyword);
    return keywords;
}

const Word* Parser::next_value() const {
    if (rest_ != nullptr) return rest_;
    if (pending_option_ != nullptr) return pending_option_;
    if (pending_word_ != nullptr || !half_keyword_.empty()) return pending_word_;
    for (const Slot* slot : open_slots()) {
        if (slot->word->keyword.empty()) return slot->word;
    }
    return nullptr;
}

std::vector<const Word*> Parser::next_bare_values() const {
    std::vector<const Word*> words;
    if (next_value() != nullptr || !half_keyword_.empty()) return words;
    for (const Slot* slot : open_slots()) {
        if (slot->is_bare_value != nullptr) words.push_back(slot->word);
    }
    return words;
}

bool Parser::is_subcommand(std::string_view word) const {
    return !word.empty() && invocation_.arguments.empty() && half_keyword_.empty() &&
           std::ranges::any_of(grammar_.commands, [&](const Command* command) {
               return word_after(invocation_.path, command->path) == word;
           });
}

std::vector<std::string_view> Parser::subcommands() const {
    std::vector<std::string_view> words;
    if (!invocation_.arguments.empty() || !half_keyword_.empty()) return words;
    for (const Command* command : grammar_.commands)
        add_once(words, word_after(invocation_.path, command->path));
    return words;
}

std::vector<const Slot*> Parser::open_slots() const {
    std::vector<const Slot*> slots;
    if (invocation_.command == nullptr) return slots;
    for (const Slot& slot : invocation_.command->slots) {
        if (slot.follows != nullptr && !invocation_.arguments.has(*slot.follows)) continue;
        if (slot.use == Use::kRepeatable || !invocation_.arguments.has(*slot.word)) slots.push_back(&slot);
    }
    return slots;
}

const Word* Parser::open_word(std::string_view keyword) const {
    for (const Slot* slot : open_slots()) {
        if (!keyword.empty() && (slot->word->keyword == keyword || slot->word->synonym == keyword))
            return slot->word;
    }
    return nullptr;
}

std::string Parser::command_name() const {
    return quote(invocation_.path.empty() ? described_by(grammar_, "")->path : invocation_.path);
}

std::string Parser::expectation() const {
    if (grammar_.commands.size() == 1) return "--help lists the options";
    if (const Word* rest = open_word(kRest)) return cat("write ", kRest, " in front of ", rest->value);
    std::vector<std::string_view> words = next_keywords();
    if (words.size() <= 1) return "expected nothing more, or help";
    words.pop_back();
    return cat("expected ", join(words, ", "), " or ", kHelp.keyword);
}

}  // namespace rdmastat::cli
