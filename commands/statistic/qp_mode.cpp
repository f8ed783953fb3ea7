#include "base/text.h"
#include "commands/families.h"
#include "commands/parameters.h"
#include "commands/statistic/changes.h"
#include "commands/statistic/listing.h"
#include "host/hw_counters.h"

namespace rdmastat::commands {
namespace {

AutoMode parse_criteria(std::string_view text) {
    AutoMode mode;
    if (abbreviates(text, "off")) return mode;
    for (const std::string_view item : split(text, ',')) {
        (cli::parse_choice(item, "type|pid") == "type" ? mode.by_type : mode.by_pid) = true;
    }
    return mode;
}

bool parse_switch(std::string_view text) { return cli::parse_choice(text, "on|off") == "on"; }

constexpr Parameter<AutoMode> kCriteria{{.keyword = "auto",
                                         .value = "type|pid|type,pid|off",
                                         .offer = cli::kOfferChoices,
                                         .summary = "What QPs must have in common to share a set, or off."},
                                        parse_criteria};
constexpr Word kOn{{.keyword = "on", .summary = "Follows the criteria."}};
constexpr Parameter<bool> kOptionalCounters{
    {.keyword = "optional-counters",
     .value = "on|off",
     .offer = cli::kOfferChoices,
     .summary = "Whether the sets count optional counters too. Needs Linux 6.15."},
    parse_switch};

void show_auto_mode(Context& context, const Arguments& arguments) {
    const auto read = [](netlink::Client& rdma, const Link& link) {
        return host::with_statistics(rdma, link, [&] { return rdma.auto_mode(link); });
    };
    // One at a time: the kernel passes this answer through static variables, so concurrent requests can swap
    // them.
    list_links(context, context.machine.select(context.selection(arguments)), {.workers = 1}, read,
               std::mem_fn(&output::StatisticPrinter::auto_mode));
}

AutoMode mode_of(const Arguments& arguments) {
    AutoMode mode = *arguments.get(kCriteria);
    mode.optional_counters = arguments.get(kOptionalCounters);
    if (mode.is_on() && !arguments.has(kOn))
        throw Error("expected 'on' after the criteria; 'auto off' turns auto mode off");
    if (!mode.is_on() && (arguments.has(kOn) || mode.optional_counters))
        throw Error("expected nothing after 'auto off'");
    return mode;
}

std::string explain_refusal(const netlink::Refusal& refusal, const Link& link, const AutoMode& mode) {
    if (refusal.code() == EOPNOTSUPP) return "the driver has no QP counters";
    if (refusal.code() == EBUSY) {
        return cat(refusal.what(), "; first run 'qp set link ", link.name(),
                   " auto off', and 'qp unbind' for each counter in 'qp show'");
    }
    if (refusal.code() == EINVAL && mode.optional_counters.value_or(false)) {
        return "the kernel is too old: 'optional-counters on' needs Linux 6.15";
    }
    return refusal.what();
}

void set_auto_mode(Context& context, const Arguments& arguments) {
    const AutoMode mode = mode_of(arguments);
    const LinkSelection selection = context.selection(arguments);
    netlink::Client& rdma = context.machine.rdma();
    size_t accepted = 0;
    change_links(context, context.machine.select(selection), [&](const Link& link) {
        try {
            host::with_statistics(rdma, link, [&] { rdma.set_auto_mode(link, mode); });
            ++accepted;
            return true;
        } catch (const netlink::Refusal& refusal) {
            throw_if_unprivileged(refusal);
            if (refusal.code() == EOPNOTSUPP && !selection.names(link)) return false;
            throw Error("cannot set auto mode: " + explain_refusal(refusal, link, mode));
        }
    });
    if (mode.is_on() && accepted == 0 && context.problems().empty())
        throw Error("none of these ports has QP counters");
    print_no_records(context);
}

constexpr Slot kAutoSlots[] = {
    {&kLink, Use::kRequired}, {&kCriteria, Use::kRequired}, {&kOn}, {&kOptionalCounters}};

constexpr Command kQpModeCommands[] = {
    {{"qp mode", kListingSlots, &kStatistic, "Show whether each port binds new QPs by itself.",
      "qp mode link mlx5_0", kTakesAllNetns},
     show_auto_mode},
    {{"qp set", kAutoSlots, &kStatistic, "Give new QPs a counter set for each type or process.",
      "qp set link mlx5_0 auto pid on"},
     set_auto_mode},
};

}  // namespace

std::span<const Command> qp_mode_commands() { return kQpModeCommands; }

}  // namespace rdmastat::commands
