#include "host/sampler.h"

#include <sys/utsname.h>

#include <algorithm>
#include <map>

#include "base/file.h"
#include "host/hw_pacer.h"
#include "host/port_reader.h"
#include "host/setup/setup_reader.h"

namespace rdmastat::host {
namespace {

bool is_incomplete(const PortSample& port) {
    return !port.failure.empty() || port.port_counters_hidden || !port.unreadable.empty() ||
           !port.info.link_layer;
}

}  // namespace

Origin origin_of(const Machine& machine) {
    utsname names{};
    uname(&names);
    return {names.nodename, read_attribute(machine.procfs() + "/sys/kernel/random/boot_id"),
            machine.clock().calendar_time()};
}

void Sampler::spare_the_firmware() { scope_.pacer = std::make_shared<HwPacer>(links_.machine()); }

Snapshot Sampler::next_after(const Snapshot& saved) {
    std::vector<Link> links;
    for (const PortSample& port : saved.ports) {
        if (port.ifindex && !links_.sources().sysfs_only) links.push_back(port.link);
    }
    links_.remember(links);
    return next();
}

std::vector<PortSample> Sampler::read(const std::vector<Link>& links) {
    const auto read_one = [sources = links_.sources(), scope = scope_](netlink::Client& rdma,
                                                                       const Link& link) {
        return read_port(rdma, link, sources, scope);
    };
    std::vector<PortSample> ports;
    links_.machine().read_each(links, links_.limits(), read_one, [&](Outcome<PortSample> outcome) {
        ports.push_back(outcome.value ? std::move(*outcome.value)
                                      : failed_sample(outcome.link, links_.sources(), outcome.failure));
    });
    return ports;
}

Snapshot Sampler::sample(const std::vector<Link>& links) {
    Snapshot snapshot{origin_of(links_.machine()), read(links)};
    if (std::ranges::any_of(snapshot.ports, is_incomplete)) reconsider(snapshot.ports);
    if (scope_.switch_ports) scope_.setups->add_switch_ports(snapshot.ports, links_.sources());
    snapshot.passed_over = links_.passed_over();
    if (scope_.pacer) scope_.pacer->start_due(links, links_.limits().in_own_processes);
    return snapshot;
}

// A device that is removed or renamed between the listing and the reading has not failed.
void Sampler::reconsider(std::vector<PortSample>& ports) {
    std::multimap<std::pair<uint32_t, uint32_t>, Link> links;
    for (const Link& link : links_.current()) links.emplace(std::pair(link.device_index, link.port), link);
    std::vector<PortSample> kept;
    for (PortSample& port : ports) {
        const auto [same, past] = links.equal_range({port.link.device_index, port.link.port});
        if (is_incomplete(port) &&
            std::none_of(same, past, [&](const auto& entry) { return entry.second == port.link; })) {
            if (same == past) continue;
            port = std::move(read({same->second}).front());
        }
        kept.push_back(std::move(port));
    }
    ports = std::move(kept);
}

}  // namespace rdmastat::host
