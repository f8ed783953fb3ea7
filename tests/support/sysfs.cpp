#include "tests/support/sysfs.h"

#include "base/text.h"

namespace rdmastat::test {

void SysfsTest::add_device(const std::string& name, const Counters& counters) {
    files.write(cat("sys/class/infiniband/", name, "/node_guid"),
                cat("0002:c903:0000:", 1000 + ++devices_, '\n'));
    set_file(name, "state", "4: ACTIVE");
    set_file(name, "phys_state", "5: LinkUp");
    set_file(name, "link_layer", "InfiniBand");
    set_file(name, "rate", "100 Gb/sec (4X EDR)");
    set_counters(name, counters);
}

void SysfsTest::set_file(const std::string& device, const std::string& path, const std::string& text) {
    files.write(cat("sys/class/infiniband/", device, "/ports/1/", path), text + '\n');
}

void SysfsTest::set_counters(const std::string& device, const Counters& counters, const std::string& folder) {
    for (const Counter& counter : counters)
        set_file(device, cat(folder, '/', counter.name), cat(counter.value));
}

Result SysfsTest::view(const std::string& command_line) {
    return run(cat("--sysfs ", files.path("sys"), ' ', command_line));
}

}  // namespace rdmastat::test
