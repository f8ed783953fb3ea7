#include "commands/parser.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::commands {
namespace {

constexpr std::string_view kHelp = "help";
constexpr std::string_view kStatistic = "statistic";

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

const Command* command_at(std::string_view path) {
    const auto found = std::ranges::find(all_commands(), path, &Command::path);
    return found == all_commands().end() ? nullptr : *found;
}

std::string usage_of(const Word& word) { return std::string(trim(cat(word.keyword, ' ', word.value))); }

}  // namespace

Parser::Parser(Options inherited) {
    invocation_.options = std::move(inherited);
    invocation_.command = command_at("");
}

void Parser::feed(std::string_view word) {
    try {
        take(word);
    } catch (const Error& error) {
        if (!mistake_) mistake_ = error.what();
    }
}

const Invocation& Parser::finish() {
    if (mistake_) throw Error(*mistake_);
    if (invocation_.options.help || invocation_.options.version) return invocation_;
    if (pending_option_ != nullptr)
        throw Error(cat("--", pending_option_->name, " needs ", pending_option_->value));
    if (pending_word_ != nullptr && !pending_word_->value_is_optional && !list_is_open_) {
        throw Error(cat(quote(pending_word_->keyword), " needs ", pending_word_->value));
    }
    if (invocation_.command == nullptr || !half_keyword_.empty())
        throw Error("the command is incomplete; " + expectation());
    for (const Slot& slot : invocation_.command->slots) {
        if (slot.use == Use::kRequired && !invocation_.arguments.has(*slot.word)) {
            throw Error(cat(quote(invocation_.path), " needs ", usage_of(*slot.word)));
        }
    }
    if (!invocation_.options.batch) require_fitting_options();
    return invocation_;
}

void Parser::require_fitting_options() const {
    const Options& options = invocation_.options;
    for (const Option& option : all_options()) {
        if ((option.only_for & options.restricted & ~invocation_.command->takes) != 0) {
            throw Error(cat(quote(invocation_.path.empty() ? "show" : invocation_.path), " does not take --",
                            option.name));
        }
    }
    if (options.format.json && options.format.csv) throw Error("choose one of -j and --csv");
}

void Parser::take(std::string_view word) {
    if (rest_ != nullptr) return invocation_.arguments.add(*rest_, word);
    if (const Option* option = std::exchange(pending_option_, nullptr))
        return apply_option(*option, word, invocation_.options);
    if (word == kRest && (rest_ = open_word(kRest)) != nullptr) return;

    // A keyword that another tool spells as an option, such as -P, may have its value attached.
    if (const Word* flag = word.starts_with('-') && !options_ended_ ? open_word(word.substr(0, 2)) : nullptr;
        flag != nullptr && flag->keyword != kRest) {
        if (pending_word_ != nullptr && !list_is_open_)
            throw Error(cat(quote(pending_word_->keyword), " needs ", pending_word_->value));
        pending_word_ = flag;
        list_is_open_ = false;
        if (word.size() > 2) take_value(word.substr(2));
        return;
    }

    const bool dash_is_value =
        options_ended_ || (pending_word_ != nullptr && pending_word_->value_may_start_with_dash);
    if (word.size() > 1 && word.starts_with('-') && !dash_is_value) {
        options_ended_ = word == "--";
        if (!options_ended_) pending_option_ = apply_option_word(word, invocation_.options);
        return;
    }
    if (word == kHelp && !options_ended_) return take_keyword(kHelp);
    if (std::exchange(list_is_open_, false) && open_word(word) != nullptr) pending_word_ = nullptr;
    if (pending_word_ != nullptr) return take_value(word);

    // A file or a node may be called anything, so only a keyword in full comes before a value that stands
    // alone.
    const std::vector<std::string_view> keywords = next_keywords();
    const bool is_keyword = std::ranges::count(keywords, word) > 0;
    if ((!is_keyword || options_ended_) && take_positional(word)) return;
    if (is_keyword) return take_keyword(*std::ranges::find(keywords, word));
    for (const std::string_view keyword : keywords) {
        if (abbreviates(word, keyword)) return take_keyword(keyword);
    }
    if (const Word* positional = next_value()) positional->validate(word);
    throw Error(cat("unexpected word ", quote(word), "; ", expectation()));
}

void Parser::take_value(std::string_view word) {
    const Word& parameter = *std::exchange(pending_word_, nullptr);
    try {
        parameter.validate(word);
    } catch (const Error& error) {
        throw Error(cat(parameter.keyword, ": ", error.what()));
    }
    invocation_.arguments.add(parameter, word);
    list_is_open_ = parameter.list_may_span_words && word.ends_with(',');
    if (list_is_open_) pending_word_ = &parameter;
}

void Parser::take_keyword(std::string_view keyword) {
    if (keyword == kHelp) {
        invocation_.options.help = true;
        return;
    }
    if (std::exchange(at_start_, false) && keyword == kStatistic) return;
    if (std::ranges::count(subcommands(), keyword) > 0) return descend(keyword);

    const std::string phrase(trim(cat(std::exchange(half_keyword_, {}), ' ', keyword)));
    if (const Word* word = open_word(phrase)) {
        if (word->value.empty() || word->value_is_optional) invocation_.arguments.add(*word);
        if (!word->value.empty()) pending_word_ = word;
        return;
    }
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
    invocation_.command = command_at(invocation_.path);
}

std::vector<std::string_view> Parser::next_keywords() const {
    if (pending_word_ != nullptr || pending_option_ != nullptr || rest_ != nullptr) return {};
    std::vector<std::string_view> keywords = subcommands();
    for (const Word* word : open_words()) add_once(keywords, word_after(half_keyword_, word->keyword));
    for (const Word* word : open_words()) add_once(keywords, word_after(half_keyword_, word->synonym));
    if (at_start_) keywords.push_back(kStatistic);
    keywords.push_back(kHelp);
    return keywords;
}

const Word* Parser::next_value() const {
    if (rest_ != nullptr) return rest_;
    if (pending_word_ != nullptr || !half_keyword_.empty()) return pending_word_;
    for (const Word* word : open_words()) {
        if (word->keyword.empty()) return word;
    }
    return nullptr;
}

std::vector<std::string_view> Parser::subcommands() const {
    std::vector<std::string_view> words;
    if (!invocation_.arguments.empty() || !half_keyword_.empty()) return words;
    for (const Command* command : all_commands())
        add_once(words, word_after(invocation_.path, command->path));
    return words;
}

std::vector<const Word*> Parser::open_words() const {
    std::vector<const Word*> words;
    if (invocation_.command == nullptr) return words;
    for (const Slot& slot : invocation_.command->slots) {
        if (slot.use == Use::kRepeatable || !invocation_.arguments.has(*slot.word))
            words.push_back(slot.word);
    }
    return words;
}

const Word* Parser::open_word(std::string_view keyword) const {
    for (const Word* word : open_words()) {
        if (!keyword.empty() && (word->keyword == keyword || word->synonym == keyword)) return word;
    }
    return nullptr;
}

std::string Parser::expectation() const {
    std::vector<std::string_view> words = next_keywords();
    if (words.size() <= 1) return "expected nothing more, or help";
    words.pop_back();
    return cat("expected ", join(words, ", "), " or ", kHelp);
}

}  // namespace rdmastat::commands
