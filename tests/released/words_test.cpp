// Command lines and abbreviations mean what they meant.
#include <gmock/gmock.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/parser.h"
#include "commands/families.h"
#include "commands/options.h"
#include "exporter/settings.h"
#include "rdmastat/batch.h"
#include "tests/released/record.h"

namespace rdmastat::test {
namespace {

std::string settings_of(const std::vector<std::string>& words) {
    const exporter::Settings settings = exporter::parse_settings(words);
    const auto text = [](const LinkPatterns& patterns) { return join(patterns, ",", &LinkPattern::text); };
    const std::pair<const char*, std::string> parts[] = {
        {"listen", settings.listen},
        {"once", settings.once ? "yes" : ""},
        {"output", settings.output.value_or("")},
        {"link", text(settings.selection.wanted)},
        {"exclude", text(settings.selection.excluded)},
        {"sysfs", settings.sysfs.value_or("")},
        {"timeout", compact(in_seconds(settings.timeout))},
        {"processes", settings.processes ? cat(settings.most_processes) : ""},
        {"fabric", settings.fabric ? compact(in_seconds(settings.refresh)) : ""},
        {"via", text(settings.access.via)},
        {"pacing", settings.fabric
                       ? cat(settings.access.pacing.window, '/', settings.access.pacing.node_window, '/',
                             settings.access.pacing.smp_window, '/', settings.access.pacing.retries, '/',
                             compact(in_seconds(settings.access.pacing.timeout)))
                       : ""},
        {"all", settings.selection.port_filter == PortFilter::kEverything ? "yes" : ""},
        {"all-netns", settings.selection.in_all_namespaces ? "yes" : ""},
        {"sparse", settings.sparse ? "yes" : ""},
        {"cables", settings.cables ? compact(in_seconds(settings.cable_refresh)) : ""},
        {"help", settings.help ? "yes" : ""},
        {"version", settings.version ? "yes" : ""}};
    std::string meaning = "exporter";
    for (const auto& [name, value] : parts) append(meaning, value.empty() ? "" : cat(' ', name, '=', value));
    return meaning;
}

std::string meaning_of(const cli::Invocation& invocation) {
    std::string meaning = cat('<', invocation.path, '>');
    for (const auto& [word, value] : invocation.arguments.given())
        append(meaning, " [", word->keyword.empty() ? word->value : word->keyword, value ? '=' + *value : "",
               ']');
    const commands::Options options = commands::options_of(invocation.options);
    const mad::Pacing usual;
    const std::pair<bool, std::string> flags[] = {
        {options.format.json, "json"},
        {options.format.pretty, "pretty"},
        {options.format.oneline, "oneline"},
        {options.format.details, "details"},
        {options.format.csv, "csv"},
        {options.force, "force"},
        {options.yes, "yes"},
        {options.all, "all"},
        {options.all_netns, "all-netns"},
        {options.timeout.has_value(),
         "timeout=" + compact(in_seconds(options.timeout.value_or(Nanoseconds{})))},
        {options.help, "help"},
        {options.version, "version"},
        {options.batch.has_value(), "batch=" + options.batch.value_or("")},
        {options.sysfs.has_value(), "sysfs=" + options.sysfs.value_or("")},
        {options.jobs.has_value(), cat("jobs=", options.jobs.value_or(0))},
        {options.access.pacing.window != usual.window, cat("window=", options.access.pacing.window)},
        {options.access.pacing.node_window != usual.node_window,
         cat("node-window=", options.access.pacing.node_window)},
        {options.access.pacing.smp_window != usual.smp_window,
         cat("smp-window=", options.access.pacing.smp_window)},
        {options.access.pacing.retries != usual.retries, cat("retries=", options.access.pacing.retries)},
        {options.access.pacing.timeout != usual.timeout,
         "mad-timeout=" + compact(in_seconds(options.access.pacing.timeout))}};
    for (const auto& [is_set, name] : flags) append(meaning, is_set ? " --" + name : "");
    return meaning;
}

std::string meaning_of(const std::string& line) {
    const std::vector<std::string> words = split_words(line);
    try {
        if (words.at(0) == "rdmastat-exporter") return settings_of({words.begin() + 1, words.end()});
        cli::Parser parser(commands::grammar());
        for (const std::string& word : std::span(words).subspan(1)) parser.feed(word);
        return meaning_of(parser.finish());
    } catch (const Error& error) {
        return cat("refused: ", error.what());
    }
}

TEST(Released, CommandLinesParseToTheSameCommand) {
    expect_as_released("command-lines.txt", [](const std::string& line) { return Facts{meaning_of(line)}; });
}

// "rdmastat watch {interval} 1" gives the beginnings of that word which mean the same as all of it.
TEST(Released, AbbreviationsKeepTheirMeaning) {
    expect_as_released("abbreviations.txt", [](const std::string& line) {
        const size_t open = line.find('{');
        const size_t close = line.find('}');
        const auto meaning_with = [&](size_t letters) {
            return meaning_of(
                cat(line.substr(0, open), line.substr(open + 1, letters), line.substr(close + 1)));
        };
        const std::string whole = meaning_with(close - open - 1);
        Facts beginnings;
        for (size_t letters = 1; letters < close - open; ++letters) {
            if (!whole.starts_with("refused") && meaning_with(letters) == whole)
                beginnings.push_back(line.substr(open + 1, letters));
        }
        return Facts{join(beginnings, " ")};
    });
}

}  // namespace
}  // namespace rdmastat::test
