#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "counters/snapshot.h"
#include "host/machine.h"

namespace rdmastat::host {

// Reads how ports are set up, sample after sample. Settings seldom change, so where reading them is slow it
// gives the last ones again.
class SetupReader {
public:
    // Threads may call it at once, for different ports. Null for a port that has no setup of its own.
    std::shared_ptr<const PortSetup> read(const Link& link, const PortFacts& info, const Sources& sources);

    // This starts a program, so it is for the thread that made the ports' samples.
    void add_switch_ports(std::vector<PortSample>& ports, const Sources& sources);

private:
    struct Known {
        std::shared_ptr<const PortSetup> setup;
        std::optional<std::string> state;
        Nanoseconds expires{};
    };

    std::mutex mutex_;
    std::map<std::pair<uint32_t, uint32_t>, Known> known_;  // By device index and port.
    std::vector<SwitchPort> switch_ports_;
    Nanoseconds switch_ports_expire_{};
};

}  // namespace rdmastat::host
