#include "exporter/settings.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "files/threshold_file.h"
#include "health/words.h"
#include "host/setup/link_names.h"
#include "mad/options.h"

namespace rdmastat::exporter {
namespace {

using cli::Parameter;
using cli::Word;

// No name is looked up, so that starting never waits for DNS.
std::string parse_address(std::string_view text) {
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

constexpr Parameter<std::string> kListen{
    {.keyword = "listen", .value = "ADDR:PORT", .summary = "Serve /metrics there (127.0.0.1:9879)."},
    parse_address};
constexpr Word kOnce{{.keyword = "once", .summary = "Print one scrape and exit."}};
constexpr Parameter<std::string> kOutput{{.keyword = "output",
                                          .value = "FILE",
                                          .summary = "Replace FILE atomically.",
                                          .company = {.needs = "--once"}},
                                         cli::parse_file_name};
constexpr Parameter<LinkPatterns> kLink{{.keyword = "link",
                                         .value = "DEV[/PORT]",
                                         .synonym = "link",
                                         .summary = "Only these ports; lists and globs too."},
                                        parse_link_patterns};
constexpr Parameter<LinkPatterns> kExclude{{.keyword = "exclude",
                                            .value = "GLOB",
                                            .synonym = "exclude",
                                            .summary = "Never read these devices or ports."},
                                           parse_link_patterns};
constexpr Parameter<std::string> kSysfs{
    {.keyword = "sysfs", .value = "DIR", .summary = "Read DIR/class/infiniband, and not this kernel."},
    cli::parse_file_name};
constexpr Parameter<Nanoseconds> kTimeout{
    {.keyword = "timeout", .value = "TIME", .summary = "Answer without the ports that take longer (5 s)."},
    cli::parse_interval};
constexpr Word kProcesses{{.keyword = "processes",
                           .summary = "Add series for each process and job.",
                           .company = {.excludes = "--sysfs", .reason = "a sysfs tree has no processes"}}};
constexpr Parameter<uint32_t> kMostProcesses{
    {.keyword = "max-processes", .value = "N", .summary = "At most so many of each (100)."},
    cli::parse_number<1>};
constexpr Word kFabric{{.keyword = "fabric", .summary = "Add every linked port of the InfiniBand fabric."}};
constexpr Parameter<LinkPatterns> kVia{{.keyword = "via",
                                        .value = "DEV/PORT",
                                        .synonym = "via",
                                        .summary = "The local port to enter it by.",
                                        .company = {.needs = "--fabric"}},
                                       parse_link_patterns};
constexpr Parameter<Nanoseconds> kRefresh{
    {.keyword = "refresh", .value = "TIME", .summary = "Discover its topology again after this time (5m)."},
    cli::parse_interval};
constexpr Word kAllPorts{
    {.keyword = "all", .summary = "Also planes, representors and bridges, so sums count twice."}};
constexpr Word kAllNetns{{.keyword = "all-netns", .summary = "Also the devices of pods. Needs root."}};
constexpr Word kSparse{{.keyword = "sparse", .summary = "Leave out the counters that are 0."}};
constexpr Word kCables{
    {.keyword = "cables", .summary = "Add bit error rates, modules and the nodes' hardware."}};
constexpr Parameter<Nanoseconds> kCableRefresh{{.keyword = "cable-refresh",
                                                .value = "TIME",
                                                .summary = "Read those again after this time (15m).",
                                                .company = {.needs = "--cables"}},
                                               cli::parse_interval};

constexpr cli::Option kOptions[] = {
    {0, &kListen},          {0, &kOnce},           {0, &kOutput},       {0, &kTimeout},
    {0, &kSparse},          {0, &kLink},           {0, &kExclude},      {0, &kAllPorts},
    {0, &kAllNetns},        {0, &kSysfs},          {0, &kProcesses},    {0, &kMostProcesses},
    {0, &kCables},          {0, &kCableRefresh},   {0, &kFabric},       {0, &kVia},
    {0, &kRefresh},         {0, &mad::kNameMap},   {0, &mad::kKeyFile}, {0, &mad::kServiceLevel},
    {0, &mad::kMadTimeout}, {0, &mad::kRetries},   {0, &mad::kWindow},  {0, &mad::kNodeWindow},
    {0, &mad::kSmpWindow},  {'V', &cli::kVersion}, {'h', &cli::kHelp},
};

constexpr auto kRuleSlots =
    cli::joined_slots(kExpectSlots, kCounterRuleSlots,
                      {{&kSeverity, cli::Use::kRepeatable},
                       {.word = &kMaxBer, .use = cli::Use::kRepeatable, .company = {.needs = "--cables"}}});

// Scripts depend on this order, so released words are only ever added at the end of a line.
constexpr std::string_view kPrecedence =
    "--: listen once output link exclude sysfs timeout processes max-processes fabric via refresh "
    "window node-window smp-window mad-timeout retries version help all all-netns sl m-key-file "
    "node-name-map sparse cables cable-refresh\n"
    ": threshold thresholds increase ignore threshold-file expect max-ber version ports rate\n";

constexpr cli::Topic kManual{{}, {}, "rdmastat-exporter(8)"};
constexpr cli::Command kServe{"", kRuleSlots, &kManual,
                              "Serve RDMA counters, and the findings of 'rdmastat check', to Prometheus.",
                              "--listen :9879 expect ports 8"};

cli::Grammar grammar() { return {"rdmastat-exporter", {&kServe}, kOptions, kPrecedence}; }

}  // namespace

Settings parse_settings(std::span<const std::string> words) {
    const cli::Grammar rows = grammar();
    cli::Parser parser(rows);
    for (const std::string& word : words) parser.feed(word);
    const cli::Invocation& invocation = parser.finish();
    const cli::Arguments& given = invocation.options;

    const Settings usual;
    Settings settings{.listen = given.get(kListen).value_or(usual.listen),
                      .once = given.has(kOnce),
                      .output = given.get(kOutput),
                      .selection = {given.joined(kLink), given.joined(kExclude),
                                    given.has(kAllPorts) ? PortFilter::kEverything : PortFilter::kDistinct,
                                    given.has(kAllNetns)},
                      .sysfs = given.get(kSysfs),
                      .timeout = given.get(kTimeout).value_or(usual.timeout),
                      .processes = given.has(kProcesses),
                      .most_processes = given.get(kMostProcesses).value_or(usual.most_processes),
                      .fabric = given.has(kFabric),
                      .refresh = given.get(kRefresh).value_or(usual.refresh),
                      .access = mad::access_of(given),
                      .sparse = given.has(kSparse),
                      .cables = given.has(kCables),
                      .cable_refresh = given.get(kCableRefresh).value_or(usual.cable_refresh),
                      .ber_limits = ber_limits_of(invocation.arguments),
                      .severities = invocation.arguments.joined(kSeverity),
                      .help = given.has(cli::kHelp),
                      .version = given.has(cli::kVersion)};
    settings.access.via = given.joined(kVia);
    const host::Sources sources{settings.sysfs.value_or("/sys"), settings.sysfs.has_value(), "/proc"};
    settings.selection = host::resolve_link_names(settings.selection, sources);
    settings.access.via = host::resolve_link_names(settings.access.via, sources);
    const auto warn = [&](const std::string& message) { settings.warnings.push_back(message); };
    settings.rules = with_expectations(files::load_counter_rules(invocation.arguments, warn),
                                       settings.selection, invocation.arguments);
    if (settings.sysfs) settings.selection.require_sysfs_to_suffice();
    return settings;
}

std::string usage() { return cli::help_text(grammar(), ""); }

}  // namespace rdmastat::exporter
