#include "exporter/host/port_source.h"

#include <algorithm>

#include "host/hw_counters.h"

namespace rdmastat::exporter {

PortSample PortSource::read_sample(netlink::Client& rdma, const Link& link, const Plan& plan) {
    scope_.pacer = plan.pacer;
    if (!plan.keeps_files_open || opened_as_ != link) files_.reset();
    if (plan.keeps_files_open && !files_)
        files_.emplace(host::sysfs_of(link, plan.sources.sysfs), link, Folder::Files::kKeptOpen);
    opened_as_ = link;
    PortSample sample = host::read_port(rdma, link, plan.sources, scope_, files_ ? &*files_ : nullptr);
    // The files may have been opened while the device came or went.
    if (!sample.failure.empty() || !sample.unreadable.empty() || sample.port_counters_hidden ||
        !sample.info.state)
        files_.reset();
    return sample;
}

PortReport PortSource::read(netlink::Client& rdma, const Link& link, const Plan& plan) {
    PortReport report;
    PortSample& sample = report.sample = read_sample(rdma, link, plan);
    const bool has_hw_counters =
        sample.hw_period || std::ranges::count(sample.readings, Source::kHw, &Reading::source) > 0;
    if (plan.sources.sysfs_only || !has_hw_counters) return report;
    try {
        report.optional_counters = host::unless_invalid_or_too_large([&] {
                                       return rdma.optional_counters(link);
                                   }).value_or(OptionalCounters{});
        const Nanoseconds start = plan.sources.clock->uptime();
        if (sets_budget_.allows(sets_cost_, start)) {
            const Nanoseconds asleep = plan.sources.clock->time_asleep();
            sets_ = plan.set_totals->read(rdma, link, plan.sources, plan.with_processes);
            sets_read_at_ = start;
            sets_budget_.spend(sets_cost_ = plan.sources.clock->time_asleep() - asleep);
        } else {
            report.sets_age = in_seconds(start - sets_read_at_);
        }
        report.sets = sets_;
    } catch (const Error& error) {
        if (sample.failure.empty()) sample.failure = error.what();
    }
    return report;
}

}  // namespace rdmastat::exporter
