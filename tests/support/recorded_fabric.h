#pragma once

#include <random>

#include "fabric/hardware/survey_schedule.h"
#include "files/recording/fabric_recorder.h"

namespace rdmastat::test {

// A made-up fat tree of busy 4xNDR links, and its recorder on the host admin. A test changes the public
// members between runs.
class RecordedFabric {
public:
    static constexpr double kInterval = 60;

    // Adapters "gpu0 mlx5_0" and so on, `per_leaf` of them on the first ports of leaf0 and so on. Above those
    // are spine0 and so on, and where two tiers are too few, core0.
    RecordedFabric(const std::string& folder, double start, uint32_t hosts = 8, uint8_t per_leaf = 2);

    // Each sample is followed by an interval of traffic.
    void run(size_t samples);
    void pause(double seconds);

    fabric::End end(std::string_view node, uint8_t port) const;
    uint64_t value(fabric::End end, std::string_view counter) const;
    void set(fabric::End end, std::string_view counter, uint64_t value);

    // The next sample reads the cables that `fabric record` would.
    void survey_those_due();

    // It takes the place of the sweep's, for the test to change.
    fabric::Topology& new_topology();
    void unplug(fabric::End end);

    // A switch dies, and its hosts are out of sight with it.
    void remove(std::string_view node);

    // The next sample reads that node's cables. Those of a link have the serial MT and its lower end's
    // number, unless `serials` has another.
    void survey(uint32_t node);

    fabric::Sweep sweep;
    fabric::Tables tables;
    std::map<fabric::End, std::string> serials;
    bool is_busy = true;
    files::FabricRecorder recorder;

private:
    void add_traffic();

    fabric::SurveySchedule schedule_;
    std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): each run is the same.
};

}  // namespace rdmastat::test
