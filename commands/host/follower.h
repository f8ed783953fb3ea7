#pragma once

#include <string>
#include <utility>
#include <vector>

#include "counters/comparison.h"
#include "host/sampler.h"

namespace rdmastat::commands {

// Samples again and again, and follows ports that come, go, fail and are renamed.
class Follower {
public:
    struct Step {
        const PortSample* port;   // Lasts until the next call.
        std::string former_name;  // Empty for a port that is new.
        std::optional<PortChange> change;
    };

    explicit Follower(host::Sampler sampler);

    const Snapshot& latest() const { return latest_; }
    bool saw_failure() const { return saw_failure_; }

    // One for each port that is there now.
    std::vector<Step> advance();

    // What has happened since the last call. A lasting failure is said once.
    std::vector<std::string> take_news() { return std::exchange(news_, {}); }

private:
    void note(const PortPair& pair);

    host::Sampler sampler_;
    Snapshot latest_;
    std::vector<std::string> news_;
    bool saw_failure_ = false;
};

}  // namespace rdmastat::commands
