#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "base/printable.h"
#include "base/process/signals.h"
#include "base/text.h"
#include "commands/families.h"
#include "commands/host/replay.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"
#include "counters/port_tracker.h"
#include "host/jobs/usage.h"
#include "output/host/consumers.h"
#include "output/numbers.h"
#include "output/top/terminal.h"
#include "output/top/view.h"

namespace rdmastat::commands {
namespace {

using output::TopModel;
using output::TopPort;

void take_news(PortTracker& ports, TopModel& model) {
    model.origin = ports.latest().origin;
    const std::vector<std::string> news = ports.take_news();
    if (!news.empty()) model.news = cat(output::clock_text(model.origin.time), ' ', join(news, "; "));
}

void advance(PortTracker& ports, Snapshot now, TopModel& model, output::TopView& view) {
    std::map<std::string, TopPort> former;
    for (TopPort& port : std::exchange(model.ports, {}))
        former.emplace(std::string(port.name), std::move(port));
    for (PortTracker::Step& step : ports.advance(std::move(now))) {
        model.ports.push_back(std::move(former[step.former_name]));
        former.erase(step.former_name);
        model.ports.back().record(*step.port, std::move(step.change));
        if (!step.former_name.empty()) view.follow_rename(step.former_name, model.ports.back().name);
    }
    take_news(ports, model);
}

// Reads the processes of one port, and only while they are shown: a list of QPs can be long.
class ProcessWatch {
public:
    explicit ProcessWatch(host::LinkTracker tracker) : tracker_(std::move(tracker)) {}

    void update(const Snapshot& snapshot, const std::string& selected, TopModel& model, bool is_new_sample) {
        const auto port = std::ranges::find(snapshot.ports, selected,
                                            [](const PortSample& sample) { return sample.link.name(); });
        if (port == snapshot.ports.end()) return link_.reset();
        if (port->link == link_ && !is_new_sample) return;
        try {
            model.processes = describe(port->link);
        } catch (const Error& error) {
            model.processes = printable(error.what()) + '\n';
            link_.reset();
        }
    }

private:
    std::string describe(const Link& link) {
        if (tracker_.sources().sysfs_only) throw Error("Processes need netlink, which --sysfs leaves out.");
        DeviceUsage usage = tracker_.machine().ask(
            link, tracker_.limits(), [sources = tracker_.sources()](netlink::Client& rdma, const Link& port) {
                return host::read_usage(rdma, {port}, sources);
            });
        const std::vector<Consumer> consumers =
            consumers_of(usage, link == link_ ? &sets_ : nullptr, Grouping::kByProcess);
        link_ = link;
        sets_ = std::move(usage.sets);
        if (consumers.empty()) return "No process has a QP on this port.\n";
        const char* footer = usage.cut_short.empty() ? "" : "Some counter sets are too large to read.\n";
        return output::consumers_text(consumers, Grouping::kByProcess) +
               (sets_.empty() && usage.cut_short.empty() ? "No QP is bound; 'rdmastat ps' says how.\n" : "") +
               footer;
    }

    host::LinkTracker tracker_;
    std::optional<Link> link_;
    std::vector<SetSample> sets_;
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

// A recording can only be read forwards, so a step back reads it again.
class Stepper {
public:
    Stepper(Context& context, const Arguments& arguments, TopModel& model, output::TopView& view)
        : replay_(context, arguments), model_(model), view_(view) {
        go_to(1);
    }

    void press(output::Key key) {
        constexpr std::pair<char, ptrdiff_t> kSteps[] = {{'n', 1}, {'b', -1}, {'N', 30}, {'B', -30}};
        for (const auto& [letter, step] : kSteps) {
            if (key == static_cast<output::Key>(letter)) go_to(std::max<ptrdiff_t>(position_ + step, 1));
        }
    }

private:
    void go_to(ptrdiff_t target) {
        model_.news.clear();
        if (target < position_ || position_ == 0) {
            replay_.rewind();
            ports_ = PortTracker();
            model_.ports.clear();
            advance(ports_, replay_.first().snapshot, model_, view_);
            position_ = 0;
        }
        for (; position_ < target; ++position_) {
            std::optional<Replay::Sample> sample = replay_.next();
            if (!sample) {
                model_.news = "This is the last sample.";
                break;
            }
            advance(ports_, std::move(sample->snapshot), model_, view_);
            if (sample->interruption) model_.news = *sample->interruption;
        }
        append(model_.news, model_.news.empty() ? "" : "  ", "n next, b back, N and B by 30");
    }

    Replay replay_;
    TopModel& model_;
    output::TopView& view_;
    PortTracker ports_;
    ptrdiff_t position_ = 0;
};

void step_through(Context& context, const Arguments& arguments) {
    if (arguments.has(kInterval)) throw Error("a replay has the recorder's interval");
    TopModel model;
    model.processes = "A recording has no processes.\n";
    output::TopView view;
    Stepper stepper(context, arguments, model, view);
    const HeldSignals signals;
    output::Terminal terminal;
    while (!view.wants_to_quit()) {
        terminal.show(view.draw(model, terminal.canvas()));
        if (!wait_for_input(kDefaultInterval, signals)) return;
        while (const std::optional<output::Key> key = terminal.next_key()) {
            view.press(*key);
            stepper.press(*key);
        }
    }
}

void top(Context& context, const Arguments& arguments) {
    if (context.format().json)
        throw Error("top draws a screen; 'rdmastat -j watch' gives the same numbers as JSON");
    if (is_replay(arguments)) return step_through(context, arguments);
    const Clock& clock = context.machine.clock();
    Ticker ticker(clock, arguments.get(kInterval).value_or(kDefaultInterval));
    host::Sampler sampler = sampler_for(context, arguments, {});
    PortTracker ports;
    TopModel model;
    output::TopView view;
    advance(ports, sampler.first(), model, view);

    // In this order, a signal has its effect only after the terminal is restored.
    const HeldSignals signals;
    output::Terminal terminal;
    ProcessWatch processes(tracker_for(context, arguments));
    for (Nanoseconds due = ticker.next(); !view.wants_to_quit();) {
        terminal.show(view.draw(model, terminal.canvas()));
        if (!wait_for_input(due - clock.uptime(), signals)) return;
        while (const std::optional<output::Key> key = terminal.next_key()) view.press(*key);
        const bool is_due = clock.uptime() >= due && !view.wants_to_quit();
        if (is_due) advance(ports, sampler.next(), model, view);
        processes.update(ports.latest(), view.shows_processes() ? view.selection_in(model) : "", model,
                         is_due);
        if (is_due) due = ticker.next();
    }
}

constexpr Slot kTopSlots[] = {
    kTimeOfDaySlot, kBareLinksSlot, kExcludeSlot, kBareIntervalSlot, {&kReplayed, Use::kRepeatable},
    {&kToTime}};

constexpr Command kTopCommands[] = {
    {{"top", kTopSlots, &kTraffic,
      "Show traffic and rising errors on a full screen. There, ? shows the keys.", "top 2", kSamplesHost},
     top},
};

}  // namespace

std::span<const Command> top_commands() { return kTopCommands; }

}  // namespace rdmastat::commands
