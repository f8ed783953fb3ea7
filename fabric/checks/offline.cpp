#include "fabric/checks/offline.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/hardware/hardware_rules.h"

namespace rdmastat::fabric {
namespace {

unsigned needs_met_by(const SavedFabric& dump) {
    const Topology& topology = *dump.sweep.topology;
    const auto bit_if = [](bool is_met, Need need) { return is_met ? unsigned{need} : 0; };
    const bool has_lids =
        std::ranges::any_of(topology.addressed_ports(), [&](End end) { return topology.lid_of(end) > 0; });
    return kExpectedTopology | kExpectedCounts | kSurvey | kLaneTables |
           bit_if(dump.sweep.has_counters(), kCounters) |
           bit_if(dump.tables.managers.has_value(), kManagers) |
           bit_if(dump.tables.forwarding.has_value(), kForwardingTables) |
           bit_if(dump.tables.partitions.has_value(), kPartitionTables) |
           bit_if(std::ranges::all_of(topology.nodes, [](const Node& node) { return node.info.guid != 0; }),
                  kGuids) |
           bit_if(has_lids || dump.tables.managers, kLids) | bit_if(topology.has_states, kStates) |
           bit_if(std::ranges::any_of(topology.links(),
                                      [&](End end) { return topology.gbps_of(end).has_value(); }),
                  kModes);
}

// A db_csv may have firmware without uptimes, and cables without their light or limits.
bool lacks_the_detail(CheckId check, const Survey& survey) {
    const auto no_module = [&](auto has_it) {
        bool is_missed = survey.ports.empty();
        for (const auto& [end, port] : survey.ports) {
            const std::optional<Module>& module = port.signal.module;
            if (module && has_it(*module)) return false;
            is_missed = is_missed || (module && module->kind == Module::Kind::kUnknown);
        }
        return is_missed;
    };
    if (check == CheckId::kCableLight) {
        return no_module([](const Module& module) {
            return module.rx_limits && std::ranges::any_of(module.lanes, [](const Module::Lane& lane) {
                       return lane.rx_dbm.has_value();
                   });
        });
    }
    if (check == CheckId::kCableTemperature)
        return no_module([](const Module& module) { return module.temperature_limits.has_value(); });
    return check == CheckId::kReboot && std::ranges::none_of(survey.nodes, [](const auto& node) {
               return node.second.general.uptime.has_value();
           });
}

std::string advice_on(const CheckSet& not_run, const SavedFabric& dump) {
    if (not_run.contains(CheckId::kCounter) && dump.sweep.has_counters())
        return "One file cannot show what rises. Add 'since OLDER', or judge the totals with 'threshold "
               "all'.";
    return (needs_of(not_run) & ~kRepeats) == 0 ? "Only a live fabric can show that."
                                                : "'rdmastat fabric snapshot FILE all' saves the most, and "
                                                  "'since OLDER' shows what has changed.";
}

}  // namespace

CheckSet drop_unfounded(CheckSet& checks, const SavedFabric& dump, const Evidence& evidence) {
    // The two samples of one file have only their counters apart.
    const bool has_older_file = evidence.before && evidence.before->topology != dump.sweep.topology;
    const unsigned met =
        needs_met_by(dump) | (evidence.before ? kTwoSamples : 0U) | (has_older_file ? kEarlierTopology : 0U);
    const unsigned topics = dump.sweep.survey.given_topics();
    CheckSet dropped = checks;
    for (const Check& check : all_checks()) {
        // A cable's serial only adds to a finding about its errors.
        const unsigned vital = (check.topics & kBitErrors) != 0 ? unsigned{kBitErrors} : check.topics;
        const bool has_nothing_to_judge =
            (check.id == CheckId::kCableChanged && !has_older_file) ||
            (check.id == CheckId::kCounter && !evidence.before && evidence.rules.thresholds.empty());
        if ((check.needs & ~met) == 0 && (vital & ~topics) == 0 && !has_nothing_to_judge &&
            !lacks_the_detail(check.id, dump.sweep.survey))
            dropped.erase(check.id);
    }
    std::erase_if(checks, [&](CheckId check) { return dropped.contains(check); });
    return dropped;
}

Findings findings_of_not_run(const CheckSet& dropped, const CheckSet& named, const SavedFabric& dump) {
    Findings findings;
    for (const bool is_named : {true, false}) {
        CheckSet names = dropped;
        std::erase_if(names, [&](CheckId check) { return named.contains(check) != is_named; });
        if (names.empty()) continue;
        findings.push_back({is_named ? Severity::kUnknown : Severity::kNote,
                            CheckId::kNotRun,
                            {},
                            cat("not run, for lack of data in ", dump.name, ": ", names_text(names)),
                            advice_on(names, dump)});
    }
    return findings;
}

Finding finding_of_uncompared(const std::string& file) {
    return {Severity::kUnknown,
            CheckId::kNotRun,
            {},
            cat("no counter was compared, since ", file, " holds none"),
            "'rdmastat fabric snapshot FILE' saves them. To judge only the links and changes, add 'skip "
            "counter,ber'."};
}

}  // namespace rdmastat::fabric
