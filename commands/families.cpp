#include "commands/families.h"

namespace rdmastat::commands {

const std::vector<const Command*>& all_commands() {
    static const std::vector<const Command*> commands = [] {
        const std::span<const Command> families[] = {
            // Those of `rdma statistic` come first and in its order, so that `s` is show and `m` is mr.
            show_commands(),         qp_show_commands(),
            qp_mode_commands(),      qp_bind_commands(),
            mr_commands(),           optional_counter_commands(),
            port_commands(),         watch_commands(),
            top_commands(),          snapshot_commands(),
            run_commands(),          explain_commands(),
            check_commands(),        congestion_commands(),
            ps_commands(),           fabric_counters_commands(),
            fabric_check_commands(), fabric_topology_commands(),
            fabric_paths_commands(), fabric_reset_commands(),
        };
        std::vector<const Command*> all;
        for (const auto family : families) {
            for (const Command& command : family) all.push_back(&command);
        }
        return all;
    }();
    return commands;
}

}  // namespace rdmastat::commands
