#include <algorithm>
#include <set>

#include "base/text.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/host/set_sampling.h"
#include "commands/parameters.h"
#include "commands/qp_filter.h"
#include "host/hw_counters.h"
#include "host/jobs/counter_sets.h"
#include "host/jobs/usage.h"
#include "output/host/consumers.h"

namespace rdmastat::commands {
namespace {

constexpr Word kByJob{
    {.keyword = "by job", .summary = "Sum up the processes of each Slurm job, pod or container."}};

std::vector<Consumer> read_consumers(Context& context, host::LinkTracker& tracker,
                                     const std::vector<Link>& links, const std::vector<SetSample>* earlier,
                                     Grouping grouping) {
    std::map<std::string, std::vector<Link>> ports;
    std::vector<Link> devices;
    for (std::vector<Link>& group : by_device(links))
        ports[devices.emplace_back(group.front()).device] = std::move(group);
    const auto read = [ports, sources = tracker.sources()](netlink::Client& rdma, const Link& device) {
        return host::read_usage(rdma, ports.at(device.device), sources);
    };

    std::vector<Consumer> consumers;
    for (const auto& [device, usage, failure] : context.machine.read_each(devices, tracker.limits(), read)) {
        if (usage) {
            for (Consumer& consumer : consumers_of(*usage, earlier, grouping))
                consumers.emplace_back(std::move(consumer)).netns = device.netns;
            for (const Link& link : usage->cut_short) context.report(link, host::kCounterSetTooLarge);
        } else if (std::ranges::count(tracker.current(), device.device_index, &Link::device_index) > 0) {
            context.report(cat(device.device, ": ", failure));
        }
    }
    return consumers;
}

void advise(Context& context, const std::vector<Consumer>& consumers, const std::vector<Link>& links) {
    std::set<std::string> advised;
    for (const Consumer& consumer : consumers) {
        const auto link = std::ranges::find(links, consumer.link_name(), &Link::name);
        const bool has_unbound_qps = consumer.bound_qps && *consumer.bound_qps < consumer.qps;
        // Binding takes no --all-netns.
        if (link == links.end() || link->netns || !has_unbound_qps || !advised.insert(link->name()).second)
            continue;
        const auto mode = host::unless_invalid([&] { return context.machine.rdma().auto_mode(*link); });
        context.out.write('\n' + output::binding_advice(consumer, mode && mode->is_on()));
    }
}

void ps(Context& context, const Arguments& arguments) {
    const Grouping grouping = arguments.has(kByJob) ? Grouping::kByJob : Grouping::kByProcess;
    host::LinkTracker tracker = tracker_for(context, arguments);
    std::vector<Link> links = tracker.first();

    std::optional<std::vector<SetSample>> earlier;
    if (const std::optional<Nanoseconds> interval = arguments.get(kInterval)) {
        Ticker ticker(context.machine.clock(), *interval);
        std::vector<std::string> problems;
        earlier = sample_sets(tracker, links, problems);
        for (const std::string& problem : problems) context.report(problem);
        context.machine.clock().sleep_until(ticker.next());
        links = tracker.current();
    }
    std::vector<Consumer> consumers =
        read_consumers(context, tracker, links, earlier ? &*earlier : nullptr, grouping);
    const bool has_ownerless_qps =
        std::ranges::any_of(consumers, [](const Consumer& consumer) { return consumer.pids.empty(); });
    for (const NumberSet& pids : arguments.all(kPids))
        std::erase_if(consumers, [&](const Consumer& consumer) { return !consumer.is_among(pids); });

    if (context.format().json) {
        return context.print_json(
            consumers, [&](const Consumer& consumer) { return output::consumer_json(consumer, grouping); });
    }
    if (consumers.empty() && context.problems().empty())
        context.out.write(cat(arguments.has(kPids) ? "No such" : "No", " process has a QP on these links",
                              has_ownerless_qps ? ", unless it is one whose owner is not visible" : "",
                              ".\n"));
    if (consumers.empty()) return;
    context.out.write(output::consumers_text(consumers, grouping));
    advise(context, consumers, links);
}

constexpr Slot kPsSlots[] = {
    kBareLinksSlot,
    kExcludeSlot,
    {&kInterval, Use::kOptional, "Show what moves in this time, and not the totals."},
    {&kByJob},
    {&kPids, Use::kRepeatable}};

constexpr Command kPsCommands[] = {
    {{"ps", kPsSlots, &kBlame, "Show the processes and jobs that use RDMA, with their counters.",
      "ps interval 1 by job", kReadsHost, "rdmastat-ps(8)"},
     ps},
};

}  // namespace

std::span<const Command> ps_commands() { return kPsCommands; }

}  // namespace rdmastat::commands
