#pragma once

#include <string>

#include "output/top/grid.h"

namespace rdmastat::output {

struct ClusterModel {
    const history::Report& report;
    history::Instant instant;
    std::string news;
};

// What the keys of `top` change for a cluster, and the screen that follows from it.
class ClusterView {
public:
    void press(Key key);
    bool wants_to_quit() const { return quit_; }
    bool shows_keys() const { return shows_keys_; }

    // The selected host, once the keys so far have had their effect.
    const history::HostSummary& selection_in(const ClusterModel& model);

    Screen draw(const ClusterModel& model, const Canvas& canvas);

private:
    using Hosts = std::vector<const history::HostAtInstant*>;

    Hosts sorted(const HostGrid& grid) const;
    size_t settle_selection(const Hosts& hosts);

    Measure measure_ = Measure::kTraffic;
    bool by_name_ = false;
    bool shows_all_causes_ = false;
    bool shows_keys_ = false;
    bool quit_ = false;
    std::string selected_;  // Empty for the first, whichever that is.
    ptrdiff_t pending_move_ = 0;
    ptrdiff_t page_ = 1;
    size_t first_row_ = 0;
    ptrdiff_t first_cause_line_ = 0;
};

}  // namespace rdmastat::output
