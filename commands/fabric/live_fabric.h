#pragma once

#include "commands/context.h"
#include "fabric/names.h"
#include "fabric/read/partial_discovery.h"
#include "fabric/source.h"

namespace rdmastat::commands {

// It learns the topology, or the part that is needed, and shows progress on a terminal.
class LiveFabric final : public fabric::Source {
public:
    using Ends = std::vector<fabric::End>;

    LiveFabric(Context& context, const LinkPatterns& via, fabric::NameMap names);
    LiveFabric(const LiveFabric&) = delete;

    const fabric::Topology& topology() const override { return *topology_; }
    void discover() override;
    void learn_target(const std::string& text, bool is_one_port, fabric::Search search) override;
    void read_ports(const Ends& ends) override;
    void read_unseen(const Ends& ends) override;
    fabric::Sweep read_counters(const Ends& ports, const fabric::Sweeper::Plan& plan) override;
    fabric::Survey read_survey(const fabric::Sweep& counters, Ends ports, unsigned topics) override;
    fabric::SwitchInfos read_switches(fabric::Gaps& gaps) override;
    fabric::Tables read_tables(unsigned needs) override {
        return read_needed_tables(window_, *topology_, needs);
    }
    void gather(unsigned needs, fabric::Evidence& evidence) override {
        fabric::gather(window_, needs, evidence);
    }
    fabric::PartitionTables read_partitions(const Ends& adapter_ports, fabric::Gaps& gaps) override {
        return fabric::read_partitions(window_, *topology_, adapter_ports, gaps);
    }
    fabric::TableSource forwarding() override;
    std::optional<fabric::LocalFault> local_fault() override { return fabric::find_local_fault(window_); }

    mad::Window& window() { return window_; }
    fabric::Sweeper& sweeper() { return sweeper_; }

    // A new and empty topology, for the result to fill. Call name_nodes() when it is done.
    fabric::PartialDiscovery& start_partial_discovery();
    void name_nodes() { fabric::name_nodes(*topology_, names_); }

    // The same ports once more. If a LID has gone to another node, a port has flapped or fallen silent, or
    // one of `polled` has changed, find_again() discovers anew and gives the ports in that topology.
    fabric::Sweep sweep_again(const fabric::Sweep& earlier, fabric::Sweeper::Plan plan, const Ends& polled,
                              const std::function<Ends()>& find_again);

private:
    void show_progress(size_t ended, bool is_idle);
    void adopt(fabric::Topology topology);

    Context& context_;
    fabric::NameMap names_;
    mad::Window window_;
    fabric::Sweeper sweeper_{window_};
    Nanoseconds next_progress_;
    bool shows_progress_ = false;
    std::shared_ptr<fabric::Topology> topology_;
    std::optional<fabric::PartialDiscovery> partial_;
};

}  // namespace rdmastat::commands
