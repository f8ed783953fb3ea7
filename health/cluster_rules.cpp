#include "health/cluster_rules.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "health/cluster_loads.h"
#include "health/usual_firmware.h"

namespace rdmastat {
namespace {

using PortStories = std::vector<PortStory*>;

void tell(PortStory& port, Severity severity, CheckId check, std::string message, std::string_view advice) {
    port.events.push_back({{severity, check, port.place, std::move(message), std::string(advice)}});
}

// The value that more than two thirds have.
template <class Value>
std::optional<Value> usual_of(const std::vector<Value>& values) {
    std::map<Value, size_t> counts;
    for (const Value& value : values) {
        if (3 * ++counts[value] >= 2 * values.size() && values.size() >= kFewestHosts) return value;
    }
    return std::nullopt;
}

// Until when there should be samples.
struct Ends {
    std::optional<double> asked;
    double of_most = 0;  // A clock that is ahead must not make all others seem silent.
    double of_any = 0;
};

Ends ends_of(const ClusterStory& cluster, std::optional<double> asked) {
    std::vector<double> times;
    for (const HostStory& host : cluster.hosts) {
        if (host.covered && host.interval > 0) times.push_back(host.latest);
    }
    if (times.empty()) return {};
    std::ranges::sort(times);
    return {asked, times[times.size() < kFewestHosts ? times.size() - 1 : (times.size() - 1) * 9 / 10],
            times.back()};
}

void judge_silence(HostStory& host, const ClusterStory& cluster, const Ends& ends, bool is_of_one_job) {
    constexpr double kDay = 86400;
    constexpr double kShortestSilence = 5;
    constexpr double kSkewOfClocks = 60;
    const auto add = [&](Severity severity, std::string message, std::string_view preposition,
                         std::optional<double> time) {
        host.events.push_back({{severity,
                                CheckId::kSilent,
                                {},
                                std::move(message),
                                "See whether the host and its recorder run."},
                               preposition,
                               time});
    };
    if (!host.covered) {
        // The folder of a host that was retired stays for ever.
        const bool is_missed = host.last_before > cluster.covered.from - kDay;
        if (!is_of_one_job && (host.last_before || host.events.empty()))
            add(is_missed ? Severity::kUnknown : Severity::kNote, "no samples", "after", host.last_before);
        return;
    }
    if (host.interval == 0) {
        const auto has_two = [](const HostStory& other) {
            return other.covered && other.covered->from < other.covered->to;
        };
        if (!has_two(host) && std::ranges::any_of(cluster.hosts, has_two))
            add(Severity::kUnknown, "only one snapshot, so no rise can be seen,", "at", host.covered->to);
        return;
    }
    const double slack = std::max(3 * host.interval, kShortestSilence);
    // A gap may reach past the period's end, and then the last sample that was read is a later one.
    const double last = is_of_one_job ? host.latest : host.covered->to;
    const double due = std::max(
        ends.of_most - slack, std::max(ends.of_any, ends.asked.value_or(0)) - std::max(slack, kSkewOfClocks));
    if (last < due && !host.is_done) add(Severity::kUnknown, "no samples", "after", host.covered->to);
    if (host.covered->from > cluster.covered.from + std::max(slack, ends.of_any - ends.of_most) &&
        !is_of_one_job && !host.last_before)
        add(Severity::kNote, "no samples", "before", host.covered->from);
}

void judge_like_states(const PortStories& ports) {
    std::vector<bool> states;
    std::vector<double> rates;
    for (const PortStory* port : ports) {
        states.push_back(port->is_active);
        if (port->is_active) rates.push_back(port->rail.line_gbps);
    }
    const bool is_usually_up = usual_of(states).value_or(false);
    const double usual_rate = usual_of(rates).value_or(0);
    for (PortStory* port : ports) {
        const double rate = port->rail.line_gbps;
        if (!port->is_active && is_usually_up && port->events.empty())
            tell(*port, Severity::kCritical, CheckId::kPortDown, "down, and up on most hosts",
                 "Check the cable and the switch port.");
        if (port->is_active && rate > 0 && rate < usual_rate &&
            !port->has_event({CheckId::kSlowPort, CheckId::kRateFell, CheckId::kExpectRate}))
            tell(*port, Severity::kWarning, CheckId::kSlowPort,
                 cat("runs at ", compact(rate), " Gb/s, and on most hosts at ", compact(usual_rate)),
                 "Reseat the cable, and check that it and the switch port allow the full width and speed.");
    }
}

// Busy fabrics always have some, so only far more than other busy ports is news.
void judge_like_congestion(const PortStories& ports) {
    struct Sign {
        std::optional<double> PortStory::*rate;
        double least;
        std::string_view name;
    };
    for (const Sign& sign : {Sign{&PortStory::congestion, 1e3, "ECN marks, CNPs or pauses"},
                             Sign{&PortStory::waiting, 1e6, "port_xmit_wait"}}) {
        std::vector<double> rates;
        for (const PortStory* port : ports) {
            if (port->*sign.rate && port->rail.is_busy_at(port->rail.gbps.value_or(0)))
                rates.push_back(*(port->*sign.rate));
        }
        if (rates.size() <= kFewestHosts) continue;
        // Well above nine in ten, so that one congested job among quiet ones is not taken for a bad port.
        const auto high = rates.begin() + (std::ssize(rates) - 1) * 9 / 10;
        std::ranges::nth_element(rates, high);
        for (PortStory* port : ports) {
            if (port->*sign.rate > std::max(sign.least, 10 * *high))
                tell(*port, Severity::kWarning, CheckId::kCongestion,
                     cat("congested: ", fixed(*(port->*sign.rate), 0), ' ', sign.name,
                         " a second, against up to ", fixed(*high, 0), " on most"),
                     "Look at its switch port, and at who shares its links: 'rdmastat fabric paths'.");
        }
    }
}

void judge_like_firmware(const PortStories& ports) {
    std::map<std::string, PortStories> versions;
    for (PortStory* port : ports) {
        if (port->firmware) versions[*port->firmware].push_back(port);
    }
    if (versions.empty()) return;
    const auto& [usual, holders] = usual_firmware(versions);
    for (PortStory* port : ports) {
        if (port->firmware && port->firmware != usual && !port->has_event({CheckId::kFirmware}))
            tell(*port, Severity::kWarning, CheckId::kFirmware,
                 cat("firmware ", *port->firmware, ", and on ", plural(holders.size(), "like port"), ' ',
                     usual),
                 "Bring the cards to one version. A new one runs only after a reset.");
    }
}

// An error that rises nearly everywhere would bury the port that has far more of it.
void fold_common_errors(const PortStories& ports, Events& common) {
    constexpr size_t kFewestPorts = 16;
    const auto is_rise = [](const Event& event) { return event.finding.check == CheckId::kIncrease; };
    const auto amount = [](const Event& event) {
        return static_cast<double>(std::get<uint64_t>(*event.finding.value));
    };
    std::map<std::string, std::vector<double>> amounts;
    for (const PortStory* port : ports) {
        for (const Event& event : port->events) {
            if (is_rise(event)) amounts[*event.finding.counter].push_back(amount(event));
        }
    }
    for (const auto& entry : amounts) {
        if (entry.second.size() < kFewestPorts || 2 * entry.second.size() <= ports.size()) continue;
        const double usual = median_of(entry.second);
        Finding folded{Severity::kNote, CheckId::kIncrease, {}, "", "", entry.first, usual};
        size_t count = 0;
        for (PortStory* port : ports) {
            count += std::erase_if(port->events, [&](const Event& event) {
                if (!is_rise(event) || event.finding.counter != entry.first || amount(event) > 10 * usual)
                    return false;
                folded.severity = std::max(folded.severity, event.finding.severity);
                folded.advice = event.finding.advice;
                return true;
            });
        }
        folded.message = cat(entry.first, " rose on ", count, " ports, as a rule by ", fixed(usual, 0));
        common.push_back({std::move(folded)});
    }
}

// Hosts are alike if most of their links are of one kind.
std::string class_of(const HostStory& host) {
    std::map<std::string_view, size_t> counts;
    for (const PortStory& port : host.ports) counts[port.rail.kind] += port.rail.kind.empty() ? 0U : 1U;
    return counts.empty() ? "" : std::string(std::ranges::max_element(counts, {}, [](const auto& entry) {
                                                 return entry.second;
                                             })->first);
}

size_t links_of(const HostStory& host) {
    return static_cast<size_t>(
        std::ranges::count_if(host.ports, [](const PortStory& port) { return !port.rail.kind.empty(); }));
}

using HostStories = std::vector<HostStory*>;

// A host that has lost most of its rails looks like a class of its own. It joins the largest that has all the
// kinds of link that it still has.
void adopt_strays(std::map<std::string, HostStories>& by_class) {
    const auto has_all_kinds = [](const HostStory& whole, const HostStory& stray) {
        return std::ranges::all_of(stray.ports, [&](const PortStory& port) {
            return port.rail.kind.empty() || std::ranges::any_of(whole.ports, [&](const PortStory& other) {
                       return other.rail.kind == port.rail.kind;
                   });
        });
    };
    for (auto& [name, strays] : by_class) {
        if (strays.size() >= kFewestHosts) continue;
        for (HostStory* stray : std::exchange(strays, {})) {
            HostStories* home = nullptr;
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
void judge_missing_links(const HostStories& hosts) {
    std::vector<size_t> counts;
    counts.reserve(hosts.size());
    for (const HostStory* host : hosts) counts.push_back(links_of(*host));
    const size_t usual = usual_of(counts).value_or(0);
    for (size_t i = 0; i < hosts.size(); ++i) {
        if (counts[i] >= usual) continue;
        const bool shares_job =
            !hosts[i]->job.empty() && std::ranges::any_of(hosts, [&](const HostStory* other) {
                return other->job == hosts[i]->job && links_of(*other) == usual;
            });
        if (2 * counts[i] < usual &&
            static_cast<size_t>(std::ranges::count(counts, counts[i])) >= kFewestHosts)
            continue;
        hosts[i]->events.push_back(
            {{4 * counts[i] >= 3 * usual || shares_job ? Severity::kCritical : Severity::kNote,
              CheckId::kMissingPort,
              {},
              cat("has ", plural(counts[i], "link"), ", and most like hosts ", usual),
              "Read its kernel log for an adapter that did not start."}});
    }
}

}  // namespace

std::string position_of(const HostStory& host, const PortStory& port) {
    return cat(port.place.text(), '\n', port.rail.kind, '\n', links_of(host));
}

ClusterStory judge_cluster(std::vector<HostStory> hosts, std::optional<double> end, bool is_of_one_job) {
    ClusterStory cluster{std::move(hosts)};
    std::optional<Period> covered;
    std::map<std::string, PortStories> by_kind;
    std::map<std::string, PortStories> by_position;
    std::map<std::string, HostStories> by_class;
    for (HostStory& host : cluster.hosts) {
        if (!host.covered) continue;
        const Period all = covered.value_or(*host.covered);
        covered = {std::min(all.from, host.covered->from), std::max(all.to, host.covered->to)};
        by_class[class_of(host)].push_back(&host);
        for (PortStory& port : host.ports) {
            if (port.rail.kind.empty()) continue;
            by_kind[port.rail.kind].push_back(&port);
            by_position[position_of(host, port)].push_back(&port);
        }
    }
    cluster.covered = covered.value();
    const Ends ends = ends_of(cluster, end);
    for (HostStory& host : cluster.hosts) judge_silence(host, cluster, ends, is_of_one_job);
    for (const auto& [position, ports] : by_position) judge_like_states(ports);
    judge_loads(cluster);
    for (const auto& [kind, ports] : by_kind) {
        judge_like_congestion(ports);
        judge_like_firmware(ports);
        fold_common_errors(ports, cluster.events);
    }
    adopt_strays(by_class);
    for (const auto& [name, members] : by_class) judge_missing_links(members);
    return cluster;
}

}  // namespace rdmastat
