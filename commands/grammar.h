#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The rows that describe commands. Parsing, help, "expected ..." errors and completion all read the same
// rows.
namespace rdmastat::commands {

class Context;

// What completion offers for a value.
enum class Offer { kNothing, kChoices, kLinks, kOptionalCounters, kCounters, kFiles };

struct Syntax {
    std::string_view keyword = {};  // One or two words. A value that stands alone has none.
    std::string_view value =
        {};  // How help shows it; with Offer::kChoices, "a|b". A keyword that stands alone has none.
    Offer offer = Offer::kNothing;
    std::string_view synonym = {};
    bool value_is_optional = false;
    bool value_may_start_with_dash = false;
    bool list_may_span_words = false;  // As in "a=1, b=2" without quotes.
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

struct Slot {
    const Word* word;
    Use use = Use::kOptional;
};

// The words that followed a command's name.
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

    template <class Value>
    std::optional<Value> get(const Parameter<Value>& parameter) const {
        std::vector<Value> values = all(parameter);
        if (values.empty()) return std::nullopt;
        return std::move(values.front());
    }

private:
    std::vector<Given> given_;
};

// The options that only some commands take.
enum Takes : unsigned { kTakesSysfs = 1, kTakesCsv = 2, kTakesYes = 4, kTakesPacing = 8 };

// The keyword of a parameter that takes all remaining words as they are.
inline constexpr std::string_view kRest = "--";

struct Command {
    std::string_view path;  // "qp show". A command that runs when a word is left out has the shorter path.
    std::span<const Slot> slots;
    void (*run)(Context&, const Arguments&);
    std::string_view summary = {};  // A row without one is another spelling, and help leaves it out.
    unsigned takes = 0;
    int failure_status = 1;
};

// Every command. Where an abbreviation fits several words it means the earliest, so new rows go last.
const std::vector<const Command*>& all_commands();

}  // namespace rdmastat::commands
