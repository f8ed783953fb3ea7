// An incident's place, sentence and next step.
#include <algorithm>
#include <map>
#include <set>

#include "base/host_list.h"
#include "base/text.h"
#include "health/history/incident.h"

namespace rdmastat::history {
namespace {

// Where several hosts have a sign, the next step is not the one for a single port.
struct Words {
    std::string_view of_counters = {};  // What stands before the counters that rose.
    std::string_view advice = {};       // Or else the event's own.
    std::string_view shared_advice = {};
};

Words words_for(Sign sign, bool is_of_far_end) {
    constexpr std::string_view kLookAtSwitch =
        "Look at the switch that these ports share, and leave the hosts in service.";
    constexpr std::string_view kLookAtReceiver =
        "Check its PCIe link and its host's memory bandwidth. Its peers are only waiting for it.";
    constexpr std::string_view kLookAtFabric =
        "Look between the switches: 'rdmastat fabric check' and 'fabric uplinks'.";
    switch (sign) {
        case Sign::kSwitchLost:
            return {.shared_advice =
                        "Look at what these switches share: their power, or the switch above them."};
        case Sign::kHostLost:
            return {.shared_advice =
                        "Look at what these hosts share: their rack's power, or the way to the recordings."};
        case Sign::kLinkLost: return {.shared_advice = kLookAtSwitch};
        case Sign::kFailure: return {"reports a fault of its adapter or link"};
        case Sign::kDamage:
            return {is_of_far_end ? "sends damaged packets" : "receives damaged packets",
                    "Reseat its cable and clean both ends.", kLookAtSwitch};
        case Sign::kPausing:
            return {{},
                    kLookAtReceiver,
                    "Look at what these hosts share: their PCIe settings, or the job's way to receive."};
        case Sign::kSlowReceiver:
            return {{}, kLookAtReceiver, "Check the PCIe link and the memory bandwidth of both."};
        case Sign::kLoss:
            return {"loses packets", "Read the counters of its switch port, and reseat its cable.",
                    kLookAtFabric};
        case Sign::kHeld: return {{}, kLookAtFabric, kLookAtFabric};
        case Sign::kMarked:
            return {{},
                    "More is sent to it than the way can carry. Look at its switch port's queue, and at who "
                    "sends.",
                    kLookAtFabric};
        case Sign::kGaveUp:
            return {"ran out of retries",
                    "Its peer did not answer. Read the job's log for who that was, and run 'rdmastat fabric "
                    "check'.",
                    "No recorded host or link failed. Read the job's log for the peer, and run 'rdmastat "
                    "fabric check'."};
        case Sign::kOtherError: return {"counts errors"};
        case Sign::kSlowRail:
            return {{}, "Check that the job still uses it, and its way through the fabric.", kLookAtFabric};
        default: return {};
    }
}

// "symbol_error +12, port_rcv_errors +3", the largest first.
std::string counts_text(const Symptoms& symptoms, bool with_ports) {
    struct Sum {
        double count = 0;
        std::set<const PortSummary*> ports;
        const Event* last = nullptr;
    };
    using Key = std::pair<std::string, bool>;
    std::map<Key, Sum> sums;
    for (const Symptom& symptom : symptoms) {
        if (symptom.event->finding.check != CheckId::kIncrease) continue;
        Sum& sum = sums[{*symptom.event->finding.counter, symptom.event->is_of_far_end && !with_ports}];
        sum.count += symptom.event->count;
        sum.ports.insert(symptom.port);
        sum.last = symptom.event;
    }
    std::vector<std::pair<Key, Sum>> sorted(sums.begin(), sums.end());
    std::ranges::stable_sort(sorted, {}, [](const auto& entry) {
        return std::pair(entry.second.last->sign, -entry.second.count);
    });
    std::vector<std::string> parts;
    for (const auto& [key, sum] : sorted) {
        const auto& [name, is_of_far_end] = key;
        constexpr double kMost = 1e19;
        parts.push_back(
            sum.count == sum.last->count
                ? sum.last->finding.message
                : cat(name, " +", with_commas(static_cast<uint64_t>(std::min(sum.count, kMost)))));
        if (is_of_far_end) parts.back() += " at the other end";
        if (with_ports) append(parts.back(), " on ", plural(sum.ports.size(), "port"));
    }
    return some_of(parts);
}

// "mlx5_3 went down", but "mlx5_3: its PCIe link is slow": the sentences of `check` have a subject of their
// own.
std::string_view joint_before(const Event& event) {
    const std::string& message = event.finding.message;
    return event.is_of_check ? ": " : message.empty() ? "" : " ";
}

// What the one place, or the first of them, shows.
std::string predicate_of(const Incident& incident, const Symptom& first, const Words& words) {
    const Event& event = *first.event;
    const std::string counts = counts_text(incident.evidence, false);
    std::string text = event.finding.check == CheckId::kIncrease
                           ? cat(' ', words.of_counters)
                           : cat(joint_before(event), event.finding.message);
    std::set<CheckId> told{event.finding.check, CheckId::kIncrease, CheckId::kCongestion, CheckId::kSlowRail,
                           CheckId::kSlowReceiver};
    if (event.sign == Sign::kHostLost) return text;
    const auto has_less = [&](const Symptom& other) {
        return other.port != first.port && other.event->sign == event.sign &&
               other.event->share < kFarLess * event.share;
    };
    if (event.sign != Sign::kSlowRail && event.finding.check != CheckId::kIncrease &&
        std::ranges::any_of(incident.evidence, has_less))
        text += " at the most";
    if (!counts.empty()) append(text, event.finding.check == CheckId::kIncrease ? ": " : "; ", counts);
    for (const Symptom& other : incident.evidence) {
        if (other.port == first.port && told.insert(other.event->finding.check).second)
            append(text, "; ", other.event->is_of_check ? "" : "it ", other.event->finding.message);
    }
    return text;
}

size_t blind_ports_beside(const Incident& incident, const Grid& grid) {
    size_t blind = 0;
    const Slot slot = grid.slot_at(incident.event.when->from) + 1;
    for (const Job* job : incident.jobs) {
        for (const Rank& rank : job->ranks)
            blind +=
                static_cast<size_t>(std::ranges::count_if(rank.host->ports, [&](const PortSummary& port) {
                    return port.name == incident.evidence.front().port->name &&
                           is_known(port.gbps.at(slot)) && !is_known(port.held.at(slot));
                }));
    }
    return blind;
}

bool is_about_link(const Event& event) {
    return event.sign >= Sign::kLinkLost && event.sign < Sign::kSetup && event.sign != Sign::kLeftFirst &&
           event.finding.check != CheckId::kPcieLink;
}

}  // namespace

void name_cables(Incident& incident) {
    constexpr size_t kMostCables = 2;
    Symptoms cables;
    std::set<const PortSummary*> ports;
    for (const Symptom& symptom : incident.evidence) {
        if (symptom.event->sign == incident.event.sign && is_about_link(*symptom.event) &&
            ports.insert(symptom.port).second && symptom.cabling() != nullptr)
            cables.push_back(symptom);
    }
    const auto leads_to_first = [&](const Symptom& symptom) {
        return symptom.cabling()->far_end &&
               member_of(symptom.cabling()->far_end, &FabricPort::node_key) ==
                   member_of(cables.front().cabling()->far_end, &FabricPort::node_key);
    };
    const bool share_switch =
        ports.size() > 1 && cables.size() == ports.size() && std::ranges::all_of(cables, leads_to_first);
    incident.shared_switch = share_switch ? &*cables.front().cabling()->far_end : nullptr;
    incident.cables = ports.size() <= kMostCables ? std::move(cables) : Symptoms{};
}

void describe(Incident& incident, const Cluster& cluster) {
    const Symptom& first = incident.evidence.front();
    const Sign sign = first.event->sign;
    Event& event = incident.event = *first.event;
    std::vector<std::string> hosts;
    std::vector<std::string> rails;
    for (const Symptom& symptom : incident.evidence) {
        const Event& own = *symptom.event;
        if (own.sign != sign) continue;
        hosts.push_back(symptom.host->host);
        if (symptom.port != nullptr) rails.push_back(symptom.port->name);
        event.finding.severity = std::max(event.finding.severity, own.finding.severity);
        event.was_there = event.was_there || own.was_there;
        event.goes_on = event.goes_on || own.goes_on;
        if (event.when && own.when) event.when = event.when->with(*own.when);
    }
    sort_unique(hosts);
    sort_unique(rails);
    // A port that waits is a victim, unless there is no other.
    const bool is_victim = sign == Sign::kHeld || sign == Sign::kMarked;
    const bool blames_host =
        hosts.size() == 1 && sign != Sign::kBackground && (!is_victim || cluster.hosts.size() == 1);
    incident.host = blames_host && !first.is_in_fabric ? first.host : nullptr;
    incident.port = rails.size() == 1 && sign != Sign::kBackground ? first.port : nullptr;

    const Words words = words_for(sign, first.event->is_of_far_end);
    const std::string_view advice =
        hosts.size() > 1 && !words.shared_advice.empty() ? words.shared_advice : words.advice;
    if (!advice.empty()) event.finding.advice = advice;
    name_cables(incident);
    if (incident.cables.size() != 1) event.finding.take_out.reset();
    const std::string host_list = host_list_text(hosts, kListWidth);
    const std::string rail_list = host_list_text(rails, kListWidth);
    const bool is_tie = hosts.size() == 2 && incident.jobs.size() <= 1 &&
                        (sign == Sign::kSlowReceiver || sign == Sign::kLoss);
    std::string& text = event.finding.message;
    if (sign == Sign::kBackground) {
        text = "background, too little to slow a job: " + counts_text(incident.evidence, true);
        event.finding.advice.clear();
        event.when.reset();
    } else if (first.is_in_fabric && !rails.empty()) {
        text = cat(rails.size() > 1 ? "each of " : "", some_of(rails), predicate_of(incident, first, words));
    } else if (is_tie) {
        text = cat(hosts.front(), " or ", hosts.back(), ' ', rail_list, predicate_of(incident, first, words),
                   "; the counters cannot tell which of the two");
        if (sign == Sign::kLoss)
            event.finding.advice = "Read the counters of both switch ports, and of the links between them.";
    } else if (hosts.size() == 1) {
        text = cat(host_list, rails.empty() ? "" : " ", rail_list, predicate_of(incident, first, words));
    } else if (rails.empty()) {
        text = cat("each of ", host_list, predicate_of(incident, first, words));
    } else {
        text = cat(rail_list, " on ", plural(hosts.size(), "host"), " (", host_list, ')',
                   predicate_of(incident, first, words));
    }
    if (const size_t blind = sign == Sign::kHeld ? blind_ports_beside(incident, cluster.grid) : 0; blind > 0)
        append(text, "; who does not wait cannot be told, since port_xmit_wait is full on ",
               plural(blind, "port"));
}

}  // namespace rdmastat::history
