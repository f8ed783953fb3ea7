#include "commands/fabric/watch.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>

#include "commands/families.h"
#include "commands/judging.h"
#include "fabric/compare/topology_changes.h"
#include "output/fabric/loads.h"

namespace rdmastat::commands {
namespace {

using fabric::End;
using fabric::LinkLoad;
using output::LinkEvent;

constexpr Parameter<uint32_t> kTop{{.keyword = "busiest",
                                    .value = "N",
                                    .summary = "Show the N fullest links, and the N that wait most (5)."},
                                   cli::parse_number<0>};

// A port for each link whose state, rate or peer has changed, and the same port in the earlier topology.
std::map<End, End> changed_ports(const fabric::Topology& then, const fabric::Topology& now) {
    std::map<End, End> ports;
    if (&then == &now) return ports;
    const fabric::TopologyChanges changes(then, now);
    const auto add = [&](std::optional<End> end) {
        const std::optional<End> same = end ? changes.earlier(*end) : std::nullopt;
        if (same) ports.emplace(*end, *same);
        return same.has_value();
    };
    for (const auto& [aspect, former, present, before, after] : changes.list()) {
        if (aspect != fabric::Aspect::kCable && aspect != fabric::Aspect::kState &&
            aspect != fabric::Aspect::kSpeed)
            continue;
        if (present) {
            const End peer = now.port(*present).peer.value_or(*present);
            if (!add(std::min(*present, peer))) add(std::max(*present, peer));
        }
        if (!former || aspect != fabric::Aspect::kCable) continue;
        // The port that the cable has left.
        for (const End side : {*former, then.port(*former).peer.value_or(*former)}) {
            const std::optional<End> left = changes.later(side);
            if (left && !now.port(*left).peer && add(left)) break;
        }
    }
    return ports;
}

std::vector<LinkEvent> events_between(const fabric::Sweep& before, const fabric::Sweep& now, size_t top,
                                      const std::function<bool(End)>& is_wanted) {
    const fabric::Baseline baseline(before, now);
    std::map<End, LinkEvent> events;
    const auto note = [&](const LinkLoad& load, LinkEvent::Reason reason) {
        events.try_emplace(load.end, LinkEvent{load, {}, std::nullopt})
            .first->second.reasons.push_back(reason);
    };
    for (const auto& [end, former] : changed_ports(*before.topology, *now.topology)) {
        if (!is_wanted(end)) continue;
        note(load_of(now, baseline, end), LinkEvent::kState);
        events.at(end).former = former;
    }
    std::vector<fabric::RankedLink> fullest;
    std::vector<fabric::RankedLink> slowest;
    for (const End end : now.topology->links()) {
        if (!is_wanted(end)) continue;
        const LinkLoad load = rank_of(now, baseline, end);
        if (load.has_errors) note(load, LinkEvent::kErrors);
        if (load.utilisation > 0) fullest.push_back({end, load.utilisation});
        if (load.waiting > 0) slowest.push_back({end, load.waiting});
    }
    // A link may be down whenever it is read.
    for (const fabric::PortCounters& port : now.ports) {
        if (now.topology->port(port.end).is_linked() || !baseline.was_in_use(port) || !is_wanted(port.end))
            continue;
        if (const LinkLoad load = load_of(now, baseline, port.end); load.has_errors)
            note(load, LinkEvent::kErrors);
    }
    for (const End end : highest_of(std::move(fullest), top))
        note(load_of(now, baseline, end), LinkEvent::kFull);
    for (const End end : highest_of(std::move(slowest), top))
        note(load_of(now, baseline, end), LinkEvent::kWait);
    std::vector<LinkEvent> sorted;
    sorted.reserve(events.size());
    for (auto& [end, event] : events) sorted.push_back(std::move(event));
    std::ranges::stable_sort(sorted, std::greater{}, [](const LinkEvent& event) {
        return std::tuple(event.former.has_value(), event.load.has_errors, event.load.utilisation);
    });
    return sorted;
}

// Prints each round, and each problem when it is new.
class Rounds {
public:
    Rounds(Context& context, const Arguments& arguments, const fabric::Topology& topology,
           const fabric::SerialFinder& find_serial)
        : context_(context),
          top_(arguments.get(kTop).value_or(kDefaultTop)),
          is_live_(!arguments.has(kFrom)),
          printer_(context.out, context.format()) {
        const std::optional<std::string> text = arguments.get(kPart);
        if (!text) return;
        for (const auto& [node, port] : find_targets(topology, *text, find_serial)) {
            // Both ends, since only the switch's is left when a host's link is down.
            for (const End end : port ? std::vector{End{node, *port}} : topology.counting_ports(node))
                std::ranges::copy(keys_of_link(topology, end), std::inserter(wanted_, wanted_.end()));
        }
    }

    void print(const fabric::Sweep& before, const fabric::Sweep& now) {
        const fabric::Topology& topology = *now.topology;
        const std::vector<LinkEvent> events = events_between(before, now, top_, [&](End end) {
            return wanted_.empty() ||
                   std::ranges::any_of(keys_of_link(topology, end),
                                       [&](const FabricPort::Key& key) { return wanted_.contains(key); });
        });
        if (is_live_ || !events.empty()) printer_.write(*before.topology, now, events);
    }

    void say_new_problems() {
        const std::vector<std::string> problems = context_.take_problems();
        for (const std::string& problem : problems) {
            if (!known_problems_.contains(problem)) context_.notify(problem);
            context_.set_status(1);
        }
        known_problems_ = {problems.begin(), problems.end()};
    }

private:
    static constexpr uint32_t kDefaultTop = 5;

    static std::array<FabricPort::Key, 2> keys_of_link(const fabric::Topology& topology, End end) {
        return {topology.fabric_port(end).key(),
                topology.fabric_port(topology.port(end).peer.value_or(end)).key()};
    }

    Context& context_;
    size_t top_;
    bool is_live_;  // Or else nobody waits for a sign of life.
    output::FabricWatchPrinter printer_;
    std::set<FabricPort::Key> wanted_;
    std::set<std::string> known_problems_;
};

void watch_recording(Context& context, const Arguments& arguments) {
    FabricReplay replay(context, arguments, recording_at(*arguments.get(kFrom)), name_map_of(context), true);
    const fabric::Sweep& first = replay.first().fabric.sweep;
    Rounds rounds(context, arguments, *first.topology,
                  [&](std::string_view serial) { return targets_with_serial(first.survey, serial); });
    for (std::optional<uint32_t> left = arguments.get(kCount); !left || (*left)-- > 0;) {
        const files::FabricSample* sample = replay.next();
        if (sample == nullptr) break;
        const fabric::Sweep& now = sample->fabric.sweep;
        rounds.print(*sample->before, now);
        for (const fabric::Gap& gap : now.gaps()) context.report(now.topology->text_of(gap));
        rounds.say_new_problems();
    }
    rounds.say_new_problems();
}

void watch_fabric(Context& context, const Arguments& arguments) {
    constexpr std::chrono::seconds kDefaultPause(10);
    if (arguments.has(kFrom)) return watch_recording(context, arguments);
    FabricSession session(context, arguments);
    Ticker ticker(context.machine.clock(), arguments.get(kInterval).value_or(kDefaultPause));
    fabric::Sweep before = sweep_links(session, nullptr);
    Rounds rounds(context, arguments, session.topology(), session.serial_finder());
    const auto say_new_problems = [&](const fabric::Sweep& sweep) {
        if (sweep.topology->links().empty()) context.report("the local port has no link");
        session.report(sweep.gaps());
        rounds.say_new_problems();
    };
    say_new_problems(before);
    for (std::optional<uint32_t> left = arguments.get(kCount);
         (!left || (*left)-- > 0) && context.machine.clock().sleep_until(ticker.next());) {
        fabric::Sweep now = sweep_links(session, &before);
        rounds.print(before, now);
        say_new_problems(now);
        before = std::move(now);
    }
}

constexpr Slot kFabricWatchSlots[] = {{&kInterval,
                                       Use::kOptional,
                                       "The time between sweeps (10 s).",
                                       cli::starts_like_a_number,
                                       {.excludes = "from"}},
                                      kBareCountSlot,
                                      {&kTop},
                                      {&kPart},
                                      {&kFrom, Use::kOptional, "Replay a recording of 'fabric record'."},
                                      kStartSlot,
                                      kEndSlot,
                                      {&kVia}};

constexpr Command kFabricWatchCommands[] = {
    {{"fabric watch", kFabricWatchSlots, &kFabric,
      "At every interval, show the links whose errors rose or whose state changed, and the busiest.",
      "fabric watch 30", kEntersFabric | kTakesCsv},
     watch_fabric},
};

}  // namespace

fabric::Sweeper::Plan plan_for_links(const FabricSession& session) {
    return {.groups_at =
                [&session](End end) {
                    const fabric::Port& port = session.topology().port(end);
                    return !port.is_linked() || port.peer.value_or(end) < end ? unsigned{mad::kErrors}
                                                                              : mad::kBasicGroups;
                },
            .with_ticks = true};
}

fabric::Sweep sweep_links(FabricSession& session, const fabric::Sweep* before) {
    const auto find_all = [&] { return session.discover().counting_ports(); };
    session.live().window().take_repeated();
    if (before == nullptr) return session.source().read_counters(find_all(), plan_for_links(session));
    // One end of each link, and the ports where one may come up.
    const fabric::Topology& topology = session.topology();
    std::vector<End> polled = topology.counting_ports();
    std::erase_if(polled, [&](End end) { return topology.port(end).peer.value_or(end) < end; });
    if (polled.empty() && topology.local) polled.push_back(*topology.local);
    session.live().window().reconsider_local_port();
    return session.live().sweep_again(*before, plan_for_links(session), polled, find_all);
}

std::span<const Command> fabric_watch_commands() { return kFabricWatchCommands; }

}  // namespace rdmastat::commands
