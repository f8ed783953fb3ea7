#pragma once

#include <string>

#include "model/counter.h"
#include "tests/support/json.h"
#include "tests/support/program.h"

namespace rdmastat::test {

// The whole program on a sysfs tree, in which every device has one port.
class SysfsTest : public ProgramTest {
protected:
    // An active InfiniBand port of 100 Gb/s, with a GUID of its own and these port counters.
    void add_device(const std::string& name, const Counters& counters = {});

    void set_file(const std::string& device, const std::string& path, const std::string& text);
    void set_counters(const std::string& device, const Counters& counters,
                      const std::string& folder = "counters");
    void set_hw_counters(const std::string& device, const Counters& counters) {
        set_counters(device, counters, "hw_counters");
    }
    std::string folder_of(const std::string& device) const {
        return files.path("sys/class/infiniband/" + device);
    }

    // With --sysfs.
    Result view(const std::string& command_line);

private:
    int devices_ = 0;
};

}  // namespace rdmastat::test
