#include "commands/host/top_replay.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "output/numbers.h"

namespace rdmastat::commands {
namespace {

using output::Key;

constexpr ptrdiff_t kBetweenCheckpoints = 120;
constexpr Key kEscape{27};

ptrdiff_t steps_of_key(Key key) {
    constexpr std::pair<char, ptrdiff_t> kSteps[] = {{'n', 1}, {'b', -1}, {'N', 30}, {'B', -30}};
    for (const auto& [letter, steps] : kSteps) {
        if (key == static_cast<Key>(letter)) return steps;
    }
    return 0;
}

}  // namespace

void show_steps(PortTracker& ports, std::vector<PortTracker::Step> steps, output::TopModel& model,
                output::TopView& view) {
    std::map<std::string, output::TopPort> former;
    for (output::TopPort& port : std::exchange(model.ports, {}))
        former.emplace(std::string(port.name), std::move(port));
    for (PortTracker::Step& step : steps) {
        model.ports.push_back(std::move(former[step.former_name]));
        former.erase(step.former_name);
        model.ports.back().record(*step.port, std::move(step.change));
        if (!step.former_name.empty()) view.follow_rename(step.former_name, model.ports.back().name);
    }
    model.origin = ports.latest().origin;
    const std::vector<std::string> news = ports.take_news();
    if (!news.empty()) model.news = cat(output::clock_text(model.origin.time), ' ', join(news, "; "));
}

HostStepper::HostStepper(std::unique_ptr<Replay> replay) : replay_(std::move(replay)) {
    model_.processes = "A recording has no processes.\n";
    show_steps(replay_->ports(), replay_->first(), model_, view_);
    checkpoints_.push_back({replay_->bookmark(), model_});
    step(1);
}

bool HostStepper::advance(Replay::Rest rest) {
    std::optional<Replay::Interval> interval = replay_->next(rest);
    if (!interval) return false;
    show_steps(replay_->ports(), std::move(interval->steps), model_, view_);
    if (!interval->interruptions.empty()) model_.news = interval->interruptions.back();
    if (++position_ == std::ssize(checkpoints_) * kBetweenCheckpoints)
        checkpoints_.push_back({replay_->bookmark(), model_});
    return true;
}

void HostStepper::step(ptrdiff_t steps) {
    if (is_live_ && steps > 0) return;
    is_live_ = false;
    const ptrdiff_t target = std::max<ptrdiff_t>(position_ + steps, 1);
    if (target < position_) {
        checkpoints_.resize(static_cast<size_t>((target - 1) / kBetweenCheckpoints) + 1);
        position_ = (std::ssize(checkpoints_) - 1) * kBetweenCheckpoints;
        replay_->return_to(checkpoints_.back().bookmark);
        model_ = checkpoints_.back().model;
    } else {
        replay_->read_on();
    }
    model_.news.clear();
    while (position_ < target) {
        if (advance(Replay::Rest::kGiven)) continue;
        model_.news = "This is the last sample.";
        break;
    }
}

void HostStepper::go_to(double time) {
    // A moment's jitter must not lead a whole interval further.
    constexpr double kSlack = 0.5;
    while (model_.origin.time < time - kSlack) {
        if (!advance(Replay::Rest::kGiven)) break;
    }
}

void HostStepper::go_to_end() {
    model_.news.clear();
    is_live_ = true;
    read_on();
    if (replay_->may_grow()) return;
    advance(Replay::Rest::kGiven);
    is_live_ = false;
}

void HostStepper::read_on() {
    if (!is_live_) return;
    replay_->read_on();
    while (advance(Replay::Rest::kAwaited)) {
    }
}

ReplayScreen::ReplayScreen(Context& context, const Arguments& arguments) {
    // Their last hour takes a second or more to read.
    constexpr size_t kManyHosts = 200;
    ReplayRequest request(context, arguments);
    if (request.found.hosts.size() >= kManyHosts)
        context.notify(cat("reading the recordings of ", request.found.hosts.size(), " hosts"));
    if (request.found.hosts.size() > 1) {
        cluster_.emplace(context, arguments, std::move(request));
    } else {
        const bool may_grow = !request.times.to;
        host_.emplace(
            std::make_unique<Replay>(context, std::move(request), context.selection(arguments), may_grow));
    }
}

void ReplayScreen::before_reading(std::function<void()> call) {
    if (cluster_) cluster_->before_reading = std::move(call);
}

void ReplayScreen::open_host() {
    const history::Instant instant = cluster_->instant();
    const history::HostSummary& summary = cluster_view_.selection_in({cluster_->report(), instant, ""});
    has_host_moved_ = false;
    try {
        host_.emplace(cluster_->replay_of(summary.host));
        host_lead_ = summary.clock_lead - host_->replay().clock_lead();
        instant.is_live ? host_->go_to_end() : host_->go_to(instant.time + host_lead_);
    } catch (const Error& error) {
        host_.reset();
        news_ = cat(summary.host, ": ", error.what());
    }
}

// The cluster follows it to its time.
void ReplayScreen::close_host() {
    const std::optional<double> time =
        host_->is_live() ? std::nullopt : std::optional(host_->model().origin.time - host_lead_);
    host_.reset();
    if (has_host_moved_ && time) {
        news_ = cluster_->go_to(*time);
    } else if (has_host_moved_) {
        cluster_->go_to_end();
    }
}

void ReplayScreen::press(Key key) {
    const ptrdiff_t steps = steps_of_key(key);
    if (host_) {
        if (cluster_ && key == kEscape) return close_host();
        host_->view().press(key);
        quit_ = host_->view().wants_to_quit();
        if (steps != 0) host_->step(steps);
        if (key == Key{'l'}) host_->go_to_end();
        has_host_moved_ = has_host_moved_ || steps != 0 || key == Key{'l'};
        return;
    }
    const bool ends_help = cluster_view_.shows_keys();
    cluster_view_.press(key);
    quit_ = cluster_view_.wants_to_quit();
    if (ends_help || key == Key::kOther) return;
    news_ = steps != 0 ? cluster_->step(steps) : "";
    if (key == Key{'l'}) cluster_->go_to_end();
    if (key == Key{'\n'}) open_host();
}

void ReplayScreen::read_on() {
    if (host_) host_->read_on();
    if (cluster_ && cluster_->instant().is_live) cluster_->read_on();
}

output::Screen ReplayScreen::draw(const output::Canvas& canvas) {
    if (!host_) return cluster_view_.draw({cluster_->report(), cluster_->instant(), news_}, canvas);
    output::TopModel model = host_->model();
    if (const std::optional<double> silence = host_->is_live() ? host_->replay().silence() : std::nullopt)
        model.news = "SILENT for " + duration_text(*silence);
    append(model.news, model.news.empty() ? "" : "  ",
           host_->is_live() ? "live; b back, B by 30" : "n next, b back, N and B by 30, l live",
           cluster_ ? ", Esc all hosts" : "");
    return host_->view().draw(model, canvas);
}

}  // namespace rdmastat::commands
