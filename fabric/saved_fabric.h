#pragma once

#include <utility>

#include "fabric/source.h"

namespace rdmastat::fabric {

// A fabric as a file has it.
struct SavedFabric final : Source {
    SavedFabric(std::string file, Sweep saved) : name(std::move(file)), sweep(std::move(saved)) {}

    std::string name;
    Sweep sweep;
    Tables tables;

    // Throws that the file holds no such thing.
    void require(bool has_it, std::string_view what) const;

    const Topology& topology() const override { return *sweep.topology; }
    Sweep read_counters(const std::vector<End>& ports, const Sweeper::Plan& plan) override;
    Survey read_survey(const Sweep& counters, std::vector<End> ports, unsigned topics) override;
    Tables read_tables(unsigned needs) override;
    TableSource forwarding() override;
};

}  // namespace rdmastat::fabric
