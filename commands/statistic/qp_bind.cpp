#include <algorithm>

#include "base/text.h"
#include "commands/families.h"
#include "commands/parameters.h"
#include "commands/qp_filter.h"
#include "commands/statistic/changes.h"
#include "host/jobs/bindings.h"
#include "output/statistic/printer.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<uint32_t> kSetId{{.keyword = "cntn", .value = "N", .summary = "The counter set."},
                                     cli::parse_number<0>};
constexpr Parameter<uint32_t> kPid{{.keyword = "pid", .value = "PID", .summary = "All QPs of this process."},
                                   cli::parse_number<0>};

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

void bind(Context& context, const Arguments& arguments) {
    const std::optional<NumberSet> numbers = arguments.get(kQpNumbers);
    const std::optional<uint32_t> pid = arguments.get(kPid);
    if (numbers.has_value() == pid.has_value()) throw Error("'qp bind' needs either lqpn VALUES or pid PID");
    on_one_port(context, arguments, [&](host::Bindings& bindings, const Link& link) {
        const std::optional<uint32_t> wanted_id = arguments.get(kSetId);
        const uint32_t id =
            bindings.bind(pid ? bindings.qps_of_process(*pid, host::ProcessTable(context.machine.sources()))
                              : bindings.qps_numbered(*numbers),
                          wanted_id);
        output::StatisticPrinter printer(context.out, context.format());
        if (context.format().details) printer.binding(link, id);
        printer.finish();
    });
}

void unbind(Context& context, const Arguments& arguments) {
    on_one_port(context, arguments, [&](host::Bindings& bindings, const Link& /*link*/) {
        const uint32_t id = *arguments.get(kSetId);
        const std::optional<NumberSet> numbers = arguments.get(kQpNumbers);
        if (numbers) return bindings.unbind(bindings.qps_numbered(*numbers), id);
        bindings.unbind_all(id);
    });
    print_no_records(context);
}

constexpr Slot kBindSlots[] = {{&kLink, Use::kRequired, "The one port."},
                               {&kQpNumbers, Use::kOptional, "These QPs, such as 17 or 17-20."},
                               {&kPid},
                               {&kSetId, Use::kOptional, "To this set, and not to a new one."}};
constexpr Slot kUnbindSlots[] = {{&kLink, Use::kRequired, "The one port."},
                                 {&kSetId, Use::kRequired},
                                 {&kQpNumbers, Use::kOptional, "Only these QPs, and not all of the set."}};

constexpr Command kQpBindCommands[] = {
    {{"qp bind", kBindSlots, &kStatistic, "Bind QPs to one counter set. -d prints its id.",
      "-d qp bind link mlx5_0/1 pid 4242"},
     bind},
    {{"qp unbind", kUnbindSlots, &kStatistic, "Unbind QPs from a counter set.",
      "qp unbind link mlx5_0/1 cntn 4"},
     unbind},
};

}  // namespace

std::span<const Command> qp_bind_commands() { return kQpBindCommands; }

}  // namespace rdmastat::commands
