#pragma once

#include <functional>

#include "files/recording/recorder.h"

// Recordings of made-up hosts, for the tests and the benchmark.
namespace rdmastat::test {

// Eight InfiniBand rails of 400 Gb/s, each of which carries about 136.
class RecordedHost {
public:
    static constexpr double kInterval = 10;

    RecordedHost(std::string folder, const std::string& name, double start);

    // Takes so many samples. `script` is called before each, with its number.
    void run(
        size_t samples, const std::function<void(size_t)>& script = [](size_t) {});

    uint64_t& counter(size_t rail, std::string_view name);
    PortFacts& info(size_t rail) { return snapshot.ports.at(rail).info; }
    void reboot();

    Snapshot snapshot;
    PortJobs jobs{8};
    std::vector<double> gbps = std::vector<double>(8, 136);
    bool is_recording = true;
    size_t samples_for_each_hw_reading = 1;

private:
    std::string folder_;
    std::optional<files::Recorder> recorder_;
    Nanoseconds uptime_ = std::chrono::hours(100);
    uint64_t dice_;
};

}  // namespace rdmastat::test
