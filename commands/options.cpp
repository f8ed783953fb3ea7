#include "commands/options.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/values.h"
#include "commands/grammar.h"

namespace rdmastat::commands {
namespace {

using Value = std::string_view;

void set_jobs(Options& options, Value value) {
    constexpr size_t kMostJobs = 256;
    options.jobs = to_number<size_t>(value);
    if (options.jobs.value_or(0) == 0 || *options.jobs > kMostJobs) {
        throw Error(cat("--jobs takes a number from 1 to ", kMostJobs, ", not ", quote(value)));
    }
}

// Where an abbreviation fits several names it means the earliest, so new rows go last.
constexpr Option kOptions[] = {
    {'j', "json", "", "print JSON", [](Options& o, Value) { o.format.json = true; }},
    {'p', "pretty", "", "one counter a line; with -j, indent",
     [](Options& o, Value) { o.format.pretty = true; }},
    {'o', "oneline", "", "the layout of -p, one record a line",
     [](Options& o, Value) { o.format.oneline = true; }},
    {'d', "details", "", "print more, where there is more",
     [](Options& o, Value) { o.format.details = true; }},
    {'r', "raw", "", "accepted for rdma(8); statistics have no raw form", [](Options&, Value) {}},
    {'b', "batch", "FILE", "run the commands in FILE; - is standard input",
     [](Options& o, Value file) { o.batch = file; }},
    {'f', "force", "", "go on after an error in a batch", [](Options& o, Value) { o.force = true; }},
    {'V', "version", "", "print the version", [](Options& o, Value) { o.version = true; }},
    {'h', "help", "", "print help", [](Options& o, Value) { o.help = true; }},
    {0, "jobs", "N", "read at most N slow ports at once (16)", set_jobs},
    {0, "sysfs", "DIR", "take devices and counters from DIR/class/infiniband alone",
     [](Options& o, Value folder) { o.sysfs = folder; }, kTakesSysfs},
    {0, "csv", "", "print CSV", [](Options& o, Value) { o.format.csv = true; }, kTakesCsv},
    {0, "yes", "", "really clear the counters of the whole fabric", [](Options& o, Value) { o.yes = true; },
     kTakesYes},
    {0, "window", "N", "at most N queries in flight in the fabric (64)",
     [](Options& o, Value n) { o.pacing.window = mad::parse_window(n); }, kTakesPacing},
    {0, "node-window", "N", "at most N of them for one node (2)",
     [](Options& o, Value n) { o.pacing.node_window = mad::parse_window(n); }, kTakesPacing},
    {0, "smp-window", "N", "at most N of them on VL15 (8)",
     [](Options& o, Value n) { o.pacing.smp_window = mad::parse_window(n); }, kTakesPacing},
    {0, "mad-timeout", "S", "wait so many seconds for each answer (0.5)",
     [](Options& o, Value s) { o.pacing.timeout = parse_interval(s); }, kTakesPacing},
    {0, "retries", "N", "then ask again up to N times (2)",
     [](Options& o, Value n) { o.pacing.retries = mad::parse_retries(n); }, kTakesPacing},
};

template <class Predicate>
const Option* find_option(Predicate matches) {
    const auto* found = std::ranges::find_if(kOptions, matches);
    return found == std::end(kOptions) ? nullptr : found;
}

const Option* by_letter(char letter) {
    return find_option([&](const Option& option) { return letter != 0 && option.letter == letter; });
}

const Option* by_name(std::string_view name) {
    return find_option([&](const Option& option) { return abbreviates(name, option.name); });
}

[[noreturn]] void throw_unknown(std::string_view word) {
    const auto spelling = [](const Option& option) {
        return option.letter != 0 ? cat('-', option.letter) : cat("--", option.name);
    };
    throw Error(cat("unknown option ", quote(word), "; expected ", join(kOptions, ", ", spelling)));
}

const Option* apply(const Option& option, std::optional<std::string_view> value, Options& options) {
    if (option.value.empty() && value) throw Error(cat("--", option.name, " takes no value"));
    if (!option.value.empty() && !value) return &option;
    apply_option(option, value.value_or(""), options);
    return nullptr;
}

}  // namespace

std::span<const Option> all_options() { return kOptions; }

void apply_option(const Option& option, std::string_view value, Options& options) {
    try {
        option.apply(options, value);
    } catch (const Error& error) {
        throw Error(option.only_for == kTakesPacing ? cat("--", option.name, ": ", error.what())
                                                    : error.what());
    }
    options.restricted |= option.only_for;
}

const Option* apply_option_word(std::string_view word, Options& options) {
    if (word.starts_with("--")) {
        const size_t equals = word.find('=');
        const Option* option = by_name(word.substr(0, equals).substr(2));
        if (option == nullptr) throw_unknown(word);
        return apply(*option,
                     equals == std::string_view::npos ? std::nullopt : std::optional(word.substr(equals + 1)),
                     options);
    }

    // rdma(8) documents -force and -batch. Letters that are all options, such as -pr, are a bundle.
    std::string_view letters = word.substr(1);
    if (letters.size() > 1 && !std::ranges::all_of(letters, by_letter)) {
        if (const Option* option = by_name(letters)) return apply(*option, std::nullopt, options);
    }
    while (!letters.empty()) {
        const Option* option = by_letter(letters.front());
        if (option == nullptr) throw_unknown(word);
        letters.remove_prefix(1);
        if (!option->value.empty())
            return apply(*option, letters.empty() ? std::nullopt : std::optional(letters), options);
        option->apply(options, "");
    }
    return nullptr;
}

}  // namespace rdmastat::commands
