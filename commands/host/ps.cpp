#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/text.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/host/set_sampling.h"
#include "commands/parameters.h"
#include "commands/qp_filter.h"
#include "counters/pairing.h"
#include "files/host/qp_lists.h"
#include "host/hw_counters.h"
#include "host/jobs/counter_sets.h"
#include "host/jobs/peers.h"
#include "host/jobs/usage.h"
#include "model/job.h"
#include "output/host/consumers.h"
#include "output/host/qps.h"

namespace rdmastat::commands {
namespace {

constexpr Word kByJob{
    {.keyword = "by job", .summary = "Sum up the processes of each Slurm job, pod or container."}};
constexpr Word kByQp{{.keyword = "by qp", .summary = "A row for each QP and its peer, the worst first."}};
constexpr Parameter<std::string> kQpLists{
    {.value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Files or folders with what '-j ps by qp' printed; - is standard input."},
    cli::parse_file_name};

std::vector<DeviceUsage> read_devices(Context& context, host::LinkTracker& tracker,
                                      const std::vector<Link>& links, bool with_peers) {
    std::map<std::string, std::vector<Link>> ports;
    std::vector<Link> devices;
    for (std::vector<Link>& group : by_device(links))
        ports[devices.emplace_back(group.front()).device] = std::move(group);
    const auto read = [ports, with_peers, sources = tracker.sources()](netlink::Client& rdma,
                                                                       const Link& device) {
        DeviceUsage usage = host::read_usage(rdma, ports.at(device.device), sources);
        if (with_peers) host::add_peers(rdma, usage, sources);
        return usage;
    };

    std::vector<DeviceUsage> all;
    for (auto& [device, usage, failure] : context.machine.read_each(devices, tracker.limits(), read)) {
        if (usage) {
            for (const Link& link : usage->cut_short) context.report(link, host::kCounterSetTooLarge);
            all.push_back(std::move(*usage));
        } else if (std::ranges::count(tracker.current(), device.device_index, &Link::device_index) > 0) {
            context.report(cat(device.device, ": ", failure));
        }
    }
    return all;
}

bool is_of_wanted_job(const Arguments& arguments, const Process& process) {
    const std::optional<std::string> job = arguments.get(kOfJob);
    return !job || (process.job && is_job(*process.job, *job));
}

void say_that_none_is_there(Context& context, const Arguments& arguments, bool has_ownerless_qps) {
    if (!context.problems().empty()) return;
    context.out.write(cat(arguments.has(kPids) || arguments.has(kOfJob) ? "No such" : "No",
                          " process has a QP on these links",
                          has_ownerless_qps ? ", unless it is one whose owner is not visible" : "", ".\n"));
}

void print_qps(Context& context, const Arguments& arguments, std::vector<QpReport> qps) {
    const bool has_ownerless_qps =
        std::ranges::any_of(qps, [](const QpReport& qp) { return !qp.process.pid; });
    std::erase_if(qps, [&](const QpReport& qp) { return !is_of_wanted_job(arguments, qp.process); });
    for (const NumberSet& pids : arguments.all(kPids)) {
        std::erase_if(qps, [&](const QpReport& qp) {
            return !Owner{qp.process.pid, std::nullopt, std::nullopt, qp.thread}.is_among(pids);
        });
    }
    sort_worst_first(qps);
    if (context.format().json) {
        JsonWriter writer(context.out.sink(), context.format().pretty);
        return output::write_qps(writer, qps);
    }
    if (qps.empty()) return say_that_none_is_there(context, arguments, has_ownerless_qps);
    context.out.write(arguments.has(kQpLists) ? output::paired_qps_text(qps) : output::qps_text(qps));
    context.out.write(output::qp_remarks(qps));
}

void pair_lists(Context& context, const Arguments& arguments) {
    if (!arguments.has(kQpLists)) throw Error("'ps from' needs FILE, or - for standard input");
    files::QpLists lists;
    for (const std::string& path : arguments.all(kQpLists)) lists.read(path);
    for (const std::string& complaint : lists.complaints()) context.report(complaint);
    std::vector<QpReport> qps = lists.take();
    pair_qps(qps);
    const LinkSelection selection = selection_of(arguments);
    std::erase_if(qps, [&](const QpReport& qp) {
        return !selection.contains({qp.end.device, qp.end.port.value_or(1)});
    });
    print_qps(context, arguments, std::move(qps));
}

void list_qps(Context& context, const Arguments& arguments) {
    host::LinkTracker tracker = tracker_for(context, arguments);
    std::vector<Link> links = tracker.first();
    const std::optional<Nanoseconds> interval = arguments.get(kInterval);
    std::vector<DeviceUsage> earlier;
    if (interval) {
        Ticker ticker(context.machine.clock(), *interval);
        earlier = read_devices(context, tracker, links, false);
        context.machine.clock().sleep_until(ticker.next());
        links = tracker.current();
    }
    const Origin origin = host::origin_of(context.machine);
    std::vector<QpReport> qps;
    for (const DeviceUsage& usage : read_devices(context, tracker, links, true)) {
        const auto before =
            std::ranges::find(earlier, usage.links.front().device_index,
                              [](const DeviceUsage& other) { return other.links.front().device_index; });
        std::ranges::move(qp_reports_of(usage, before != earlier.end() ? &*before : nullptr, origin),
                          std::back_inserter(qps));
    }
    print_qps(context, arguments, std::move(qps));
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

void list_consumers(Context& context, const Arguments& arguments) {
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
    std::vector<Consumer> consumers;
    for (const DeviceUsage& usage : read_devices(context, tracker, links, false)) {
        for (Consumer& consumer : consumers_of(usage, earlier ? &*earlier : nullptr, grouping))
            consumers.emplace_back(std::move(consumer)).netns = usage.links.front().netns;
    }
    const bool has_ownerless_qps =
        std::ranges::any_of(consumers, [](const Consumer& consumer) { return consumer.pids.empty(); });
    std::erase_if(consumers,
                  [&](const Consumer& consumer) { return !is_of_wanted_job(arguments, consumer.process); });
    for (const NumberSet& pids : arguments.all(kPids))
        std::erase_if(consumers, [&](const Consumer& consumer) { return !consumer.is_among(pids); });

    if (context.format().json) {
        return context.print_json(
            consumers, [&](const Consumer& consumer) { return output::consumer_json(consumer, grouping); });
    }
    if (consumers.empty()) return say_that_none_is_there(context, arguments, has_ownerless_qps);
    context.out.write(output::consumers_text(consumers, grouping));
    const auto misses_congestion = [](const Consumer& consumer) {
        return consumer.tally.misses_congestion ||
               std::ranges::any_of(consumer.shared_sets, &SetCounters::misses_congestion, &SharedSet::tally);
    };
    if (std::ranges::any_of(consumers, misses_congestion)) context.out.write(output::congestion_remark());
    advise(context, consumers, links);
}

void ps(Context& context, const Arguments& arguments) {
    if (arguments.has(kByJob) && arguments.has(kByQp)) throw Error("choose one of 'by job' and 'by qp'");
    if (arguments.has(kByQp)) return list_qps(context, arguments);
    list_consumers(context, arguments);
}

constexpr Slot kPsSlots[] = {
    kBareLinksSlot,
    {&kOfJob},
    {&kPids, Use::kRepeatable},
    {&kInterval, Use::kOptional, "Show what moves in this time, and not the totals."},
    {&kByJob},
    {&kByQp},
    kExcludeSlot};
constexpr Slot kPsFromSlots[] = {{&kQpLists, Use::kRepeatable},
                                 {&kOfJob},
                                 {&kPids, Use::kRepeatable},
                                 kLinksSlot,
                                 {&kByQp, Use::kOptional, "May stay from 'ps', and changes nothing."}};

constexpr Command kPsCommands[] = {
    {{"ps", kPsSlots, &kBlame, "Show the processes, jobs and QPs that use RDMA, with their counters.",
      "ps interval 1 by job", kReadsHost, "rdmastat-ps(8)"},
     ps},
    {{"ps from", kPsFromSlots, &kBlame, "Pair the QPs of several hosts, as clush gathers them.",
      "ps from qps.txt job 42", 0, "rdmastat-ps(8)"},
     pair_lists},
};

}  // namespace

std::span<const Command> ps_commands() { return kPsCommands; }

}  // namespace rdmastat::commands
