#include "commands/families.h"

#include "commands/options.h"
#include "commands/precedence.h"

namespace rdmastat::commands {

namespace {

constexpr const cli::Topic* kTopics[] = {&kHealth, &kTraffic, &kBlame, &kFabric, &kStatistic};

constexpr std::string_view kEpilogue =
    "Options: -j JSON, -p pretty, -d details, -b FILE batch, -V version.\n"
    "'rdmastat COMMAND --help' explains a command's words. See rdmastat(8).\n";

// In the order of help: within each topic, what most people want comes first.
std::vector<const cli::Command*> all_commands() {
    const std::span<const Command> families[] = {
        status_commands(),
        check_commands(),
        cables_commands(),
        watch_commands(),
        top_commands(),
        port_commands(),
        snapshot_commands(),
        run_commands(),
        record_commands(),
        explain_commands(),
        ps_commands(),
        congestion_commands(),
        report_commands(),
        fabric_check_commands(),
        fabric_page_commands(),
        fabric_counters_commands(),
        fabric_watch_commands(),
        fabric_shared_links_commands(),
        fabric_congestion_commands(),
        fabric_record_commands(),
        fabric_hardware_commands(),
        fabric_topology_commands(),
        fabric_paths_commands(),
        fabric_diff_commands(),
        fabric_reset_commands(),
        show_commands(),
        optional_counter_commands(),
        qp_show_commands(),
        qp_bind_commands(),
        qp_mode_commands(),
        mr_commands(),
    };
    size_t count = 0;
    for (const auto family : families) count += family.size();
    std::vector<const cli::Command*> all;
    all.reserve(count);
    for (const auto family : families) {
        for (const Command& command : family) all.push_back(&command);
    }
    return all;
}

}  // namespace

const cli::Grammar& grammar() {
    static const cli::Grammar whole{"rdmastat",  all_commands(), all_options(), kPrecedence,
                                    "statistic", kTopics,        kEpilogue};
    return whole;
}

}  // namespace rdmastat::commands
