#pragma once

#include <list>
#include <memory>

#include "fabric/hardware/register_reader.h"
#include "mad/window.h"

namespace rdmastat::fabric {

// Takes a survey: many nodes at once, and each one query at a time. It asks only Mellanox's nodes, and only
// those for registers that promise them.
class HardwareScan {
public:
    HardwareScan(mad::Window& window, const Topology& topology, SurveyPlan plan);
    HardwareScan(const HardwareScan&) = delete;

    // False if it has stopped early, since must_pause() said so. The next call goes on from there.
    bool run(const std::function<bool()>& must_pause = nullptr);

    Survey take_survey();

private:
    struct Visit {
        std::vector<End> ports;
        size_t probes = 0;
        std::unique_ptr<RegisterReader> registers = nullptr;
    };
    using Visits = std::list<Visit>;

    // Nothing promises GeneralInfo, and a fabric with keys drops it. So the first nodes of a model are not
    // waited for long, and if they are silent the others are not asked.
    struct Model {
        bool answers = false;
        size_t silent_nodes = 0;
    };

    Model& model_of(const Visit& visit) { return models_[topology_.node(visit.ports.front()).info.device]; }
    void start_more();
    void advance(Visits::iterator visit);
    void greet(Visits::iterator visit);
    void take_greeting(Visits::iterator visit, const mad::Reply& reply, bool was_probe);
    void skip(End end, SkipReason reason, unsigned topics);

    mad::Window& window_;
    const Topology& topology_;
    const SurveyPlan plan_;
    Survey survey_;
    std::map<uint16_t, Model> models_;
    Visits waiting_;
    Visits active_;
    Visits unanswered_;
    std::function<bool()> must_pause_;
};

Survey take_survey(mad::Window& window, const Topology& topology, const SurveyPlan& plan);

// Of the port that the window enters the fabric by. What could not be read is in `unread`.
LinkSignal read_local_signal(mad::Window& window, unsigned topics);

}  // namespace rdmastat::fabric
