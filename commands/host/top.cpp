#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "base/printable.h"
#include "base/process/signals.h"
#include "base/text.h"
#include "base/time_budget.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/host/top_replay.h"
#include "commands/parameters.h"
#include "counters/port_tracker.h"
#include "host/jobs/peers.h"
#include "host/jobs/usage.h"
#include "output/host/consumers.h"
#include "output/host/qps.h"
#include "output/numbers.h"
#include "output/top/terminal.h"
#include "output/top/view.h"

namespace rdmastat::commands {
namespace {

using output::TopModel;

// Reads the processes and QPs of one port, and only while they are shown: a list of QPs can be long.
class ProcessWatch {
public:
    explicit ProcessWatch(host::LinkTracker tracker) : tracker_(std::move(tracker)) {}

    void update(const Snapshot& snapshot, output::TopView& view, TopModel& model, bool is_new_sample) {
        const Detail detail = view.detail();
        const std::string selected = detail != Detail::kCounters ? view.selection_in(model) : "";
        const auto port = std::ranges::find(snapshot.ports, selected,
                                            [](const PortSample& sample) { return sample.link.name(); });
        if (port == snapshot.ports.end()) return link_.reset();
        const bool is_same_port = port->link == link_;
        const Nanoseconds start = tracker_.sources().clock->uptime();
        const bool is_due = !is_same_port || (is_new_sample && budget_.allows(cost_, start));
        if (!is_due && detail == detail_) return;
        detail_ = detail;
        try {
            if (is_due) {
                read(port->link, is_same_port);
                cost_ = tracker_.sources().clock->uptime() - start;
                if (is_same_port) budget_.spend(cost_);
            }
            model.processes = describe();
        } catch (const Error& error) {
            model.processes = printable(error.what()) + '\n';
            link_.reset();
        }
    }

private:
    using Detail = output::TopView::Detail;

    // Each QP and each counter set costs a firmware query.
    static constexpr double kShare = 0.01;

    void read(const Link& link, bool is_same_port) {
        if (tracker_.sources().sysfs_only) throw Error("Processes need netlink, which --sysfs leaves out.");
        DeviceUsage usage = tracker_.machine().ask(
            link, tracker_.limits(), [sources = tracker_.sources()](netlink::Client& rdma, const Link& port) {
                DeviceUsage found = host::read_usage(rdma, {port}, sources);
                host::add_peers(rdma, found, sources);
                return found;
            });
        earlier_ = is_same_port ? std::optional(std::move(usage_)) : std::nullopt;
        usage_ = std::move(usage);
        link_ = link;
    }

    std::string describe() const {
        if (usage_.qps.empty()) return "No process has a QP on this port.\n";
        std::string text;
        if (detail_ == Detail::kQps) {
            std::vector<QpReport> qps = qp_reports_of(usage_, earlier_ ? &*earlier_ : nullptr, {});
            sort_worst_first(qps);
            text = output::qps_text(qps);
        } else {
            text = output::consumers_text(
                consumers_of(usage_, earlier_ ? &earlier_->sets : nullptr, Grouping::kByProcess),
                Grouping::kByProcess);
        }
        if (const double period = budget_.period_of(cost_); period > 2 * in_seconds(kDefaultInterval))
            text.insert(text.find('\n') + 1,
                        cat("(read every ", duration_text(period), ", to spare the firmware)\n"));
        if (!usage_.cut_short.empty()) return text + "Some counter sets are too large to read.\n";
        if (usage_.sets.empty()) return text + "No QP is bound; 'rdmastat ps' says how.\n";
        return text + (std::ranges::any_of(usage_.sets, &SetSample::misses_congestion)
                           ? output::congestion_remark()
                           : "");
    }

    host::LinkTracker tracker_;
    std::optional<Link> link_;
    Detail detail_ = Detail::kCounters;
    DeviceUsage usage_;
    std::optional<DeviceUsage> earlier_;
    TimeBudget budget_{kShare, std::chrono::milliseconds(250)};
    Nanoseconds cost_{};
};

// Returns at a key, a change of size or the deadline. False if a signal or a lost terminal ends the program.
bool wait_for_input(Nanoseconds left, const HeldSignals& signals) {
    // ncurses notes a change of size in a handler, which may run just before the wait begins.
    constexpr std::chrono::milliseconds kLongestWait(500);
    const auto timeout = std::clamp(std::chrono::ceil<std::chrono::milliseconds>(left), {}, kLongestWait);
    pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {signals.descriptor(), POLLIN, 0}};
    poll(watched, std::size(watched), static_cast<int>(timeout.count()));
    return (watched[0].revents & ~POLLIN) == 0 && watched[1].revents == 0;
}

// Reading and judging take at most this share of a core, so a large cluster is drawn less often.
Nanoseconds pause_after(std::clock_t work, bool is_of_cluster) {
    constexpr double kShare = 0.1;
    // Half of a report's finest step. Each look opens a file for each host.
    constexpr double kShortestOfCluster = 5;
    constexpr double kLongest = 30;
    const double seconds =
        std::clamp(static_cast<double>(work) / CLOCKS_PER_SEC / kShare,
                   is_of_cluster ? kShortestOfCluster : in_seconds(kDefaultInterval), kLongest);
    return std::chrono::duration_cast<Nanoseconds>(std::chrono::duration<double>(seconds));
}

void step_through(Context& context, const Arguments& arguments) {
    const Clock& clock = context.machine.clock();
    ReplayScreen screen(context, arguments);
    const HeldSignals signals;
    output::Terminal terminal;
    screen.before_reading([&] {
        output::Screen lines = screen.draw(terminal.canvas());
        lines.back() = {{" Reading the recordings...", output::Style::kStrong}};
        terminal.show(lines);
    });
    terminal.show(screen.draw(terminal.canvas()));
    for (Nanoseconds due = clock.uptime() + pause_after(0, screen.is_of_cluster());;) {
        if (!wait_for_input(due - clock.uptime(), signals)) return;
        bool has_changed = false;
        for (; const std::optional<output::Key> key = terminal.next_key(); has_changed = true) {
            screen.press(*key);
            if (screen.wants_to_quit()) return;
        }
        if (clock.uptime() >= due) {
            const std::clock_t start = std::clock();
            screen.read_on();
            due = clock.uptime() + pause_after(std::clock() - start, screen.is_of_cluster());
            has_changed = true;
        }
        if (has_changed) terminal.show(screen.draw(terminal.canvas()));
    }
}

void top(Context& context, const Arguments& arguments) {
    if (context.format().json)
        throw Error("top draws a screen; 'rdmastat -j watch' gives the same numbers as JSON");
    if (is_replay(arguments)) return step_through(context, arguments);
    const Clock& clock = context.machine.clock();
    Ticker ticker(clock, arguments.get(kInterval).value_or(kDefaultInterval));
    host::Sampler sampler = sampler_for(context, arguments, {});
    sampler.spare_the_firmware();
    PortTracker ports;
    TopModel model;
    output::TopView view;
    show_steps(ports, ports.advance(sampler.first()), model, view);

    // In this order, a signal has its effect only after the terminal is restored.
    const HeldSignals signals;
    output::Terminal terminal;
    ProcessWatch processes(tracker_for(context, arguments));
    for (Nanoseconds due = ticker.next(); !view.wants_to_quit();) {
        terminal.show(view.draw(model, terminal.canvas()));
        if (!wait_for_input(due - clock.uptime(), signals)) return;
        while (const std::optional<output::Key> key = terminal.next_key()) view.press(*key);
        const bool is_due = clock.uptime() >= due && !view.wants_to_quit();
        if (is_due) show_steps(ports, ports.advance(sampler.next()), model, view);
        processes.update(ports.latest(), view, model, is_due);
        if (is_due) due = ticker.next();
    }
}

constexpr Slot kTopSlots[] = {kBareLinksSlot,
                              kBareIntervalSlot,
                              kExcludeSlot,
                              {&kReplayed},
                              kReplayStartSlot,
                              {&kToTime},
                              {&kHostList, Use::kRepeatable},
                              {&kKnown, Use::kRepeatable}};

constexpr Command kTopCommands[] = {
    {{"top", kTopSlots, &kTraffic, "Show traffic and rising errors on a full screen, of a host or a cluster.",
      "top 2", kSamplesHost},
     top},
};

}  // namespace

std::span<const Command> top_commands() { return kTopCommands; }

}  // namespace rdmastat::commands
