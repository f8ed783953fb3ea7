#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "commands/host/cluster_replay.h"
#include "output/top/cluster_view.h"
#include "output/top/view.h"

namespace rdmastat::commands {

// Gives the model these steps of the tracker, with its news.
void show_steps(PortTracker& ports, std::vector<PortTracker::Step> steps, output::TopModel& model,
                output::TopView& view);

// One host's recordings on the screen of `top`, an interval at a time.
class HostStepper {
public:
    explicit HostStepper(std::unique_ptr<Replay> replay);

    void step(ptrdiff_t steps);
    void go_to(double time);

    // It then stays there, as the files grow.
    void go_to_end();
    bool is_live() const { return is_live_; }
    void read_on();

    const Replay& replay() const { return *replay_; }
    const output::TopModel& model() const { return model_; }
    output::TopView& view() { return view_; }

private:
    // A recording can only be read forwards, so a step back goes on from one of these.
    struct Checkpoint {
        Replay::Bookmark bookmark;
        output::TopModel model;
    };

    bool advance(Replay::Rest rest);

    std::unique_ptr<Replay> replay_;
    output::TopModel model_;
    output::TopView view_;
    std::vector<Checkpoint> checkpoints_;
    ptrdiff_t position_ = 0;
    bool is_live_ = false;
};

// All that `top from` does, but for the terminal: one host, or a cluster in which one may be open.
class ReplayScreen {
public:
    ReplayScreen(Context& context, const Arguments& arguments);

    void press(output::Key key);
    bool wants_to_quit() const { return quit_; }

    bool is_of_cluster() const { return cluster_.has_value(); }

    // Takes what the recorders have appended, unless the screen shows the past.
    void read_on();

    output::Screen draw(const output::Canvas& canvas);

    // For a word on the screen before many files are read.
    void before_reading(std::function<void()> call);

private:
    void open_host();
    void close_host();

    std::optional<ClusterReplay> cluster_;
    output::ClusterView cluster_view_;
    std::string news_;

    std::optional<HostStepper> host_;
    double host_lead_ = 0;  // Of its times, against the cluster's.
    bool has_host_moved_ = false;
    bool quit_ = false;
};

}  // namespace rdmastat::commands
