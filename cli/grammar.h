#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The rows that describe commands. Parsing, help, "expected ..." errors and completion all read the same
// rows.
namespace rdmastat::cli {

// What completion offers for a value. A program adds offers of its own, and supplies their names.
struct Offer {
    std::string_view name = {};

    bool operator==(const Offer&) const = default;
};

inline constexpr Offer kOfferChoices{"choices"};
inline constexpr Offer kOfferFiles{"files"};

// What else must, or must not, be on the line. Each is a list with spaces, such as "graphviz --json".
struct Company {
    std::string_view excludes = {};
    std::string_view needs = {};
    std::string_view reason = {};  // For the message, where it is not plain.
};

struct Syntax {
    std::string_view keyword = {};  // One or two words. A value that stands alone has none.

    // How help shows it; with kOfferChoices, "a|b". A keyword that stands alone has none.
    std::string_view value = {};
    Offer offer = {};
    std::string_view synonym = {};
    std::string_view foreign_option = {};  // Another tool's, as "--counter". It is never abbreviated.
    bool value_is_optional = false;
    bool value_may_start_with_dash = false;
    bool list_may_span_words = false;     // As in "a=1, b=2" without quotes.
    bool time_of_day_may_follow = false;  // As in "2026-12-25 02:10" without quotes.
    std::string_view summary = {};
    Company company = {};
};

// A keyword that stands alone, and the base of those with a value.
struct Word : Syntax {
    constexpr explicit Word(const Syntax& syntax) : Syntax(syntax) {}

    // Throws if the value is wrong, so that a bad command line ends before anything is read or changed.
    virtual void validate(std::string_view /*value*/) const {}
};

template <class Value>
struct Parameter final : Word {
    constexpr Parameter(const Syntax& syntax, Value (*parser)(std::string_view))
        : Word(syntax), parse(parser) {}

    void validate(std::string_view text) const override { parse(text); }

    Value (*parse)(std::string_view);
};

enum class Use { kOptional, kRequired, kRepeatable };

// A word's place in one command.
struct Slot {
    const Word* word;
    Use use = Use::kOptional;
    std::string_view summary = {};  // In place of the word's own.

    // Accepts the values that may stand without their keyword, as in `watch 1 5`. They are tried last, so
    // they never take the place of an abbreviation.
    bool (*is_bare_value)(std::string_view) = nullptr;

    Company company = {};  // In this command, besides the word's own.

    // It is a word only once that one was given. Until then it may be an abbreviation of another.
    const Word* follows = nullptr;
};

// For a command that shares some of its slots with others.
template <size_t... kSizes>
constexpr auto joined_slots(const Slot (&... lists)[kSizes]) {
    std::array<Slot, (kSizes + ...)> slots{};
    Slot* next = slots.data();
    ((next = std::copy_n(lists, kSizes, next)), ...);
    return slots;
}

// The words that followed a command's name, or the options.
class Arguments {
public:
    struct Given {
        const Word* word;
        std::optional<std::string> value;
    };

    const std::vector<Given>& given() const { return given_; }

    void add(const Word& word, std::optional<std::string_view> value = std::nullopt) {
        given_.push_back({&word, std::optional<std::string>(value)});
    }

    // Gives the last value, with that word added.
    const std::string& extend_last(std::string_view word) {
        return given_.back().value->append(" ").append(word);
    }

    void remove(const Word& word) {
        std::erase_if(given_, [&](const Given& given) { return given.word == &word; });
    }

    bool empty() const { return given_.empty(); }

    bool has(const Word& word) const {
        for (const Given& given : given_) {
            if (given.word == &word) return true;
        }
        return false;
    }

    template <class Value>
    std::vector<Value> all(const Parameter<Value>& parameter) const {
        std::vector<Value> values;
        for (const Given& given : given_) {
            if (given.word == &parameter && given.value) values.push_back(parameter.parse(*given.value));
        }
        return values;
    }

    // The items of every list that was given.
    template <class Item>
    std::vector<Item> joined(const Parameter<std::vector<Item>>& parameter) const {
        std::vector<Item> items;
        for (const std::vector<Item>& list : all(parameter))
            items.insert(items.end(), list.begin(), list.end());
        return items;
    }

    // The last, if there are several.
    template <class Value>
    std::optional<Value> get(const Parameter<Value>& parameter) const {
        std::vector<Value> values = all(parameter);
        if (values.empty()) return std::nullopt;
        return std::move(values.back());
    }

private:
    std::vector<Given> given_;
};

// Its word's keyword is the long name, and its synonym a spelling without dashes.
struct Option {
    char letter;  // Or 0.
    const Word* word;
    unsigned only_for = 0;  // A bit that a command must have in `takes`.
};

// The parser knows these two: with one of them, a command need not be complete.
inline constexpr Word kHelp{{.keyword = "help"}};
inline constexpr Word kVersion{{.keyword = "version"}};

// The keyword of a parameter that takes all remaining words as they are.
inline constexpr std::string_view kRest = "--";

// A task, under which the overview lists some commands.
struct Topic {
    std::string_view title;
    std::string_view example;
    std::string_view manual;  // "ls(1)"
};

struct Command {
    std::string_view path;  // "qp show". A command that runs when a word is left out has the shorter path.
    std::span<const Slot> slots;
    const Topic* topic = nullptr;  // A row without one is another spelling of the row before it.
    std::string_view summary = {};
    std::string_view example = {};
    unsigned takes = 0;
    std::string_view manual = {};  // If it is not the topic's.
};

// Rows stand in the order in which help shows them.
struct Grammar {
    std::string_view program;
    std::vector<const Command*> commands;
    std::span<const Option> options;
    std::string_view precedence = {};  // See abbreviations.h.
    std::string_view preamble = {};    // A word that may stand first, and means nothing.

    // For the overview. A program without topics has one command, whose help stands in its place.
    std::span<const Topic* const> topics = {};
    std::string_view epilogue = {};
};

}  // namespace rdmastat::cli
