#pragma once

#include "fabric/checks/evidence.h"
#include "fabric/read/sweeper.h"

namespace rdmastat::fabric {

// How much is asked to find a target. The quickest leaves out the peer of one port that is named by its LID.
// A thorough search also finds a second node of that name or GUID.
enum class Search { kQuickest, kWithPeers, kThorough };

// Where a command's facts come from: the live fabric, or a saved one.
class Source {
public:
    virtual ~Source() = default;

    // As far as it was learned by the next four, which have nothing to do in a source that has all of it.
    virtual const Topology& topology() const = 0;
    virtual void discover() {}
    virtual void learn_target(const std::string& /*text*/, bool /*is_one_port*/, Search /*search*/) {}
    virtual void read_ports(const std::vector<End>& /*ends*/) {}
    // Of the adapters' ports that this subnet has no cable to.
    virtual void read_unseen(const std::vector<End>& /*ends*/) {}

    // With no groups nothing is asked.
    virtual Sweep read_counters(const std::vector<End>& ports, const Sweeper::Plan& plan) = 0;
    virtual Survey read_survey(const Sweep& counters, std::vector<End> ports, unsigned topics) = 0;
    virtual SwitchInfos read_switches(Gaps& /*gaps*/) { return SwitchInfos(topology().nodes.size()); }

    // Those of these Need bits that it has.
    virtual Tables read_tables(unsigned needs) = 0;
    virtual PartitionTables read_partitions(const std::vector<End>& adapter_ports, Gaps& gaps) = 0;
    virtual void gather(unsigned needs, Evidence& evidence) { add_tables(read_tables(needs), evidence); }

    // It serves until the topology is learned anew. Throws if there are none.
    virtual TableSource forwarding() = 0;

    virtual std::optional<LocalFault> local_fault() { return std::nullopt; }
};

}  // namespace rdmastat::fabric
