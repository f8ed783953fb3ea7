#pragma once

#include "tests/support/recorded_cluster.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {

// A folder of recordings, and `report` on it.
class History : public SysfsTest {
protected:
    // 2023-11-14 02:10 UTC.
    static constexpr double kStart = 1699927800;

    History();

    RecordedHost host(const std::string& name) { return {folder, name, kStart}; }

    // Sets the clock to the time of that sample.
    void now_is(size_t sample);

    Result report(const std::string& words = "");

    // Each cause's severity and sentence.
    std::string causes(const std::string& words = "");

    std::vector<std::string> paths_of(const std::string& name) const;
    size_t samples_of(const std::string& name) const;

    std::string folder = files.path("history");
};

}  // namespace rdmastat::test
