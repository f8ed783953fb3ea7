#include "commands/options.h"

#include "mad/options.h"

namespace rdmastat::commands {
namespace {

// Those without a summary stand in the overview, and not in the help of each command.
constexpr Word kJson{{.keyword = "json", .summary = "Print JSON."}};
constexpr Word kPretty{{.keyword = "pretty"}};
constexpr Word kOneLine{{.keyword = "oneline"}};
constexpr Word kDetails{{.keyword = "details"}};
constexpr Word kRaw{{.keyword = "raw"}};
constexpr Word kForce{{.keyword = "force"}};
constexpr Parameter<uint32_t> kJobs{{.keyword = "jobs", .value = "N"}, cli::parse_number<1, 256>};
constexpr Parameter<std::string> kSysfs{{.keyword = "sysfs",
                                         .value = "DIR",
                                         .offer = cli::kOfferFiles,
                                         .summary = "Read DIR/class/infiniband, and not this kernel."},
                                        cli::parse_file_name};
constexpr Word kCsv{{.keyword = "csv", .summary = "Print CSV.", .company = {.excludes = "--json"}}};
constexpr Word kYes{{.keyword = "yes", .summary = "Really clear the counters of the whole fabric."}};
constexpr Parameter<Nanoseconds> kTimeout{
    {.keyword = "timeout", .value = "TIME", .summary = "Give up on a local device that hangs (5 s)."},
    cli::parse_interval};
constexpr Word kAllPorts{{.keyword = "all",
                          .synonym = "all",
                          .summary = "Also planes, representors and bridges. Needs no dashes."}};
constexpr Word kAllNetns{{.keyword = "all-netns", .summary = "Also the devices of pods. Needs root."}};

constexpr cli::Option kOptions[] = {
    {'j', &kJson},
    {'p', &kPretty},
    {'o', &kOneLine},
    {'d', &kDetails},
    {'r', &kRaw},
    {'b', &kBatch},
    {'f', &kForce},
    {'V', &cli::kVersion},
    {'h', &cli::kHelp},
    {0, &kCsv, kTakesCsv},
    {0, &kYes, kTakesYes},
    {0, &kAllPorts, kTakesAll},
    {0, &kAllNetns, kTakesAllNetns},
    {0, &kSysfs, kTakesSysfs},
    {0, &mad::kNameMap, kTakesPacing},
    {0, &mad::kKeyFile, kTakesPacing},
    {0, &mad::kServiceLevel, kTakesPacing},
    {0, &kJobs},
    {0, &kTimeout, kTakesTimeout},
    {0, &mad::kMadTimeout, kTakesPacing},
    {0, &mad::kRetries, kTakesPacing},
    {0, &mad::kWindow, kTakesPacing},
    {0, &mad::kNodeWindow, kTakesPacing},
    {0, &mad::kSmpWindow, kTakesPacing},
};

}  // namespace

std::span<const cli::Option> all_options() { return kOptions; }

Options options_of(const Arguments& given) {
    return {.format = {.json = given.has(kJson),
                       .pretty = given.has(kPretty),
                       .oneline = given.has(kOneLine),
                       .details = given.has(kDetails),
                       .csv = given.has(kCsv)},
            .version = given.has(cli::kVersion),
            .help = given.has(cli::kHelp),
            .force = given.has(kForce),
            .batch = given.get(kBatch),
            .jobs = given.get(kJobs),
            .timeout = given.get(kTimeout),
            .sysfs = given.get(kSysfs),
            .yes = given.has(kYes),
            .all = given.has(kAllPorts),
            .all_netns = given.has(kAllNetns),
            .raw = given.has(kRaw),
            .access = mad::access_of(given)};
}

}  // namespace rdmastat::commands
