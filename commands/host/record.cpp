#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"
#include "commands/recording.h"
#include "files/recording/recorder.h"
#include "host/cables/cables.h"
#include "host/jobs/owners.h"

namespace rdmastat::commands {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> jobs_on(netlink::Client& rdma, const Link& link, const host::Sources& sources) {
    host::ProcessTable processes(sources);
    std::set<uint32_t> pids;
    for (const QueuePair& qp : host::read_owned_qps(rdma, link, processes)) {
        if (qp.owner.pid && !qp.owner.kernel_module && qp.port == link.port) pids.insert(*qp.owner.pid);
    }
    std::vector<std::string> jobs;
    for (const uint32_t pid : pids) {
        if (std::optional<std::string> job = processes.job_of(pid)) jobs.push_back(std::move(*job));
    }
    sort_unique(jobs);
    return jobs;
}

// A list of thousands of QPs costs more than all the counters, so where it is slow it is read less often.
class JobWatch {
public:
    PortJobs jobs_of(const Snapshot& snapshot, const host::LinkTracker& tracker) {
        if (!tracker.sources().sysfs_only && rests_-- == 0) read(snapshot, tracker);
        PortJobs jobs;
        for (const PortSample& port : snapshot.ports) {
            const auto found = by_link_.find(port.link.name());
            jobs.push_back(found != by_link_.end() ? found->second : std::vector<std::string>{});
        }
        return jobs;
    }

private:
    void read(const Snapshot& snapshot, const host::LinkTracker& tracker) {
        constexpr int64_t kMostRests = 5;
        std::vector<Link> links;
        for (const PortSample& port : snapshot.ports) {
            if (port.failure.empty()) links.push_back(port.link);
        }
        const Clock& clock = tracker.machine().clock();
        const Nanoseconds start = clock.uptime();
        auto former = std::exchange(by_link_, {});
        const auto read_one = [sources = tracker.sources()](netlink::Client& rdma, const Link& link) {
            return jobs_on(rdma, link, sources);
        };
        for (auto& outcome : tracker.machine().read_each(links, tracker.limits(), read_one))
            by_link_[outcome.link.name()] = outcome.value.value_or(former[outcome.link.name()]);
        rests_ = std::min((clock.uptime() - start) / 20ms, kMostRests);
    }

    std::map<std::string, std::vector<std::string>> by_link_;
    int64_t rests_ = 0;
};

// The serials of the Ethernet ports' modules. A module is slow to read, and cannot change while its link is
// up.
class ModuleWatch {
public:
    void add_to(Snapshot& snapshot, const host::LinkTracker& tracker) {
        std::vector<PortSample> unread;
        for (const PortSample& port : snapshot.ports) {
            if (port.info.link_layer != "Ethernet" || !port.failure.empty()) continue;
            std::string mark = cat(port.link.device_index, port.info.state.value_or(""));
            for (const Reading& reading : port.readings) {
                if (reading.role() == Role::kFlaps) append(mark, ' ', reading.value);
            }
            if (std::exchange(known_[port.link.name()].mark, mark) != mark) unread.push_back(port);
        }
        host::read_cables(tracker.machine(), tracker.sources(), tracker.limits(), {}, unread);
        for (const PortSample& port : unread) {
            std::vector<CableSample>& kept = known_[port.link.name()].cables = {};
            for (const CableSample& cable : port.cables) {
                if (!cable.signal.module || !cable.signal.module->serial) continue;
                kept.emplace_back().slave = cable.slave;
                kept.back().signal.module.emplace().serial = cable.signal.module->serial;
            }
        }
        std::map<std::string, Known> present;
        for (PortSample& port : snapshot.ports) {
            if (auto entry = known_.extract(port.link.name()))
                port.cables = present.insert(std::move(entry)).position->second.cables;
        }
        known_ = std::move(present);
    }

private:
    struct Known {
        std::string mark;  // It differs once the link has been down.
        std::vector<CableSample> cables;
    };

    std::map<std::string, Known> known_;
};

void record(Context& context, const Arguments& arguments) {
    const Nanoseconds interval = arguments.get(kInterval).value_or(10s);
    Clock& clock = context.machine.clock();
    host::Sampler sampler =
        sampler_for(context, arguments,
                    host::with_setup({.info = host::Scope::Info::kEverything, .known_netdev_only = true},
                                     host::SwitchPorts::kAsked),
                    PortFilter::kWithEchoes);
    sampler.spare_the_firmware();
    files::Recorder recorder(*arguments.get(kRecordFolder), host::origin_of(context.machine).host,
                             {in_seconds(interval), arguments.get(kKeep)});
    JobWatch jobs;
    ModuleWatch modules;
    std::map<std::string, std::optional<double>> hw_periods;
    keep_recording(context, arguments, interval, [&] {
        const Nanoseconds uptime = clock.uptime();
        Snapshot snapshot = sampler.next();
        snapshot.origin.time = clock.calendar_time() - in_seconds(clock.uptime() - uptime);
        modules.add_to(snapshot, sampler.tracker());
        recorder.append(snapshot, jobs.jobs_of(snapshot, sampler.tracker()), uptime);
        auto former = std::exchange(hw_periods, {});
        for (const PortSample& port : snapshot.ports) {
            if (const auto pace = describe_pace(former[port.link.name()], port)) context.notify(*pace);
            hw_periods[port.link.name()] = port.hw_period;
        }
        return std::string(snapshot.ports.empty() ? "there are no RDMA ports to record yet" : "");
    });
}

constexpr Slot kRecordSlots[] = {{&kRecordFolder, Use::kRequired},
                                 {&kInterval, Use::kOptional, "The time between samples (10 s)."},
                                 {&kKeep},
                                 {&kCount},
                                 kLinksSlot,
                                 kExcludeSlot};

constexpr Command kRecordCommands[] = {
    {{"record", kRecordSlots, &kTraffic, "Keep a history of this node's ports and jobs, for 'report'.",
      "record /var/lib/rdmastat", kSamplesHost, "rdmastat-report(8)"},
     record},
};

}  // namespace

std::span<const Command> record_commands() { return kRecordCommands; }

}  // namespace rdmastat::commands
