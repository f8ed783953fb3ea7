#pragma once

#include <optional>
#include <string>

#include "tests/support/scripted_mellanox.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {

// The fixed inputs of the records: a host with an InfiniBand and a RoCE port, two processes, and a small
// fabric. Traffic and errors rise during the first sleep. What it answers must never change.
class World final : public SysfsTest {
public:
    // Marks in front of a line choose its world. With `!` a port and a node fail. With `+` the adapter has a
    // PCI function, and the fabric a spine and Mellanox's registers, of which one tells of a bad cable.
    explicit World(std::string_view line);

    // In the line, @ stands for the checkout and % for a scratch folder, which holds the snapshots start.json
    // and fabric.json.
    Result run_line(std::string_view line);

    // The exporter's answer with these options.
    std::string scrape(std::string_view options);

private:
    void TestBody() override {}
    void build_host();
    void script_kernel();
    void build_fabric();
    void add_hardware();
    Datagrams statistics(const SentRequest& request) const;
    void step();

    ScriptedFabric fabric_{clock};
    std::optional<ScriptedMellanox> chips_;
    bool has_failures_;
    uint64_t steps_ = 0;
};

}  // namespace rdmastat::test
