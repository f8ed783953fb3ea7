#include <algorithm>

#include "commands/families.h"
#include "commands/parameters.h"
#include "commands/statistic/listing.h"
#include "host/hw_counters.h"
#include "model/number_set.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<NumberSet> kNumbers{
    {.keyword = "mrn", .value = "VALUES", .summary = "Only these regions, such as 1-4,9."}, NumberSet::parse};
constexpr Parameter<LinkPatterns> kDevice{{.keyword = "dev",
                                           .value = "DEV",
                                           .offer = kOfferLinks,
                                           .synonym = "link",
                                           .summary = "Only those of this device."},
                                          parse_link_patterns};

void show_regions(Context& context, const Arguments& arguments) {
    const std::vector<NumberSet> filters = arguments.all(kNumbers);

    // MRs belong to a device, so one link stands for each.
    std::vector<Link> devices = context.machine.select(
        {.wanted = arguments.joined(kDevice), .in_all_namespaces = context.options().all_netns});
    const auto is_same_device = [](const Link& a, const Link& b) { return a.device_index == b.device_index; };
    devices.erase(std::unique(devices.begin(), devices.end(), is_same_device), devices.end());

    const auto read = [](netlink::Client& rdma, const Link& link) {
        return host::with_statistics(rdma, link, [&] { return rdma.memory_regions(link); });
    };
    const auto print = [&](output::StatisticPrinter& printer, const Link& link,
                           const std::vector<MemoryRegion>& regions) {
        for (const MemoryRegion& region : regions) {
            const auto passes = [&](const NumberSet& filter) { return filter.contains(region.number); };
            if (std::ranges::all_of(filters, passes)) printer.memory_region(link, region);
        }
    };
    list_links(context, devices, context.jobs(), read, print);
}

constexpr Slot kMrSlots[] = {{&kNumbers, Use::kRepeatable}, {&kDevice}};

constexpr Command kMrCommands[] = {
    {{"mr show", kMrSlots, &kStatistic, "Show the page-fault counters of memory regions.",
      "mr show dev mlx5_0", kTakesAllNetns},
     show_regions},
    {{.path = "mr list", .slots = kMrSlots, .takes = kTakesAllNetns}, show_regions},
    {{.path = "mr", .slots = kMrSlots, .takes = kTakesAllNetns}, show_regions},
    {{.path = "show mr", .slots = kMrSlots, .takes = kTakesAllNetns}, show_regions},
    {{.path = "list mr", .slots = kMrSlots, .takes = kTakesAllNetns}, show_regions},
};

}  // namespace

std::span<const Command> mr_commands() { return kMrCommands; }

}  // namespace rdmastat::commands
