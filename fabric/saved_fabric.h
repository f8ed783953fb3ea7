#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "fabric/aliases.h"
#include "fabric/source.h"

namespace rdmastat::fabric {

// A fabric as a file has it.
struct SavedFabric final : Source {
    SavedFabric(std::string file, Sweep saved) : name(std::move(file)), sweep(std::move(saved)) {}

    std::string name;
    Sweep sweep;
    Tables tables;
    std::optional<Sweep>
        earlier;  // Where the file has two samples. Only a recording's may have two topologies.
    Tables earlier_tables;
    std::optional<AliasGuids> aliases;

    void set_topology(Topology of_both) {
        sweep.topology = std::make_shared<Topology>(std::move(of_both));
        if (earlier) earlier->topology = sweep.topology;
    }

    // Throws that the file holds no such thing.
    void require(bool has_it, std::string_view what) const;

    const Topology& topology() const override { return *sweep.topology; }
    Sweep read_counters(const std::vector<End>& ports, const Sweeper::Plan& plan) override;
    Survey read_survey(const Sweep& counters, std::vector<End> ports, unsigned topics) override;
    Tables read_tables(unsigned needs) override;
    PartitionTables read_partitions(const std::vector<End>& adapter_ports, Gaps& gaps) override;
    TableSource forwarding() override;
};

}  // namespace rdmastat::fabric
