#include "exporter/host/port_source.h"

#include <algorithm>

#include "host/hw_counters.h"

namespace rdmastat::exporter {

PortSample PortSource::read_sample(netlink::Client& rdma, const Link& link, const Plan& plan) {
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
    const bool has_hw_counters = std::ranges::count(sample.readings, Source::kHw, &Reading::source) > 0;
    if (plan.sources.sysfs_only || !has_hw_counters) return report;
    try {
        report.optional_counters = host::unless_invalid_or_too_large([&] {
                                       return rdma.optional_counters(link);
                                   }).value_or(OptionalCounters{});
        report.sets = plan.set_totals->read(rdma, link, plan.sources, plan.with_processes);
    } catch (const Error& error) {
        if (sample.failure.empty()) sample.failure = error.what();
    }
    return report;
}

}  // namespace rdmastat::exporter
