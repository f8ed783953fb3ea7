#pragma once

#include <deque>
#include <map>

#include "fabric/compare/comparison.h"
#include "health/history/fabric_summary.h"
#include "health/history/summary_builder.h"

namespace rdmastat::fabric {

// Follows a fabric through its sweeps for `report`, with the logs that follow a host's ports.
class FabricLog {
public:
    FabricLog(const history::Question& question, history::Budget& budget);

    // The sweeps of one recording, in order. Without `before`, it is the first of them.
    // `surveyed` are the nodes whose cables were read anew.
    void take(const Sweep* before, const Sweep& now, const std::vector<uint32_t>& surveyed);

    void end_recording();

    // After the recordings, a file of any time. It only tells where the cables lead that are not known yet.
    void take_file(const Sweep& sweep);

    history::FabricSummary finish() && { return std::move(summary_); }

private:
    // One end's errors.
    struct Counts {
        history::PortLog log;
        double seconds = 0;  // In which they rose. The log has no others.
    };

    // A link on which something has happened. Its own end is the adapter's, if it has one.
    struct Link {
        FabricPort own;
        std::optional<uint32_t> own_switch;
        history::Cablings cablings;
        history::StateLog states;
        std::map<bool, Counts> counts = {};  // By whether it is of the far end.
        Findings findings = {};              // Of its present state.
        history::Events events = {};
        std::optional<End> end = std::nullopt;  // In the latest topology, if it is up.
        bool is_down = false;
    };

    size_t take_switches(const Topology& topology);
    void take_cables(const Sweep& sweep, const std::vector<End>& ends, bool is_of_file);
    uint32_t switch_of(const FabricPort& port);
    history::Cabling cabling_of(const Sweep& sweep, End end);
    Link& link_at(const Sweep& sweep, End end);
    void count_errors(const Sweep& before, const Sweep& now);
    void note_roots(const Sweep& before, const Sweep& now);
    void note_losses(const Sweep& before, const Sweep& now);
    void judge_states(const Sweep* before, const Sweep& now);
    bool follows_lost_switch(const Link& link, const history::Event& event) const;
    history::Events events_of(Link& link);
    void advise_taking_out();

    const history::Question& question_;
    history::Budget::Account account_;
    history::FabricSummary summary_;
    std::map<FabricPort::NodeKey, uint32_t> switches_;
    std::map<FabricPort::Key, size_t> attachments_;

    // These are of the present recording.
    std::optional<Period> covered_;
    std::shared_ptr<const Topology> latest_;
    size_t most_links_ = 0;
    std::map<FabricPort::Key, std::string> serials_;  // A link that is lost has taken its own along.
    std::deque<Link> links_;
    std::map<FabricPort::Key, Link*> by_end_;
    std::map<uint32_t, size_t> lost_;  // The switches that are gone now, each with its event.
};

}  // namespace rdmastat::fabric
