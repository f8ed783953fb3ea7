#include "host/port_reader.h"

#include <algorithm>

#include "base/text.h"
#include "host/hw_counters.h"
#include "host/hw_pacer.h"
#include "host/interfaces.h"
#include "host/pci.h"
#include "host/setup/setup_reader.h"
#include "host/uverbs.h"

namespace rdmastat::host {
namespace {

class PortReader {
public:
    PortReader(netlink::Client& rdma, const Sources& sources, const Scope& scope, const SysfsPort& files,
               PortSample& sample)
        : rdma_(rdma),
          sources_(sources),
          scope_(scope),
          sample_(sample),
          files_(files),
          port_class_(sample.link.port_class),
          sysfs_(sysfs_of(sample.link, sources.sysfs)) {}

    void read(const Clock& clock) {
        if (sources_.sysfs_only && !files_.exists())
            throw Error("its folder in sysfs is missing or cannot be opened");
        describe();
        // A bridge's driver logs an error for each counter that is read.
        if (port_class_.role == PortRole::kBridge) return;
        raw_.extended = files_.has_extended_counters();

        const Nanoseconds start = clock.uptime();
        attempt([&] { read_port_counters(); });
        attempt([&] { read_driver_counters(); });
        attempt([&] { read_netdev(); });
        sample_.uptime = clock.halfway_since(start);

        // Some drivers list port counters that they cannot read, so errors there are a failure only if
        // nothing else answers.
        if (raw_.port.empty() && !has_hw() && !sample_.unreadable.empty() && sample_.failure.empty()) {
            sample_.failure = "none of its counters can be read; see dmesg";
        }
        // Ethernet has no performance agent, so there such a folder is only an empty promise.
        if (raw_.port.empty() && has_hw() && sample_.info.link_layer == "Ethernet")
            std::erase_if(sample_.unreadable,
                          [](const std::string& name) { return find_row(name, Source::kPort) != nullptr; });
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

    bool has_hw() const { return !raw_.hw.empty() || sample_.hw_period; }

    void describe() {
        PortFacts& info = sample_.info = files_.info(scope_.info);
        if (port_class_.role == PortRole::kBond)
            Interfaces(sysfs_, port_class_.interfaces).describe_bond(info);
        if (scope_.info < Scope::Info::kHealth) return;

        const bool is_ethernet = info.link_layer == "Ethernet";
        if (is_ethernet) info.netdev = files_.gid_interface();
        if (!info.netdev && !port_class_.interfaces.empty()) info.netdev = port_class_.interfaces.front();
        const Folder function = files_.function();
        info.numa_node = function.number("numa_node");
        info.driver_version = function.text("driver/module/version");
        if (port_class_.role != PortRole::kVf) info.pcie = read_pcie_links(function);
        if (scope_.setups) info.setup = scope_.setups->read(sample_.link, info, sources_);
        if (!port_class_.is_link()) return;

        if (scope_.temperature) read_temperature(function, info);
        info.has_uverbs = has_uverbs(sample_.link, function, sysfs_, sources_.sysfs_only);
        if (is_ethernet && !info.is_active())
            info.had_carrier = Interfaces(sysfs_, port_class_.interfaces).had_carrier();
    }

    Counters from_agent() const {
        const bool is_askable = sources_.ask_agent && port_class_.role == PortRole::kPhysical &&
                                !sample_.link.netns && sample_.info.link_layer == "InfiniBand" &&
                                sample_.info.is_active() && files_.has_folder(Source::kPort);
        const bool is_wanted =
            scope_.accepts("port_xmit_wait", Source::kPort) || scope_.accepts("symbol_error", Source::kPort);
        // Without its module, libibumad would complain on standard error.
        if (!is_askable || !is_wanted || !Folder(sysfs_).has("class/infiniband_mad/abi_version")) return {};
        return sources_.ask_agent(sample_.link, [&] { return files_.own_agent_lid(); });
    }

    void read_port_counters() {
        if (port_class_.has_port_counters)
            raw_.port = files_.counters(Source::kPort, scope_, sample_.unreadable, from_agent());
    }

    // Outside the first network namespace sysfs has neither folder, whatever the driver offers.
    bool are_counters_hidden() const {
        if (port_class_.role == PortRole::kAuxiliary || files_.has_folder(Source::kPort) ||
            files_.has_folder(Source::kHw))
            return false;
        return has_hw() || sample_.info.link_layer != "Ethernet" || sources_.sysfs_only;
    }

    // The names come from the kernel's core, and cost the driver nothing.
    bool may_want_hw() {
        const auto names = unless_invalid_or_too_large([&] { return rdma_.hw_counter_names(sample_.link); });
        return !names || std::ranges::any_of(*names, [&](const std::string& name) {
            return scope_.accepts(name, Source::kHw);
        });
    }

    // Absent if netlink cannot answer, and sysfs can.
    std::optional<Counters> hw_over_netlink() {
        try {
            if (scope_.hw == Scope::Hw::kIfWanted && !may_want_hw()) return Counters{};
            const auto read_now = [&] {
                return read_hw_counters(rdma_, sample_.link, sysfs_).value_or(Counters{});
            };
            if (!scope_.pacer) return read_now();
            HwPacer::Paced paced = scope_.pacer->read(rdma_, sample_.link, read_now);
            sample_.hw_period = paced.period;
            return std::move(paced.counters).value_or(Counters{});
        } catch (const netlink::Refusal& refusal) {
            if (refusal.code() != EMSGSIZE || !files_.has_folder(Source::kHw)) throw;
        } catch (const NoStatistics&) {
            if (!files_.exists()) throw;
        }
        return std::nullopt;
    }

    void read_driver_counters() {
        if (scope_.hw == Scope::Hw::kAsFallback && !raw_.port.empty()) return;
        attempt([&] { read_hw(); });
        if (!port_class_.speaks_for_device) return;
        // A device whose port has failed would only fail again.
        if (sample_.failure.empty())
            raw_.device = files_.counters(Source::kDevice, scope_, sample_.unreadable);
        if (port_class_.role != PortRole::kVf) raw_.pci = read_aer_counters(files_.function(), scope_);
    }

    void read_hw() {
        std::optional<Counters> answer = sources_.sysfs_only ? std::nullopt : hw_over_netlink();
        raw_.hw = answer ? std::move(*answer) : files_.counters(Source::kHw, scope_, sample_.unreadable);
        raw_.driver = driver_of(raw_.hw);
        // ionic reports a counter that it does not have as all ones.
        std::erase_if(raw_.hw, [&](const Counter& counter) {
            return counter.value == UINT64_MAX || !scope_.accepts(counter.name, Source::kHw);
        });
    }

    void read_netdev() {
        if (!scope_.netdev || sample_.info.link_layer == "InfiniBand") return;
        std::vector<std::string> names = port_class_.interfaces;
        if (!sources_.sysfs_only) {
            // Unlike sysfs, netlink names the interface only if it is in our namespace, where no other can
            // have its name. For a bond it names one slave.
            const auto name =
                unless_invalid([&] { return rdma_.netdev(sample_.link); }).value_or(std::nullopt);
            if (!name) return;
            if (port_class_.role != PortRole::kBond) names = {*name};
            if (!sample_.info.netdev || port_class_.role != PortRole::kBond) sample_.info.netdev = name;
        }
        raw_.netdev =
            Interfaces(sysfs_, std::move(names)).counters(scope_, scope_.ethtool && !sources_.sysfs_only);
    }

    netlink::Client& rdma_;
    const Sources& sources_;
    const Scope& scope_;
    PortSample& sample_;
    const SysfsPort& files_;
    const PortClass& port_class_;
    std::string sysfs_;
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
        const SysfsPort& files =
            open_files != nullptr ? *open_files : own_files.emplace(sysfs_of(link, sources.sysfs), link);
        PortReader(rdma, sources, scope, files, sample).read(*sources.clock);
    } catch (const Error& error) {
        sample.failure = error.what();
    }
    return sample;
}

}  // namespace rdmastat::host
