#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fabric/targets.h"

namespace rdmastat::fabric {

// Which node of a fabric each node of a plan, or of an earlier topology, stands for. A plan may spell one
// node in several ways, so several may stand for one.
class Matching {
public:
    // In the order in which they are tried.
    enum class Basis : uint8_t { kGuid, kName, kNeighbours };

    Matching(const Topology& plan, const Topology& found);
    Matching(const Matching&) = delete;

    std::optional<uint32_t> found_for(uint32_t planned) const { return matches_[planned].found; }
    std::optional<End> found_for(End planned) const;
    std::optional<uint32_t> planned_for(uint32_t found) const;
    Basis basis_of(uint32_t planned) const { return matches_[planned].basis; }

    // The nodes that its name fits. It is not looked up where GUID and name both agree.
    std::span<const uint32_t> named_by(uint32_t planned) const { return matches_[planned].named; }

    // It has only a name, which fits several nodes that nothing else accounts for.
    bool is_ambiguous(uint32_t planned) const;

private:
    struct Match {
        std::optional<uint32_t> found;
        Basis basis = Basis::kGuid;
        std::span<const uint32_t> named;
    };

    void match(uint32_t planned, uint32_t found, Basis basis);
    void match_guids();
    void match_names();
    void match_neighbours();
    std::optional<uint32_t> node_in_place_of(uint32_t planned) const;

    const Topology& plan_;
    const Topology& found_;
    std::optional<NameIndex> names_;
    std::vector<Match> matches_;
    std::vector<std::optional<uint32_t>> origins_;  // For each found node, the first that stands for it.
};

}  // namespace rdmastat::fabric
