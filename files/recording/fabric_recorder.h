#pragma once

#include <map>
#include <set>

#include "fabric/checks/evidence.h"
#include "files/recording/recording_writer.h"

namespace rdmastat::files {

// Appends a fabric's samples to the folder of the host that takes them.
class FabricRecorder {
public:
    // `port` keeps the fabrics of one host apart. Throws if another has the same folder.
    FabricRecorder(std::string folder, const std::string& host, RecordingSettings settings,
                   const std::string& port = "");

    // The tables are those last read, and fit the sweep's topology. Its survey goes to take_hardware().
    // If it throws, the files are as they were, and the next sample may succeed.
    void append(const fabric::Sweep& sweep, const fabric::Tables& tables = {});

    // For the next sample. It replaces all that was known of each node that the survey names, and the other
    // nodes keep theirs. `uptime` is this host's, when they were asked.
    void take_hardware(const fabric::Topology& topology, const fabric::Survey& survey, Nanoseconds uptime);

private:
    // Which counters a port has, in the order of its rises, and why it lacks others.
    struct Shape {
        std::vector<uint16_t> fields;
        std::string failure;
        bool is_unanswered = false;
        std::optional<uint8_t> tick;

        auto operator<=>(const Shape&) const =
            default;  // NOLINT(modernize-use-nullptr): a fault of clang-tidy 14
    };
    using Order = std::vector<size_t>;  // Of places in a shape's fields.

    // What a reader knows of a port.
    struct Written {
        const std::pair<const Shape, Order>* shape = nullptr;
        std::vector<uint64_t> values;
    };

    std::string shapes_line(const fabric::Sweep& sweep, const std::vector<fabric::End>& ends);
    std::string counters_line(const fabric::Sweep& sweep, const std::vector<fabric::End>& ends);
    std::string pack(const fabric::Sweep& sweep, const fabric::Tables& tables, bool starts_file);

    double interval_;
    RecordingWriter writer_;
    std::optional<std::pair<size_t, size_t>> fingerprints_;  // Of the topology and the tables.
    std::map<Shape, Order> shapes_;
    std::vector<Written> ports_;

    // Each file repeats them. They are gzipped, since as values they would take more memory than all else.
    std::map<mad::Guid, std::string> hardware_lines_;
    std::set<mad::Guid> unwritten_;
};

}  // namespace rdmastat::files
