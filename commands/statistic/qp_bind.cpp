#include <algorithm>

#include "base/printable.h"
#include "base/process/signals.h"
#include "base/text.h"
#include "commands/families.h"
#include "commands/parameters.h"
#include "commands/qp_filter.h"
#include "commands/statistic/changes.h"
#include "host/jobs/owner_bindings.h"
#include "output/statistic/printer.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<uint32_t> kSetId{{.keyword = "cntn", .value = "N", .summary = "The counter set."},
                                     cli::parse_number<0>};
constexpr Parameter<uint32_t> kPid{{.keyword = "pid", .value = "PID", .summary = "All QPs of this process."},
                                   cli::parse_number<0>};
constexpr Word kEach{
    {.keyword = "each", .summary = "A set for each QP.", .company = {.excludes = "lqpn cntn"}}};

// Runs `change` on the one port that the arguments name, and puts the port in front of its errors.
template <class Change>
void on_one_port(Context& context, const Arguments& arguments, Change change) {
    const std::vector<Link> links = context.machine.select(selection_of(arguments));
    if (links.size() != 1)
        throw Error(
            cat("this command needs one port, and the link matches ", links.size(), "; write DEV/PORT"));
    try {
        host::Bindings bindings(context.machine.rdma(), links.front());
        change(bindings, links.front());
    } catch (const netlink::Refusal& refusal) {
        throw_if_unprivileged(refusal);
        throw Error(cat(links.front().name(), ": ", refusal.what()));
    } catch (const Error& error) {
        throw Error(cat(links.front().name(), ": ", error.what()));
    }
}

host::OwnerBindings of_owner(Context& context, const Arguments& arguments, std::vector<Link> links) {
    return {context.machine.rdma(),
            std::move(links),
            {arguments.get(kPid), arguments.get(kOfJob)},
            host::ProcessTable(context.machine.sources())};
}

// Returns what `change` did on all selected ports.
template <class Change>
std::vector<host::PortBinding> for_owner(Context& context, const Arguments& arguments, Change change) {
    host::OwnerBindings bindings =
        of_owner(context, arguments, context.machine.select(selection_of(arguments)));
    try {
        return change(bindings);
    } catch (const netlink::Refusal& refusal) {
        throw_if_unprivileged(refusal);
        throw;
    }
}

std::string sets_text(const std::vector<uint32_t>& ids) {
    return cat(ids.size() == 1 ? "counter set " : "counter sets ", NumberSet::of(ids).text());
}

void bind_owner(Context& context, const Arguments& arguments) {
    const std::vector<host::PortBinding> ports =
        for_owner(context, arguments,
                  [&](host::OwnerBindings& bindings) { return bindings.bind(arguments.has(kEach)); });
    if (context.format().json) {
        output::StatisticPrinter printer(context.out, context.format());
        for (const host::PortBinding& port : ports) {
            for (const uint32_t id : port.sets) printer.binding(port.link, id);
        }
        return printer.finish();
    }
    for (const host::PortBinding& port : ports) {
        std::vector<std::string> parts;
        if (port.changed > 0)
            parts.push_back(cat(plural(port.changed, "QP"), " bound to ", sets_text(port.sets)));
        if (port.unchanged > 0) parts.push_back(cat(plural(port.unchanged, "QP"), " already bound"));
        context.out.write(cat(printable(port.link.name()), ": ",
                              parts.empty() ? "its QPs have gone" : join(parts, ", "), '\n'));
    }
    if (arguments.has(kEach))
        context.out.write("Each set slows every read of its port's hw counters, so unbind afterwards.\n");
}

void unbind_owner(Context& context, const Arguments& arguments) {
    std::vector<host::PortBinding> ports =
        for_owner(context, arguments, [](host::OwnerBindings& bindings) { return bindings.unbind(); });
    for (const host::PortBinding& port : ports) {
        if (!port.failure.empty()) context.report(port.link, port.failure);
    }
    if (context.format().json) return print_no_records(context);
    std::erase_if(ports, [](const host::PortBinding& port) { return port.changed == 0; });
    for (const host::PortBinding& port : ports)
        context.out.write(cat(printable(port.link.name()), ": ", plural(port.changed, "QP"), " unbound from ",
                              sets_text(port.sets), '\n'));
    if (ports.empty() && context.problems().empty())
        context.out.write("It has no bound QP on these links.\n");
}

void bind(Context& context, const Arguments& arguments) {
    const std::optional<NumberSet> numbers = arguments.get(kQpNumbers);
    const std::optional<uint32_t> pid = arguments.get(kPid);
    if (!numbers && !pid && !arguments.has(kOfJob))
        throw Error("'qp bind' needs job ID, pid PID or lqpn VALUES");
    // Ctrl-C must not leave it half done.
    const HeldSignals signals;
    // The forms that name one port are silent and strict, like `rdma statistic qp bind`.
    const bool is_one_set = numbers || arguments.has(kSetId) ||
                            (pid && !arguments.has(kEach) && arguments.has(kLink) &&
                             context.machine.select(selection_of(arguments)).size() == 1);
    if (!is_one_set) return bind_owner(context, arguments);
    on_one_port(context, arguments, [&](host::Bindings& bindings, const Link& link) {
        const uint32_t id = bindings.bind(
            numbers ? bindings.qps_numbered(*numbers) : of_owner(context, arguments, {link}).qps_on_port(),
            arguments.get(kSetId));
        output::StatisticPrinter printer(context.out, context.format());
        if (context.format().details) printer.binding(link, id);
        printer.finish();
    });
}

void unbind(Context& context, const Arguments& arguments) {
    const HeldSignals signals;
    if (arguments.has(kPid) || arguments.has(kOfJob)) return unbind_owner(context, arguments);
    if (!arguments.has(kSetId)) throw Error("'qp unbind' needs job ID, pid PID or cntn N");
    on_one_port(context, arguments, [&](host::Bindings& bindings, const Link& /*link*/) {
        const uint32_t id = *arguments.get(kSetId);
        const std::optional<NumberSet> numbers = arguments.get(kQpNumbers);
        if (numbers) return bindings.unbind(bindings.qps_numbered(*numbers), id);
        bindings.unbind_all(id);
    });
    print_no_records(context);
}

constexpr Slot kBindSlots[] = {
    {&kOfJob,
     Use::kOptional,
     "All QPs of this Slurm job, pod or container.",
     nullptr,
     {.excludes = "pid lqpn cntn"}},
    {&kPid, Use::kOptional, {}, nullptr, {.excludes = "lqpn"}},
    {&kEach},
    {&kLink, Use::kOptional, "Only these ports."},
    kExcludeSlot,
    {&kQpNumbers, Use::kOptional, "These QPs of one port, such as 17 or 17-20.", nullptr, {.needs = "link"}},
    {&kSetId, Use::kOptional, "To this set, and not to a new one.", nullptr, {.needs = "link"}}};
constexpr Slot kUnbindSlots[] = {
    {&kOfJob,
     Use::kOptional,
     "All QPs of this Slurm job, pod or container.",
     nullptr,
     {.excludes = "pid lqpn cntn"}},
    {&kPid, Use::kOptional, {}, nullptr, {.excludes = "lqpn cntn"}},
    {&kEach, Use::kOptional, "May stay from 'qp bind', and changes nothing."},
    {&kLink, Use::kOptional, "Only these ports."},
    kExcludeSlot,
    {&kSetId, Use::kOptional, "The QPs in this set of one port.", nullptr, {.needs = "link"}},
    {&kQpNumbers, Use::kOptional, "Only these QPs, and not all of the set.", nullptr, {.needs = "cntn"}}};

constexpr Command kQpBindCommands[] = {
    {{"qp bind", kBindSlots, &kStatistic, "Give QPs a counter set of their own, one on each port.",
      "qp bind job 42 each"},
     bind},
    {{"qp unbind", kUnbindSlots, &kStatistic, "Unbind QPs from their counter sets.", "qp unbind job 42"},
     unbind},
};

}  // namespace

std::span<const Command> qp_bind_commands() { return kQpBindCommands; }

}  // namespace rdmastat::commands
