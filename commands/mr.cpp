#include <algorithm>

#include "commands/families.h"
#include "commands/listing.h"
#include "commands/parameters.h"
#include "counters/number_set.h"
#include "host/hw_counters.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<NumberSet> kNumbers{{.keyword = "mrn", .value = "VALUES"}, NumberSet::parse};
constexpr Parameter<LinkPatterns> kDevice{
    {.keyword = "dev", .value = "DEV", .offer = Offer::kLinks, .synonym = "link"}, parse_link_patterns};

void show(Context& context, const Arguments& arguments) {
    const std::vector<NumberSet> filters = arguments.all(kNumbers);

    // MRs belong to a device, so one link stands for each.
    std::vector<Link> devices = context.machine.select({arguments.joined(kDevice)});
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

constexpr Slot kSlots[] = {{&kNumbers, Use::kRepeatable}, {&kDevice}};

constexpr Command kCommands[] = {
    {"mr show", kSlots, show, "Show the page-fault counters of memory regions. Also `show mr`."},
    {"mr list", kSlots, show},
    {"mr", kSlots, show},
    {"show mr", kSlots, show},
    {"list mr", kSlots, show},
};

}  // namespace

std::span<const Command> mr_commands() { return kCommands; }

}  // namespace rdmastat::commands
