#include "fabric/history/fabric_log.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/congestion/congestion.h"
#include "fabric/hardware/cables.h"
#include "fabric/out_of_service.h"
#include "health/history/limits.h"

namespace rdmastat::fabric {
namespace {

using history::Event;
using history::Sign;

// The others are counted far from where they arise, or by any sound switch. `fabric check` has them.
bool tells_of_its_link(const CounterKey& key) {
    const Role role = key.role();
    return role == Role::kDamage || role == Role::kCrcErrors || role == Role::kDrops ||
           role == Role::kFlaps || key.kind() == Kind::kCriticalError;
}

Period instant_of(const Sweep& sweep) { return {sweep.origin.time, sweep.origin.time}; }

}  // namespace

FabricLog::FabricLog(const history::Question& question, history::Budget& budget)
    : question_(question), account_(budget) {}

uint32_t FabricLog::switch_of(const FabricPort& port) {
    const auto [entry, is_new] = switches_.try_emplace(port.node_key(), summary_.switches.size());
    if (is_new) {
        account_.spend(4 * sizeof(history::HostSummary));
        summary_.switches.push_back({port.label, question_.period});
        summary_.neighbours.emplace_back();
    }
    return entry->second;
}

history::Cabling FabricLog::cabling_of(const Sweep& sweep, End end) {
    const Topology& topology = *sweep.topology;
    const std::optional<End> peer = topology.port(end).peer;
    history::Cabling cabling{sweep.origin.time, std::nullopt, {sweep.survey.serial_at(end), std::nullopt}};
    if (!peer) return cabling;
    cabling.far_end = topology.fabric_port(*peer);
    cabling.serials.there = sweep.survey.serial_at(*peer);
    if (topology.node(*peer).is_switch()) cabling.far_switch = switch_of(*cabling.far_end);
    return cabling;
}

// Gives the number of links between them.
size_t FabricLog::take_switches(const Topology& topology) {
    size_t links = 0;
    for (const End end : topology.links()) {
        if (!topology.joins_switches(end)) continue;
        const uint32_t near = switch_of(topology.fabric_port(end));
        const uint32_t far = switch_of(topology.fabric_port(*topology.port(end).peer));
        ++links;
        if (std::ranges::count(summary_.neighbours[near], far) > 0) continue;
        summary_.neighbours[near].push_back(far);
        summary_.neighbours[far].push_back(near);
    }
    return links;
}

void FabricLog::take_cables(const Sweep& sweep, const std::vector<End>& ends, bool is_of_file) {
    const Topology& topology = *sweep.topology;
    const auto keep = [&](history::Cablings& cablings, history::Cabling cabling) {
        const size_t known = cablings.size();
        // Most dumps do not say when they were made.
        if (is_of_file && sweep.origin.time > 0 && !question_.period.contains(sweep.origin.time))
            cabling.as_of = sweep.origin.time;
        if (!is_of_file || cablings.empty()) {
            add_cabling(cablings, std::move(cabling));
        } else if (cablings.size() == 1 && !cablings[0].serials.either() && cabling.serials.either() &&
                   cablings[0].leads_like(cabling)) {
            cablings[0] = std::move(cabling);
        }
        account_.spend((cablings.size() - known) * 2 * sizeof(history::Cabling));
    };
    for (const End end : ends) {
        const std::optional<End> peer = topology.port(end).peer;
        if (!peer) continue;
        const FabricPort own = topology.fabric_port(end);
        if (const auto link = by_end_.find(own.key());
            link != by_end_.end() && link->second->own.key() == own.key())
            keep(link->second->cablings, cabling_of(sweep, end));
        if (topology.node(end).is_host()) {
            const auto [entry, is_new] = attachments_.try_emplace(own.key(), summary_.attachments.size());
            if (is_new)
                summary_.attachments.push_back({.port_guid = topology.port(end).guid,
                                                .port = own,
                                                .lid = topology.lid_of(end).value_or(0),
                                                .host = topology.node(end).host_name().value_or("")});
            keep(summary_.attachments[entry->second].cablings, cabling_of(sweep, end));
        } else if (const std::optional<std::string> serial = sweep.survey.serial_at(end);
                   serial && !is_of_file) {
            serials_[own.key()] = *serial;
        }
    }
}

void FabricLog::take_file(const Sweep& sweep) {
    take_switches(*sweep.topology);
    take_cables(sweep, sweep.topology->linked_ports(), true);
}

FabricLog::Link& FabricLog::link_at(const Sweep& sweep, End end) {
    const Topology& topology = *sweep.topology;
    if (const auto known = by_end_.find(topology.fabric_port(end).key()); known != by_end_.end())
        return *known->second;
    const End peer = *topology.port(end).peer;
    const End own = topology.node(peer).is_host() ? peer : end;
    account_.spend(4 * sizeof(Link));
    const FabricPort port = topology.fabric_port(own);
    Link& link =
        links_.emplace_back(Link{port,
                                 topology.node(own).is_host() ? std::nullopt : std::optional(switch_of(port)),
                                 {cabling_of(sweep, own)},
                                 history::StateLog(account_)});
    link.end = end;
    history::Cabling& cabling = link.cablings.front();
    if (const auto here = serials_.find(port.key()); here != serials_.end())
        cabling.serials.here = here->second;
    if (const auto there = serials_.find(cabling.far_end->key()); there != serials_.end())
        cabling.serials.there = there->second;
    for (const End each : {end, peer}) by_end_[topology.fabric_port(each).key()] = &link;
    return link;
}

void FabricLog::count_errors(const Sweep& before, const Sweep& now) {
    const Baseline baseline(before, now);
    history::Step step{{before.origin.time, now.origin.time}, true, {}};
    step.divide_among(question_.grid);
    for (const PortCounters& port : now.ports) {
        if (!baseline.raises_doubt(port)) continue;
        std::optional<Difference> moved = baseline.difference_of(port);
        if (!moved) continue;
        std::erase_if(moved->changes, [](const Change& change) {
            return is_error(change.kind()) && !tells_of_its_link(change);
        });
        const auto has_risen = [](const Change& change) {
            return is_error(change.kind()) && change.amount.delta > 0;
        };
        if (std::ranges::none_of(moved->changes, has_risen)) continue;

        // A link that has just been lost was last seen whole in the sweep before.
        const End then = *baseline.same_then(port.end);
        const FabricPort::Key key = now.topology->fabric_port(port.end).key();
        Link* link = before.topology->port(then).peer    ? &link_at(before, then)
                     : now.topology->port(port.end).peer ? &link_at(now, port.end)
                     : by_end_.contains(key)             ? by_end_.at(key)
                                                         : nullptr;
        if (link == nullptr) continue;
        const bool is_far = link->own.key() != key;
        Counts& counts =
            link->counts.try_emplace(is_far, Counts{{question_.rules.counters, question_.grid, account_}})
                .first->second;
        counts.log.take(*moved, step, now.topology->gbps_of(port.end));
        counts.seconds += moved->seconds;
    }
}

void FabricLog::note_roots(const Sweep& before, const Sweep& now) {
    Congestion congestion = find_congestion(before, now);
    congestion.unexplained.clear();
    Findings findings = findings_of(congestion, now);
    const Period step{before.origin.time, now.origin.time};
    for (size_t i = 0; i < findings.size(); ++i) {
        const CongestionRoot& root = congestion.roots[i];
        if (!now.topology->port(root.port).peer) continue;
        Link& link = link_at(now, root.port);
        // It is a fault once it has held senders back for some sweeps, and before that only by its effect.
        Event event{{Severity::kNote,
                     findings[i].check,
                     {.node = link.own},
                     "is the root of congestion: " + findings[i].message,
                     std::move(findings[i].advice)},
                    root.kind == RootKind::kSlowReceiver ? Sign::kSlowReceiver : Sign::kBottleneck,
                    step};
        event.bursts = {step};
        event.count = root.lost_gbps;
        event.is_of_far_end = !link.own_switch;
        if (link.events.empty() || link.events.back().sign != event.sign ||
            step.from - link.events.back().when->to > history::kSameFault) {
            account_.spend(4 * sizeof(Event));
            link.events.push_back(std::move(event));
            continue;
        }
        // Its worst sweep speaks for it.
        Event& known = link.events.back();
        if (event.count > known.count)
            known.finding.message = std::move(event.finding.message), known.count = event.count;
        known.when->to = step.to;
        known.bursts.push_back(step);
        known.bursts = history::merged(std::move(known.bursts));
        if (root.kind == RootKind::kSlowReceiver && !root.senders.empty() &&
            history::seconds_in(known.bursts) >= history::kShortestSlowdown)
            known.finding.severity = Severity::kWarning;
    }
}

void FabricLog::note_losses(const Sweep& before, const Sweep& now) {
    const Topology& then = *before.topology;
    const TopologyChanges changes(then, *now.topology);
    const Period step{before.origin.time, now.origin.time};
    bool has_lost_switch = false;
    for (const End end : changes.lost_links()) {
        const std::optional<End> peer = then.port(end).peer;
        if (!peer) continue;
        const auto is_gone = [&](End one, End other) {
            return then.node(one).is_switch() && !changes.later(one.node) && then.node(other).is_switch();
        };
        if (!is_gone(end, *peer) && !is_gone(*peer, end)) {
            link_at(before, end).is_down = true;
            continue;
        }
        has_lost_switch = true;
        const uint32_t gone = switch_of(then.fabric_port(is_gone(end, *peer) ? end : *peer));
        history::Events& events = summary_.switches[gone].events;
        if (!lost_.try_emplace(gone, events.size()).second) continue;
        events.push_back({{Severity::kCritical,
                           CheckId::kVanished,
                           {},
                           "is gone from the fabric",
                           "Check its power and its own log. Leave its hosts' cables alone."},
                          Sign::kSwitchLost,
                          step,
                          false,
                          true});
    }
    // Without a link that is seen to be down, it is the recorder that is cut off.
    const std::vector<uint32_t> switches = then.switches();
    const auto unseen = std::ranges::count_if(switches, [&](uint32_t node) { return !changes.later(node); });
    if (unseen > 0 && !has_lost_switch)
        summary_.whole.events.push_back(
            {{Severity::kUnknown,
              CheckId::kUnresponsive,
              {},
              cat("was out of sight in part: ", unseen, " of its switches did not answer"),
              "Check the link of the recorder's host, and run 'rdmastat fabric check'."},
             Sign::kUnseen,
             step});
}

void FabricLog::judge_states(const Sweep* before, const Sweep& now) {
    const Topology& topology = *now.topology;
    for (Link& link : links_) link.findings.clear(), link.end.reset();
    std::map<FabricPort::Key, Findings> poor = slow_links_in(now);
    for (const End end : topology.links()) {
        if (!topology.port(end).peer) continue;
        const FabricPort::Key key = topology.fabric_port(end).key();
        if (const auto found = poor.find(key); found != poor.end())
            link_at(now, end).findings = std::move(found->second);
        if (const auto link = by_end_.find(key); link != by_end_.end())
            link->second->is_down = false, link->second->end = end;
    }
    for (const uint32_t node : topology.switches()) {
        const auto back = lost_.extract(switch_of(topology.fabric_port({node, 0})));
        if (!back) continue;
        Event& event = summary_.switches[back.key()].events[back.mapped()];
        event.finding.message = "was gone from the fabric";
        event.when->to = now.origin.time;
        event.goes_on = false;
    }
    for (Link& link : links_) {
        if (link.is_down)
            link.findings.push_back({Severity::kWarning, CheckId::kLinkDown, {.node = link.own}, ""});
        // It was still well at the sweep before, and may have failed right after it.
        link.states.take(link.findings, (before != nullptr ? *before : now).origin.time,
                         before != nullptr ? std::optional(now.origin.time) : std::nullopt);
    }
}

void FabricLog::take(const Sweep* before, const Sweep& now, const std::vector<uint32_t>& surveyed) {
    const Topology& topology = *now.topology;
    const bool has_changed = before == nullptr || before->topology != now.topology;
    latest_ = now.topology;
    if (before != nullptr) count_errors(*before, now), note_roots(*before, now);
    if (before != nullptr && has_changed) note_losses(*before, now);
    if (has_changed) judge_states(before, now);
    if (has_changed) most_links_ = std::max(most_links_, take_switches(topology));
    std::vector<End> ends;
    for (const uint32_t node : surveyed)
        std::ranges::copy(topology.linked_ports(node), std::back_inserter(ends));
    take_cables(now, has_changed ? topology.linked_ports() : ends_of_cables(topology, std::move(ends)),
                false);
    covered_ = covered_.value_or(instant_of(now)).with(instant_of(now));
}

// Its neighbours count a link that goes down, and the errors of its last moments.
bool FabricLog::follows_lost_switch(const Link& link, const Event& event) const {
    const auto was_lost = [&](std::optional<uint32_t> node) {
        return node && std::ranges::any_of(summary_.switches[*node].events, [&](const Event& loss) {
                   return loss.when->widened(history::kReaction, history::kBootTime)
                       .contains(event.when->from);
               });
    };
    return was_lost(link.own_switch) || was_lost(cabling_at(link.cablings, event.when->from)->far_switch);
}

history::Events FabricLog::events_of(Link& link) {
    const Period covered = *covered_;
    const history::Grid& grid = question_.grid;
    history::PortSummary port;
    port.events = std::move(link.states).finish(covered.to);
    bool has_flaps = false;
    for (auto& [is_far, counts] : link.counts) {
        counts.log.take({std::max(0.0, covered.seconds() - counts.seconds), {}}, {covered, true, {}},
                        std::nullopt);
        counts.log.sum_up({0, std::vector<float>(static_cast<size_t>(grid.size), 1)}, port, account_);
        Findings findings;
        question_.rules.counters.judge_increases(counts.log.totals(), {.node = link.own}, findings);
        const size_t known = port.events.size();
        for (const Finding& finding : findings) {
            if (finding.check != CheckId::kIncrease || !counts.log.has_risen(*finding.counter)) continue;
            // Both ends count a flap.
            const bool is_flap =
                CounterKey::of(*finding.counter, rdmastat::Source::kPort).role() == Role::kFlaps;
            if (!is_flap || !std::exchange(has_flaps, true)) counts.log.add_events(finding, port, account_);
        }
        for (Event& event : std::span(port.events).subspan(known)) event.is_of_far_end = is_far;
    }
    merge_flaps(port.events);
    std::ranges::move(link.events, std::back_inserter(port.events));
    std::erase_if(port.events, [&](const Event& event) { return follows_lost_switch(link, event); });
    for (Event& event : port.events) {
        // The routes go round it, so it is critical only where a job feels it.
        if (event.sign != Sign::kLinkLost) continue;
        event.finding.severity = Severity::kWarning;
        event.finding.advice = "Reseat its cable, and look at both ports.";
    }
    return std::move(port.events);
}

// The worst come first, since each that is taken out leaves fewer ways.
void FabricLog::advise_taking_out() {
    std::vector<std::pair<const Link*, Event*>> bad;
    for (Link& link : links_) {
        for (Event& event : link.events) {
            const bool is_bad = event.sign == Sign::kLinkLost ||
                                (event.sign == Sign::kNarrow && event.goes_on) ||
                                (event.sign == Sign::kDamage && event.count > history::kStrayErrors);
            if (is_bad && link.end && link.own_switch &&
                cabling_at(link.cablings, event.when->from) == &link.cablings.back())
                bad.emplace_back(&link, &event);
        }
    }
    if (bad.empty()) return;
    std::ranges::stable_sort(bad, std::greater{}, [](const auto& entry) { return entry.second->count; });
    OutOfService out_of_service(*latest_);
    for (const auto& [link, event] : bad) event->finding.take_out = out_of_service.command_for(*link->end);
}

void FabricLog::end_recording() {
    if (!covered_) return;
    for (Link& link : links_) link.events = events_of(link);
    advise_taking_out();
    for (const End end : latest_->links()) {
        const std::optional<End> peer = latest_->port(end).peer;
        if (!latest_->joins_switches(end)) continue;
        FabricPort near = latest_->fabric_port(end);
        if (const auto link = by_end_.find(near.key()); link == by_end_.end() || link->second->events.empty())
            summary_.quiet_links.push_back(
                {std::move(near), latest_->fabric_port(*peer), latest_->gbps_of(end)});
    }
    for (const auto& [node, event] : lost_) summary_.switches[node].events[event].when->to = covered_->to;
    for (Link& link : links_) {
        history::Events& events = link.events;
        if (events.empty()) continue;
        if (link.own_switch) {
            history::PortSummary& port = summary_.switches[*link.own_switch].ports.emplace_back();
            port.place.node = link.own;
            port.name = link.own.text();
            port.events = std::move(events);
            port.cablings = std::move(link.cablings);
        } else if (const auto found = attachments_.find(link.own.key()); found != attachments_.end()) {
            std::ranges::move(events, std::back_inserter(summary_.attachments[found->second].events));
        }
    }
    summary_.whole.covered = summary_.whole.covered.value_or(*covered_).with(*covered_);
    summary_.links += std::exchange(most_links_, 0);
    covered_.reset();
    serials_.clear();
    by_end_.clear();
    links_.clear();
    lost_.clear();
}

}  // namespace rdmastat::fabric
