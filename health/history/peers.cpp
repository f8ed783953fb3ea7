// The state of each host's links against that of its like.
#include <algorithm>
#include <map>

#include "base/text.h"
#include "health/history/limits.h"
#include "health/history/setups.h"
#include "health/history/symptoms.h"
#include "health/usual_firmware.h"

namespace rdmastat::history {
namespace {

Event lasting(const HostSummary& host, Sign sign, Finding finding) {
    return {std::move(finding), sign, host.covered, true, true};
}

bool has_event(const PortSummary& port, std::initializer_list<CheckId> checks) {
    return std::ranges::any_of(port.events, [&](const Event& event) {
        return event.goes_on && std::ranges::count(checks, event.finding.check) > 0;
    });
}

// The value that two thirds have.
template <class Value>
std::optional<Value> usual_of(const std::vector<Value>& values) {
    std::map<Value, size_t> counts;
    for (const Value& value : values) {
        if (3 * ++counts[value] >= 2 * values.size() && values.size() >= kFewestHosts) return value;
    }
    return std::nullopt;
}

void judge_like_states(const LikePorts& ports) {
    std::vector<bool> states;
    std::vector<double> rates;
    for (const auto& [host, port] : ports) {
        states.push_back(port->is_active);
        if (port->is_active) rates.push_back(port->rail.line_gbps);
    }
    const bool is_usually_up = usual_of(states).value_or(false);
    const double usual_rate = usual_of(rates).value_or(0);
    for (const auto& [host, port] : ports) {
        const double rate = port->rail.line_gbps;
        const auto is_told = [](const Event& event) {
            return event.goes_on && (event.sign == Sign::kLinkLost || event.sign == Sign::kSetup);
        };
        if (!port->is_active && is_usually_up && std::ranges::none_of(port->events, is_told))
            port->events.push_back(
                lasting(*host, Sign::kLinkLost,
                        {Severity::kCritical, CheckId::kPortDown, port->place,
                         "is down, and up on most hosts", "Check the cable and the switch port."}));
        if (port->is_active && rate > 0 && rate < usual_rate &&
            !has_event(*port, {CheckId::kSlowPort, CheckId::kRateFell, CheckId::kExpectRate}))
            port->events.push_back(lasting(
                *host, Sign::kNarrow,
                {Severity::kWarning, CheckId::kSlowPort, port->place,
                 cat("runs at ", compact(rate), " Gb/s, and on most hosts at ", compact(usual_rate)),
                 "Reseat the cable, and check that it and the switch port allow the full width and speed.",
                 std::nullopt, rate, usual_rate}));
    }
}

void judge_like_firmware(const LikePorts& ports) {
    std::map<std::string, LikePorts> by_version;
    for (const auto& entry : ports) {
        if (entry.second->firmware) by_version[*entry.second->firmware].push_back(entry);
    }
    if (by_version.size() < 2) return;
    const std::string& usual = usual_firmware(by_version).first;
    for (const auto& [version, holders] : by_version) {
        for (const auto& [host, port] : holders) {
            if (version != usual && !has_event(*port, {CheckId::kFirmware}))
                port->events.push_back(
                    lasting(*host, Sign::kSetup,
                            {Severity::kWarning, CheckId::kFirmware, port->place,
                             cat("has firmware ", version, ", and most like cards ", usual),
                             "Bring the cards to one version. A new one runs only after a reset."}));
        }
    }
}

// Hosts are alike if most of their links are of one kind.
std::string class_of(const HostSummary& host) {
    std::map<std::string_view, size_t> counts;
    for (const PortSummary& port : host.ports) counts[port.rail.kind] += port.rail.kind.empty() ? 0U : 1U;
    return counts.empty() ? "" : std::string(std::ranges::max_element(counts, {}, [](const auto& entry) {
                                                 return entry.second;
                                             })->first);
}

size_t links_of(const HostSummary& host) {
    return static_cast<size_t>(
        std::ranges::count_if(host.ports, [](const PortSummary& port) { return !port.rail.kind.empty(); }));
}

using Hosts = std::vector<HostSummary*>;

// A host that has lost most of its rails looks like a class of its own. It joins the largest that has all the
// kinds of link that it still has.
void adopt_strays(std::map<std::string, Hosts>& by_class) {
    const auto has_all_kinds = [](const HostSummary& whole, const HostSummary& stray) {
        return std::ranges::all_of(stray.ports, [&](const PortSummary& port) {
            return port.rail.kind.empty() || std::ranges::any_of(whole.ports, [&](const PortSummary& other) {
                       return other.rail.kind == port.rail.kind;
                   });
        });
    };
    for (auto& [name, strays] : by_class) {
        if (strays.size() >= kFewestHosts) continue;
        for (HostSummary* stray : std::exchange(strays, {})) {
            Hosts* home = nullptr;
            for (auto& [other, hosts] : by_class) {
                if (hosts.size() >= kFewestHosts && (home == nullptr || hosts.size() > home->size()) &&
                    has_all_kinds(*hosts.front(), *stray))
                    home = &hosts;
            }
            if (home != nullptr) home->push_back(stray);
        }
    }
}

// A host with far fewer links may be of another design, unless it runs the same job as whole ones. Where
// several have that few, it is.
void judge_missing_links(const Hosts& hosts, Work& work) {
    std::vector<size_t> counts;
    counts.reserve(hosts.size());
    std::map<size_t, size_t> holders;
    for (const HostSummary* host : hosts) ++holders[counts.emplace_back(links_of(*host))];
    const size_t usual = usual_of(counts).value_or(0);
    for (size_t i = 0; i < hosts.size(); ++i) {
        if (counts[i] >= usual) continue;
        if (2 * counts[i] < usual && holders[counts[i]] >= kFewestHosts) continue;
        const bool shares_job = std::ranges::any_of(work[hosts[i]], [&](const auto& entry) {
            return !entry.first->label.empty() &&
                   std::ranges::any_of(entry.first->ranks,
                                       [&](const Rank& rank) { return links_of(*rank.host) == usual; });
        });
        hosts[i]->events.push_back(
            lasting(*hosts[i], Sign::kLinkLost,
                    {4 * counts[i] >= 3 * usual || shares_job ? Severity::kCritical : Severity::kNote,
                     CheckId::kMissingPort,
                     {},
                     cat("has ", plural(counts[i], "link"), ", and most like hosts ", usual),
                     "Read its kernel log for an adapter that did not start."}));
    }
}

}  // namespace

void judge_peers(Cluster& cluster) {
    std::map<std::string_view, LikePorts> by_kind;
    std::map<std::tuple<std::string_view, std::string_view, size_t>, LikePorts> by_position;
    std::map<std::string, Hosts> by_class;
    for (HostSummary& host : cluster.hosts) {
        if (!host.covered) continue;
        by_class[class_of(host)].push_back(&host);
        const size_t links = links_of(host);
        for (PortSummary& port : host.ports) {
            if (port.rail.kind.empty()) continue;
            by_kind[port.rail.kind].emplace_back(&host, &port);
            by_position[{port.name, port.rail.kind, links}].emplace_back(&host, &port);
        }
    }
    for (const auto& [position, ports] : by_position) {
        judge_like_states(ports);
        judge_like_setups(ports);
    }
    for (const auto& [kind, ports] : by_kind) judge_like_firmware(ports);
    adopt_strays(by_class);
    Work work = work_of_hosts(cluster.jobs);
    for (const auto& [name, members] : by_class) judge_missing_links(members, work);
}

}  // namespace rdmastat::history
