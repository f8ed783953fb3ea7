#include <algorithm>

#include "base/text.h"
#include "commands/families.h"
#include "commands/parameters.h"
#include "commands/qp_filter.h"
#include "commands/statistic/changes.h"
#include "host/bindings.h"
#include "output/statistic/printer.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<uint32_t> kSetId{{.keyword = "cntn", .value = "N"}, parse_number};
constexpr Parameter<uint32_t> kPid{{.keyword = "pid", .value = "PID"}, parse_number};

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
            bindings.bind(pid ? bindings.qps_of_process(*pid) : bindings.qps_numbered(*numbers), wanted_id);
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

constexpr Slot kBindSlots[] = {{&kLink, Use::kRequired}, {&kQpNumbers}, {&kPid}, {&kSetId}};
constexpr Slot kUnbindSlots[] = {{&kLink, Use::kRequired}, {&kSetId, Use::kRequired}, {&kQpNumbers}};

constexpr Command kQpBindCommands[] = {
    {"qp bind", kBindSlots, bind, "Bind QPs, or all of a process's, to one counter set; -d prints its id."},
    {"qp unbind", kUnbindSlots, unbind, "Unbind QPs from a counter set; without lqpn, all of them."},
};

}  // namespace

std::span<const Command> qp_bind_commands() { return kQpBindCommands; }

}  // namespace rdmastat::commands
