#include "commands/families.h"
#include "commands/parameters.h"
#include "commands/qp_filter.h"
#include "commands/statistic/listing.h"
#include "host/jobs/counter_sets.h"

namespace rdmastat::commands {
namespace {

void show_sets(Context& context, const Arguments& arguments) {
    const CounterSetFilter filter = filter_of(arguments);
    const auto read = [&](netlink::Client& rdma, const Link& link) {
        return host::read_counter_sets(rdma, link, filter, context.machine.procfs());
    };
    const auto print = [&](output::StatisticPrinter& printer, const Link& link,
                           const netlink::CounterSets& found) {
        for (const CounterSet& set : found.sets) printer.counter_set(link, set);
        if (found.cut_short) context.report(link, host::kCounterSetTooLarge);
    };
    list_links(context, context.machine.select(context.selection(arguments)), context.jobs(), read, print);
}

constexpr Slot kQpShowSlots[] = {
    {&kListedLink},
    {&kSetIds, Use::kRepeatable},
    {&kQpNumbers, Use::kRepeatable},
    {&kPids, Use::kRepeatable},
    {&kQpTypes, Use::kRepeatable},
};

constexpr Command kQpShowCommands[] = {
    {{"qp show", kQpShowSlots, &kStatistic, "Show the counter sets that QPs are bound to.",
      "qp show link mlx5_0/1 pid 4242", kTakesAllNetns},
     show_sets},
    {{.path = "qp list", .slots = kQpShowSlots, .takes = kTakesAllNetns}, show_sets},
    {{.path = "qp", .slots = {}, .takes = kTakesAllNetns}, show_sets},
};

}  // namespace

std::span<const Command> qp_show_commands() { return kQpShowCommands; }

}  // namespace rdmastat::commands
