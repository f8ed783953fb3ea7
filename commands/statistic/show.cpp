#include "commands/families.h"
#include "commands/parameters.h"
#include "commands/statistic/listing.h"
#include "host/hw_counters.h"

namespace rdmastat::commands {
namespace {

void show_ports(Context& context, const Arguments& arguments) {
    const LinkSelection selection = context.selection(arguments);
    const auto read = [&](netlink::Client& rdma, const Link& link) {
        return host::read_hw_counters(rdma, link, context.machine.sysfs());
    };
    const auto print = [&](output::StatisticPrinter& printer, const Link& link,
                           const std::optional<Counters>& counters) {
        if (counters) printer.port_counters(link, *counters);
        if (!counters && selection.names(link)) context.report(link, host::kNoHwCounters);
    };
    list_links(context, context.machine.select(selection), context.jobs(), read, print);
}

constexpr Command kShowCommands[] = {
    {{"show", kListingSlots, &kStatistic,
      "Show the hw counters of each port. This is the default command. -p prints one counter a line.",
      "-p show link mlx5_0/1", kTakesAllNetns},
     show_ports},
    {{.path = "list", .slots = kListingSlots, .takes = kTakesAllNetns}, show_ports},
    {{.path = "", .slots = {}, .takes = kTakesAllNetns}, show_ports},
};

}  // namespace

std::span<const Command> show_commands() { return kShowCommands; }

}  // namespace rdmastat::commands
