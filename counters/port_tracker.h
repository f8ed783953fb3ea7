#pragma once

#include <string>
#include <utility>
#include <vector>

#include "counters/comparison.h"
#include "counters/counter_tracker.h"
#include "counters/recorded_sample.h"

namespace rdmastat {

// Takes snapshot after snapshot of one host, and follows ports that come, go, fail and are renamed, also
// through a reboot. Whatever looks at more than two samples does so through this.
class PortTracker {
public:
    // The pointers last until the next snapshot.
    struct Step {
        size_t number;           // It stays the port's, and no other gets it.
        const PortSample* port;  // Its values go on through wraps.
        const CounterTracker* counters;
        std::string former_name;  // Empty for a port that is new.
        bool was_reloaded;

        // Absent for a port that is new or gave nothing. Its next change then covers the gap.
        std::optional<PortChange> change;
    };

    // Whether a port that has gone is known when it comes back, until forget().
    enum class Gone { kForgotten, kRemembered };

    explicit PortTracker(Gone gone = Gone::kForgotten) : policy_(gone) {}

    // One for each of its ports, in their order.
    std::vector<Step> advance(Snapshot now);

    // For a sample that is not whole. The last steps stay valid, and their counters have the news.
    void advance(const RecordedSample& sample);

    void forget(size_t number);

    const Snapshot& latest() const { return latest_; }
    bool has_rebooted() const { return has_rebooted_; }  // Just before the latest.
    bool saw_failure() const { return saw_failure_; }

    // What has happened since the last call. A lasting failure is said once.
    std::vector<std::string> take_news() { return std::exchange(news_, {}); }

private:
    struct Memory {
        size_t number;
        CounterTracker counters = CounterTracker();
        bool has_counted = false;
        Continuity continuity = Continuity::kUnbroken;  // Since it last did.
    };

    void note(const PortPair& pair);

    Gone policy_;
    Snapshot latest_;
    std::vector<PortSample> gone_;
    std::vector<Memory> memories_;  // One for each port of the latest, and then for each that has gone.
    size_t next_number_ = 0;
    std::vector<std::string> news_;
    bool has_begun_ = false;
    bool has_rebooted_ = false;
    bool saw_failure_ = false;
};

}  // namespace rdmastat
