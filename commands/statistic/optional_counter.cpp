#include "commands/statistic/optional_counter.h"

#include <map>

#include "base/text.h"
#include "commands/families.h"
#include "commands/parameters.h"
#include "commands/statistic/changes.h"
#include "commands/statistic/listing.h"
#include "counters/optional_edit.h"
#include "host/hw_counters.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<OptionalCounterEdit> kEdit{
    {.keyword = "optional-counters",
     .value = "NAME,...|+NAME,-NAME,...|all",
     .offer = kOfferOptionalCounters,
     .value_may_start_with_dash = true,
     .summary = "The new list, or changes to it. 'mode supported' has the names."},
    OptionalCounterEdit::parse};
constexpr Word kEveryCounter{{.keyword = "optional-counters", .summary = "What to disable."}};

auto reader(Context& context) {
    return [&context](netlink::Client& rdma, const Link& link) {
        return host::read_optional_counters(rdma, link, context.machine.sysfs());
    };
}

void list(Context& context, const Arguments& arguments, bool supported) {
    const LinkSelection selection = context.selection(arguments);
    const auto print = [&](output::StatisticPrinter& printer, const Link& link,
                           const std::optional<OptionalCounters>& counters) {
        if (!counters && selection.names(link)) context.report(link, host::kNoHwCounters);
        if (!counters) return;
        const std::vector<std::string> names = names_of(supported ? *counters : only_enabled(*counters));
        if (!names.empty())
            printer.name_list(link, supported ? "supported optional-counters" : "optional-counters", names);
    };
    list_links(context, context.machine.select(selection), context.jobs(), reader(context), print);
}

void list_enabled(Context& context, const Arguments& arguments) { list(context, arguments, false); }
void list_supported(Context& context, const Arguments& arguments) { list(context, arguments, true); }

// Returns how many ports the edit applied to.
size_t apply(Context& context, const LinkSelection& selection, const OptionalCounterEdit& edit) {
    struct Change {
        OptionalCounters before;
        OptionalCounters after;
    };
    std::vector<Link> links;
    std::map<std::string, Change> changes;
    for (const auto& [link, counters, failure] :
         context.machine.read_each(context.machine.select(selection), context.jobs(), reader(context))) {
        try {
            if (!counters) throw Error(failure);
            const OptionalCounters before = counters->value_or(OptionalCounters{});
            if (before.empty() && !selection.names(link)) continue;
            if (!*counters) throw Error(std::string(host::kNoHwCounters));
            changes[link.name()] = {before, edit.applied_to(before)};
            links.push_back(link);
        } catch (const Error& error) {
            throw Error(cat(link.name(), ": ", error.what(), "; nothing was changed"));
        }
    }
    change_links(context, links, [&](const Link& link) {
        const Change& change = changes.at(link.name());
        write_optional_counters(context.machine.rdma(), link, change.after);
        return change.before != change.after;
    });
    return links.size();
}

void set_optional(Context& context, const Arguments& arguments) {
    if (apply(context, context.selection(arguments), *arguments.get(kEdit)) == 0) {
        throw Error("none of these ports has optional counters; nothing was changed");
    }
    print_no_records(context);
}

void unset_optional(Context& context, const Arguments& arguments) {
    apply(context, context.selection(arguments), OptionalCounterEdit::parse("-all"));
    print_no_records(context);
}

constexpr Slot kSetSlots[] = {{&kLink, Use::kRequired}, {&kEdit, Use::kRequired}};
constexpr Slot kUnsetSlots[] = {{&kLink, Use::kRequired}, {&kEveryCounter, Use::kRequired}};

constexpr Command kOptionalCounterCommands[] = {
    {{"mode", kListingSlots, &kStatistic, "Show which optional counters are enabled.", "mode link mlx5_0/1",
      kTakesAllNetns},
     list_enabled},
    {{"mode supported", kListingSlots, &kStatistic, "Show which optional counters each port has.",
      "mode supported", kTakesAllNetns},
     list_supported},
    {{"set", kSetSlots, &kStatistic, "Replace or edit the list of enabled optional counters.",
      "set link all optional-counters +cc_rx_cnp_pkts"},
     set_optional},
    {{"unset", kUnsetSlots, &kStatistic, "Disable all optional counters.",
      "unset link all optional-counters"},
     unset_optional},
};

}  // namespace

void write_optional_counters(netlink::Client& rdma, const Link& link, const OptionalCounters& wanted) {
    std::vector<uint32_t> indexes;
    for (const OptionalCounter& counter : only_enabled(wanted)) indexes.push_back(counter.index);
    try {
        rdma.enable_optional_counters(link, indexes);
    } catch (const netlink::Refusal& refusal) {
        throw_if_unprivileged(refusal);
        // The kernel switches them one by one and stops at the first failure.
        std::string message = cat("cannot change the optional counters: ", refusal.what(), "; see dmesg");
        if (const auto now =
                host::unless_invalid([&] { return only_enabled(rdma.optional_counters(link)); })) {
            append(message, "; enabled now: ", now->empty() ? "none" : join(names_of(*now), ","));
        }
        throw Error(message);
    }
}

std::span<const Command> optional_counter_commands() { return kOptionalCounterCommands; }

}  // namespace rdmastat::commands
