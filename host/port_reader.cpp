#include "host/port_reader.h"

#include <algorithm>

#include "base/text.h"
#include "host/ethtool.h"
#include "host/hw_counters.h"

namespace rdmastat::host {
namespace {

class PortReader {
public:
    PortReader(netlink::Client& rdma, const Sources& sources, const Scope& scope, const SysfsPort& files,
               PortSample& sample)
        : rdma_(rdma), sources_(sources), scope_(scope), sample_(sample), files_(files) {}

    void read(const Clock& clock) {
        if (sources_.sysfs_only && !files_.exists())
            throw Error("its folder in sysfs is missing or cannot be opened");
        sample_.info = files_.info(scope_.info);
        raw_.extended = files_.has_extended_counters();

        const Nanoseconds start = clock.uptime();
        attempt([&] { raw_.port = files_.counters(Source::kPort, scope_, sample_.unreadable); });
        attempt([&] { read_hw(); });
        attempt([&] { read_netdev(); });
        sample_.uptime = clock.halfway_since(start);

        // Some drivers list port counters that they cannot read, so errors there are a failure only if
        // nothing else answers.
        if (raw_.port.empty() && raw_.hw.empty() && !sample_.unreadable.empty() && sample_.failure.empty()) {
            sample_.failure = "none of its counters can be read; see dmesg";
        }
        sample_.port_counters_hidden = raw_.port.empty() && are_counters_hidden();
        sample_.readings = readings_of(std::move(raw_));
    }

private:
    template <class Read>
    void attempt(Read read) {
        try {
            read();
        } catch (const Error& error) {
            if (sample_.failure.empty()) sample_.failure = error.what();
        }
    }

    // Outside the first network namespace sysfs has neither folder, whatever the driver offers.
    bool are_counters_hidden() const {
        if (files_.has_folder(Source::kPort) || files_.has_folder(Source::kHw)) return false;
        return !raw_.hw.empty() || sample_.info.link_layer != "Ethernet" || sources_.sysfs_only;
    }

    // The names come from the kernel's core, and cost the driver nothing.
    bool may_want_hw() {
        const auto names = unless_invalid([&] { return rdma_.hw_counter_names(sample_.link); });
        return !names || std::ranges::any_of(*names, [&](const std::string& name) {
            return scope_.accepts(name, Source::kHw);
        });
    }

    void read_hw() {
        if (scope_.hw == Scope::Hw::kAsFallback && !raw_.port.empty()) return;
        if (sources_.sysfs_only) {
            raw_.hw = files_.counters(Source::kHw, scope_, sample_.unreadable);
        } else if (scope_.hw != Scope::Hw::kIfWanted || may_want_hw()) {
            raw_.hw = read_hw_counters(rdma_, sample_.link, sources_.sysfs).value_or(Counters{});
        }
        // ionic reports a counter that it does not have as all ones.
        std::erase_if(raw_.hw, [&](const Counter& counter) {
            return counter.value == UINT64_MAX || !scope_.accepts(counter.name, Source::kHw);
        });
    }

    void read_netdev() {
        if (!scope_.netdev || sources_.sysfs_only || sample_.info.link_layer == "InfiniBand") return;
        // Unlike sysfs, netlink names the interface only if it is in our namespace, where no other can have
        // its name.
        const auto name = unless_invalid([&] { return rdma_.netdev(sample_.link); }).value_or(std::nullopt);
        if (!name) return;
        sample_.info.netdev = name;
        raw_.netdev = read_ethtool_statistics(*name, scope_);
    }

    netlink::Client& rdma_;
    const Sources& sources_;
    const Scope& scope_;
    PortSample& sample_;
    const SysfsPort& files_;
    RawCounters raw_;
};

}  // namespace

PortSample failed_sample(const Link& link, const Sources& sources, std::string failure) {
    PortSample sample;
    sample.link = link;
    sample.uptime = sources.clock->uptime();
    if (!sources.sysfs_only) sample.ifindex = link.device_index;
    sample.failure = std::move(failure);
    return sample;
}

PortSample read_port(netlink::Client& rdma, const Link& link, const Sources& sources, const Scope& scope,
                     const SysfsPort* open_files) {
    PortSample sample = failed_sample(link, sources, "");
    try {
        std::optional<SysfsPort> own_files;
        const SysfsPort& files = open_files != nullptr ? *open_files : own_files.emplace(sources.sysfs, link);
        PortReader(rdma, sources, scope, files, sample).read(*sources.clock);
    } catch (const Error& error) {
        sample.failure = error.what();
    }
    return sample;
}

}  // namespace rdmastat::host
