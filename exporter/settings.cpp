#include "exporter/settings.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/values.h"

namespace rdmastat::exporter {
namespace {

using Value = std::string_view;

// The server has a syntax of its own for lists, TLS and redirects, so only a plain address may reach it.
std::string parse_address(Value text) {
    const size_t colon = std::min(text.rfind(':'), text.size());
    std::string host(text.substr(0, colon));
    if (host.empty()) host = "0.0.0.0";
    if (host == "localhost") host = "127.0.0.1";
    const bool is_six = host.starts_with('[') && host.ends_with(']');
    const std::optional<uint16_t> port = to_number<uint16_t>(text.substr(std::min(colon + 1, text.size())));
    in6_addr parsed{};
    if (!port || inet_pton(is_six ? AF_INET6 : AF_INET,
                           (is_six ? host.substr(1, host.size() - 2) : host).c_str(), &parsed) != 1) {
        throw Error(quote(text) + " is not ADDR:PORT, such as 127.0.0.1:9879 or [::]:9879");
    }
    return cat(host, ':', *port);
}

void add_patterns(LinkPatterns& patterns, Value text) {
    std::ranges::move(parse_link_patterns(text), std::back_inserter(patterns));
}

struct Flag {
    std::string_view name;
    std::string_view value;
    std::string_view summary;
    void (*apply)(Settings&, Value);
    std::string_view synonym = {};
};

constexpr Flag kFlags[] = {
    {"--listen", "ADDR:PORT", "serve /metrics there (127.0.0.1:9879)",
     [](Settings& s, Value v) { s.listen = parse_address(v); }},
    {"--once", "", "print one scrape and exit", [](Settings& s, Value) { s.once = true; }},
    {"--output", "FILE", "with --once, replace FILE atomically", [](Settings& s, Value v) { s.output = v; }},
    {"--link", "DEV[/PORT]", "only these ports; lists and globs too",
     [](Settings& s, Value v) { add_patterns(s.selection.wanted, v); }, "link"},
    {"--exclude", "GLOB", "never read these",
     [](Settings& s, Value v) { add_patterns(s.selection.excluded, v); }, "exclude"},
    {"--sysfs", "DIR", "take devices and counters from DIR/class/infiniband alone",
     [](Settings& s, Value v) { s.sysfs = v; }},
    {"--timeout", "SECONDS", "answer without the ports that take longer (5)",
     [](Settings& s, Value v) { s.timeout = parse_interval(v); }},
    {"--processes", "", "add series for each process and job",
     [](Settings& s, Value) { s.processes = true; }},
    {"--max-processes", "N", "at most so many of each (100)",
     [](Settings& s, Value v) { s.most_processes = parse_count(v); }},
    {"--fabric", "", "add every linked port of the InfiniBand fabric",
     [](Settings& s, Value) { s.fabric = true; }},
    {"--via", "DEV/PORT", "the local port for that", [](Settings& s, Value v) { add_patterns(s.via, v); },
     "via"},
    {"--refresh", "SECONDS", "discover its topology again after (300)",
     [](Settings& s, Value v) { s.refresh = parse_interval(v); }},
    {"--window", "N", "at most N queries in flight (64)",
     [](Settings& s, Value v) { s.pacing.window = mad::parse_window(v); }},
    {"--node-window", "N", "at most N of them for one node (2)",
     [](Settings& s, Value v) { s.pacing.node_window = mad::parse_window(v); }},
    {"--smp-window", "N", "at most N of them on VL15 (8)",
     [](Settings& s, Value v) { s.pacing.smp_window = mad::parse_window(v); }},
    {"--mad-timeout", "SECONDS", "wait so long for each answer (0.5)",
     [](Settings& s, Value v) { s.pacing.timeout = parse_interval(v); }},
    {"--retries", "N", "then ask again up to N times (2)",
     [](Settings& s, Value v) { s.pacing.retries = mad::parse_retries(v); }},
    {"--version", "", "print the version", [](Settings& s, Value) { s.version = true; }, "-V"},
    {"--help", "", "print help", [](Settings& s, Value) { s.help = true; }, "-h"},
};

void apply(std::span<const std::string>& words, Settings& settings) {
    const Value word = words.front();
    words = words.subspan(1);
    const Value name = word.substr(0, word.find('='));
    const auto* flag = std::ranges::find_if(
        kFlags, [&](const Flag& f) { return !name.empty() && (name == f.name || name == f.synonym); });
    if (flag == std::end(kFlags))
        throw Error(cat("unexpected word ", quote(word), "; expected ", join(kFlags, ", ", &Flag::name)));

    Value value = word.substr(std::min(name.size() + 1, word.size()));
    if (flag->value.empty() && name != word) throw Error(cat(name, " takes no value"));
    if (!flag->value.empty() && name == word && !words.empty()) {
        value = words.front();
        words = words.subspan(1);
    }
    if (!flag->value.empty() && value.empty()) throw Error(cat(name, " needs ", flag->value));
    try {
        flag->apply(settings, value);
    } catch (const Error& error) {
        throw Error(cat(name, ": ", error.what()));
    }
}

}  // namespace

Settings parse_settings(std::span<const std::string> words) {
    Settings settings;
    while (!words.empty()) apply(words, settings);
    if (settings.output && !settings.once) throw Error("--output needs --once");
    if (!settings.via.empty() && !settings.fabric) throw Error("--via needs --fabric");
    if (settings.processes && settings.sysfs)
        throw Error("--processes needs netlink, which --sysfs leaves out");
    return settings;
}

std::string usage() {
    constexpr size_t kSummaryColumn = 28;
    std::string text = "Usage: rdmastat-exporter [OPTIONS]\n\n";
    for (const Flag& flag : kFlags) {
        std::string line = cat("  ", flag.name, ' ', flag.value);
        line.resize(kSummaryColumn, ' ');
        append(text, line, flag.summary, '\n');
    }
    return text + "\nSee rdmastat-exporter(8).\n";
}

}  // namespace rdmastat::exporter
