#pragma once

#include <map>

#include "counters/recorded_sample.h"
#include "fabric/names.h"
#include "fabric/saved_fabric.h"
#include "files/recording/expiry.h"
#include "files/recording/recording_folder.h"
#include "files/recording/sample_files.h"

namespace rdmastat::files {

// The fabric at one sample of its recording.
struct FabricSample {
    // The survey and the tables are those last read, but the nodes' uptimes have gone on. `earlier` is not
    // used.
    fabric::SavedFabric fabric{"", {}};

    // The topology and counters of the sample that was given before this one, for a Baseline. While the
    // topology is the same, so is its address.
    std::optional<fabric::Sweep> before;

    double interval = 0;  // The recorder's, in seconds.

    // Both are since `before`.
    std::vector<uint32_t> surveyed;  // The nodes whose hardware and cables were read anew.
    std::optional<Period> gap;       // Samples are missing.

    double time() const { return fabric.sweep.origin.time; }
};

// The samples of a fabric's recording, one after another. Each is made in place of the last.
class FabricPlayback {
public:
    // The first is the last that is not after the period's start, however old it is, or else the earliest.
    FabricPlayback(std::vector<SampleFiles::File> files, Period period, fabric::NameMap names = {});

    // False after the last.
    bool next();
    const FabricSample& sample() const { return sample_; }

    // After the last, that one. Absent if there was none, or if a wrong sample has half replaced it.
    std::optional<fabric::SavedFabric> take_last();

    std::vector<SampleFiles::Damage> take_damage() { return files_.take_damage(); }

private:
    // Which counters a port has, and where each of its rises goes. Absent for a counter of a later release.
    struct Shape {
        fabric::PortCounters at_zero;
        std::vector<std::optional<size_t>> places;
    };

    bool advance();
    void take_sample(std::string_view text, double time);
    void take_topology(std::string_view line);
    void take_hardware(const JsonInput& line, size_t hash);
    void forget_hardware(uint32_t node);
    void advance_uptimes();
    void take_shapes(const JsonInput& list);
    void take_counters(std::string_view line);

    SampleFiles files_;
    Period period_;
    fabric::NameMap names_;
    FabricSample sample_;
    bool has_unused_text_ = false;
    bool is_intact_ = false;
    bool was_given_ = false;

    size_t topology_fingerprint_ = 0;
    std::map<mad::Guid, uint32_t> nodes_;
    std::vector<fabric::End> ends_;                     // By the numbers that the file has for them.
    std::vector<std::shared_ptr<const Shape>> shapes_;  // For each of the sweep's ports.

    struct Surveyed {
        size_t hash = 0;  // Of its line. Each file repeats those, and to parse them is most of its cost.
        std::optional<double> booted;  // By the recorder's uptime.
        double uptime = 0;
    };
    std::map<mad::Guid, Surveyed> surveyed_;
};

// Of one of fabrics_in().
FabricPlayback play_fabric(const HostFiles& recording, Period period, fabric::NameMap names = {});

// These read no more than the times. The interval is that of the newest file that tells, or else 0.
double interval_of_fabric(const HostFiles& recording);
std::optional<Uptime> start_of_fabric_file(const std::string& path);
std::optional<double> end_of_fabric_file(const std::string& path);

}  // namespace rdmastat::files
