#include "commands/fabric/reports.h"

#include <algorithm>
#include <set>

#include "base/file.h"
#include "base/process/last_words.h"
#include "base/process/signals.h"
#include "base/saving.h"
#include "base/text.h"
#include "fabric/checks/evidence.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/fabric/topology_file.h"
#include "files/ibdiagnet/db_csv_file.h"
#include "files/ibdiagnet/ibdiagnet_files.h"
#include "files/ibdiagnet/link_lists.h"
#include "files/output_folder.h"
#include "output/fabric/plain_tables.h"
#include "output/fabric/topology.h"
#include "output/findings.h"

namespace rdmastat::commands {
namespace {

constexpr std::string_view kIbdiagnetStem = "ibdiagnet2.";

struct ReportFile {
    std::string name;
    TextInPieces text;
    std::string_view obstacle = {};         // Why it is skipped.
    std::vector<std::string> lacking = {};  // The switches that it should have, and does not.
};

template <class MakeText>
TextInPieces in_one_piece(MakeText make_text) {
    return [make_text](const files::WritePiece& write) { write(make_text()); };
}

bool has_distinct_guids(const fabric::Topology& topology) {
    std::set<mad::Guid> guids{0};
    return std::ranges::all_of(topology.nodes,
                               [&](const fabric::Node& node) { return guids.insert(node.info.guid).second; });
}

template <class Tables>
ReportFile file_of_tables(std::string name, const fabric::Topology& topology, const Tables& tables,
                          void (*write_tables)(const fabric::Topology&, const Tables&,
                                               const files::WritePiece&)) {
    ReportFile file{std::move(name), std::bind_front(write_tables, std::cref(topology), std::cref(tables))};
    const std::vector<uint32_t> switches = topology.switches();
    for (const uint32_t node : switches) {
        if (node >= tables.size() || !tables[node]) file.lacking.push_back(topology.nodes[node].label());
    }
    if (file.lacking.size() == switches.size())
        file.obstacle = tables.empty() ? "they need 'routing', and a source with such tables"
                                       : "no switch gave such a table";
    return file;
}

std::vector<ReportFile> ibdiagnet_reports(const files::OutputFolder& folder,
                                          const fabric::Evidence& evidence) {
    const fabric::Topology& topology = evidence.topology();
    static const fabric::ForwardingTables no_routes;
    const bool has_manager =
        evidence.tables.managers &&
        std::ranges::any_of(evidence.tables.managers->seen,
                            [](const fabric::Manager& manager) { return manager.info.has_value(); });
    const std::string_view without_states =
        topology.has_states ? "" : "the states of the links are not known";
    std::vector<ReportFile> reports{
        {"db_csv", in_one_piece([&] {
             return files::db_csv_text(evidence.sweep, evidence.before ? &*evidence.before : nullptr,
                                       evidence.switches, evidence.tables);
         }),
         without_states},
        {"lst", in_one_piece([&] { return files::lst_text(topology); }), without_states},
        {"net_dump",
         in_one_piece([&] { return files::net_dump_text(topology, evidence.sweep.origin.time); })},
        {"ibnetdiscover", in_one_piece([&] {
             return files::topology_text(topology, evidence.switches, files::PortLabels::kWritten);
         })},
        {"sm", in_one_piece([&] { return files::sm_text(topology, *evidence.tables.managers); }),
         has_manager ? "" : "no subnet manager is known"},
        file_of_tables("fdbs", topology, evidence.tables.forwarding ? *evidence.tables.forwarding : no_routes,
                       files::write_fdbs),
        file_of_tables("mcfdbs", topology, evidence.multicast, files::write_mcfdbs),
        file_of_tables("slvl", topology, evidence.tables.lanes, files::write_slvl),
    };
    const std::string_view obstacle =
        folder.has_foreign_database()   ? "the folder holds the files of ibdiagnet itself"
        : !has_distinct_guids(topology) ? "each node must have a GUID of its own"
                                        : "";
    for (ReportFile& report : reports) {
        report.name.insert(0, kIbdiagnetStem);
        if (!obstacle.empty()) report.obstacle = obstacle;
    }
    return reports;
}

std::vector<ReportFile> own_reports(const Verdict& verdict, const fabric::Evidence& evidence) {
    const fabric::Sweep& sweep = evidence.sweep;
    const fabric::Topology& topology = evidence.topology();
    return {
        {"check.txt", in_one_piece([&] { return output::findings_text(verdict, verdict.findings()); })},
        {"check.json", in_one_piece([&] { return output::findings_json(verdict, false); })},
        {"links.txt", in_one_piece([&] { return output::links_text(topology, topology.links()); })},
        {"topology.txt", in_one_piece([&] { return files::topology_text(topology, evidence.switches); })},
        {"snapshot.json", in_one_piece([&] { return files::fabric_snapshot_text(sweep, evidence.tables); })},
        {"nodes.txt", in_one_piece([&] { return output::node_table(sweep); })},
        {"counters.txt", in_one_piece([&] { return output::counter_table(sweep); }),
         sweep.given_fields().empty() ? "there are no counters" : ""},
        {"partitions.txt",
         in_one_piece([&] { return output::partition_table(topology, *evidence.tables.partitions); }),
         !evidence.tables.partitions || evidence.tables.partitions->empty()
             ? "it needs 'partition', and a source with P_Key tables"
             : ""},
    };
}

void notify_of_omissions(Context& context, const files::OutputFolder& folder,
                         const std::vector<ReportFile>& reports) {
    std::set<std::string_view> said{""};
    for (const ReportFile& report : reports) {
        if (report.obstacle.empty() && !report.lacking.empty())
            context.notify(cat(report.name, " lacks the tables of ", some_of(report.lacking)));
        if (!said.insert(report.obstacle).second) continue;
        std::vector<std::string> names;
        for (const ReportFile& other : reports) {
            if (other.obstacle == report.obstacle)
                names.push_back(other.name +
                                (exists(folder.path_of(other.name)) ? " (an older one stays)" : ""));
        }
        context.notify(cat("skipped ", join(names, ", "), ": ", report.obstacle));
    }
}

void claim_all(files::OutputFolder& folder, const std::vector<ReportFile>& reports) {
    std::vector<std::string> names;
    for (const ReportFile& report : reports) {
        if (report.obstacle.empty()) names.push_back(report.name);
    }
    try {
        folder.claim(names);
    } catch (const Error& error) {
        throw Error(cat(error.what(), "; nothing was saved, so choose another folder"));
    }
}

// Tries each, and names all that failed, since an earlier run's file may still stand in their place.
void save_all(files::OutputFolder& folder, const std::vector<ReportFile>& reports) {
    std::string cause;
    std::vector<std::string_view> unsaved;
    for (const ReportFile& report : reports) {
        try {
            if (report.obstacle.empty()) folder.save(report.name, report.text);
        } catch (const std::exception& error) {
            if (unsaved.empty()) cause = message_of(error);
            unsaved.emplace_back(report.name);
        }
    }
    if (!unsaved.empty()) throw Error(cat(cause, "; not saved: ", join(unsaved, ", ")));
}

}  // namespace

void print_and_save(Context& context, const std::function<void()>& print, const Verdict& verdict,
                    const std::string& path, const fabric::Evidence& evidence) {
    const auto despite_failure = [&](auto action) {
        try {
            action();
        } catch (const std::exception& error) {
            context.report(message_of(error));
            if (context.status().value_or(0) == 0) context.set_status(exit_status_of(Severity::kUnknown));
        }
    };
    // Or a reader that leaves early, as head does, would end the program before it has saved anything.
    const HeldSignals signals;
    despite_failure([&] {
        print();
        context.out.flush();
    });
    despite_failure([&] {
        files::OutputFolder folder(path);
        std::vector<ReportFile> reports = own_reports(verdict, evidence);
        despite_failure(
            [&] { std::ranges::move(ibdiagnet_reports(folder, evidence), std::back_inserter(reports)); });
        claim_all(folder, reports);
        despite_failure([&] { save_all(folder, reports); });
        notify_of_omissions(context, folder, reports);
    });
}

}  // namespace rdmastat::commands
