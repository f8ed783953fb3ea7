#include "commands/fabric/reports.h"

#include "base/last_words.h"
#include "base/saving.h"
#include "base/signals.h"
#include "base/text.h"
#include "files/fabric_snapshot_file.h"
#include "output/fabric/topology.h"
#include "output/findings.h"

namespace rdmastat::commands {
namespace {

struct ReportFile {
    std::string_view name;
    std::function<std::string()> text;
};

// Tries each, and names all that failed, since an earlier run's file may still stand in their place.
void save_all(const std::string& folder, std::span<const ReportFile> reports) {
    make_folder(folder);
    std::string cause;
    std::vector<std::string_view> unsaved;
    for (const auto& [name, text] : reports) {
        try {
            save_file(cat(folder, '/', name), text());
        } catch (const std::exception& error) {
            if (unsaved.empty()) cause = message_of(error);
            unsaved.push_back(name);
        }
    }
    if (!unsaved.empty()) throw Error(cat(cause, "; not saved: ", join(unsaved, ", ")));
}

}  // namespace

void deliver_and_save(Context& context, const Verdict& verdict, const std::string& folder,
                      FabricSession& session, const fabric::Sweep& sweep) {
    const auto despite_failure = [&](auto action) {
        try {
            action();
        } catch (const std::exception& error) {
            context.report(message_of(error));
            if (context.status().value_or(0) == 0) context.set_status(exit_status_of(Severity::kUnknown));
        }
    };
    const ReportFile reports[] = {
        {"check.txt", [&] { return output::findings_text(verdict.findings, verdict.scope); }},
        {"check.json", [&] { return output::findings_json(verdict.findings, false); }},
        {"links.txt", [&] { return output::links_text(*sweep.topology, sweep.topology->links()); }},
        {"topology.txt", [&] { return session.topology_text(); }},
        {"snapshot.json", [&] { return files::fabric_snapshot_text(sweep); }},
    };
    // Or a reader that leaves early, as head does, would end the program before it has saved anything.
    const HeldSignals signals;
    despite_failure([&] {
        deliver(context, verdict);
        context.out.flush();
    });
    despite_failure([&] { save_all(folder, reports); });
}

}  // namespace rdmastat::commands
