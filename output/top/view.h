#pragma once

#include <string>
#include <vector>

#include "output/top/lines.h"
#include "output/top/model.h"
#include "output/top/screen.h"

namespace rdmastat::output {

// What the keys of `top` change, and the screen that follows from it.
class TopView {
public:
    void press(Key key);
    bool wants_to_quit() const { return quit_; }

    // What stands below the list, for the selected port.
    enum class Detail { kCounters, kProcesses, kQps };
    Detail detail() const { return detail_; }

    // The name of the selected port, once the keys so far have had their effect.
    const std::string& selection_in(const TopModel& model);

    // The selection stays on a port that is renamed.
    void follow_rename(const std::string& from, const std::string& to);

    Screen draw(const TopModel& model, const Canvas& canvas);

private:
    enum class Order { kName, kSent, kReceived, kErrors, kCongestion };

    std::vector<const TopPort*> sorted(const TopModel& model) const;
    size_t settle_selection(const std::vector<const TopPort*>& ports);
    void draw_pane(const Pane& pane, size_t height, const Canvas& canvas, Screen& screen);

    Order order_ = Order::kName;
    bool reversed_ = false;
    bool zoomed_ = false;
    Detail detail_ = Detail::kCounters;
    bool shows_keys_ = false;
    bool quit_ = false;
    std::string selected_;
    ptrdiff_t pending_move_ = 0;
    ptrdiff_t page_ = 1;
    size_t first_row_ = 0;
    ptrdiff_t first_pane_line_ = 0;
};

}  // namespace rdmastat::output
