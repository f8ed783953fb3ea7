#pragma once

#include <string>

#include "tests/support/scripted_fabric.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {

// The fixed inputs of the records: a host with an InfiniBand and a RoCE port, two processes, and a small
// fabric. Traffic and errors rise during the first sleep. What it answers must never change.
class World final : public SysfsTest {
public:
    explicit World(bool has_failures);

    // In the line, @ stands for the checkout and % for a scratch folder, which holds the snapshots start.json
    // and fabric.json.
    Result run_line(const std::string& line);

    // The exporter's answer with these options.
    std::string scrape(std::string_view options);

private:
    void TestBody() override {}
    void build_host();
    void script_kernel();
    void build_fabric();
    Datagrams statistics(const SentRequest& request) const;
    void step();

    ScriptedFabric fabric_{clock};
    bool has_failures_;
    uint64_t steps_ = 0;
};

}  // namespace rdmastat::test
