#pragma once

#include <span>

#include "commands/command.h"

namespace rdmastat::commands {

// Its commands are all of type Command.
const cli::Grammar& grammar();

// Each is defined by the file of the same name, and listed in families.cpp.
std::span<const Command> show_commands();
std::span<const Command> qp_show_commands();
std::span<const Command> qp_mode_commands();
std::span<const Command> qp_bind_commands();
std::span<const Command> mr_commands();
std::span<const Command> optional_counter_commands();
std::span<const Command> port_commands();
std::span<const Command> watch_commands();
std::span<const Command> top_commands();
std::span<const Command> snapshot_commands();
std::span<const Command> run_commands();
std::span<const Command> explain_commands();
std::span<const Command> check_commands();
std::span<const Command> congestion_commands();
std::span<const Command> ps_commands();
std::span<const Command> fabric_counters_commands();
std::span<const Command> fabric_check_commands();
std::span<const Command> fabric_topology_commands();
std::span<const Command> fabric_paths_commands();
std::span<const Command> fabric_record_commands();
std::span<const Command> fabric_reset_commands();
std::span<const Command> status_commands();
std::span<const Command> fabric_watch_commands();
std::span<const Command> fabric_shared_links_commands();
std::span<const Command> fabric_congestion_commands();
std::span<const Command> cables_commands();
std::span<const Command> fabric_hardware_commands();
std::span<const Command> fabric_diff_commands();
std::span<const Command> fabric_page_commands();
std::span<const Command> record_commands();
std::span<const Command> report_commands();

}  // namespace rdmastat::commands
