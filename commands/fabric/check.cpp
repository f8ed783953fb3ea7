#include <algorithm>

#include "base/saving.h"
#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "fabric/checks/checks.h"
#include "fabric/discovery.h"
#include "files/fabric_snapshot_file.h"
#include "files/topology_file.h"
#include "output/fabric/topology.h"
#include "output/findings.h"

namespace rdmastat::commands {
namespace {

using fabric::Check;
using fabric::Checks;

constexpr size_t bit(Check check) { return static_cast<size_t>(check); }

Checks parse_checks(std::string_view text) {
    Checks checks;
    for (const std::string_view name : split(trim(text, ", "), ',')) {
        const auto* found = std::ranges::find(fabric::kCheckNames, lower_case(name));
        if (found == std::end(fabric::kCheckNames))
            throw Error(
                cat("there is no check ", quote(name), "; expected ", join(fabric::kCheckNames, ", ")));
        checks.set(static_cast<size_t>(found - fabric::kCheckNames));
    }
    return checks;
}

constexpr Parameter<Checks> kOnly{{.keyword = "only",
                                   .value = "CHECK,...",
                                   .list_may_span_words = true,
                                   .summary = "Run only these checks."},
                                  parse_checks};
constexpr Parameter<Checks> kSkip{{.keyword = "skip",
                                   .value = "CHECK,...",
                                   .list_may_span_words = true,
                                   .summary = "Leave these checks out."},
                                  parse_checks};
constexpr Parameter<std::string> kTopology{
    {.keyword = "topology",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Compare with the output of 'fabric topology' or ibnetdiscover."},
    cli::parse_file_name};
constexpr Parameter<std::string> kReportFolder{{.keyword = "output",
                                                .value = "DIR",
                                                .offer = cli::kOfferFiles,
                                                .summary = "Also save the reports and a snapshot there."},
                                               cli::parse_file_name};
constexpr Word kRouting{{.keyword = "routing", .summary = "Also follow the forwarding tables."}};
constexpr Word kCreditLoop{{.keyword = "credit-loop", .summary = "Also look for routes that can deadlock."}};
constexpr Word kPartition{{.keyword = "partition", .summary = "Also compare the P_Key tables."}};

// A word that would have no effect is refused, since its user would take the silence for a pass.
Checks checks_of(const Arguments& arguments) {
    const bool has_one_sample = arguments.get(kPause) == Nanoseconds{};
    Checks checks;
    for (const Checks& named : arguments.all(kOnly)) checks |= named;
    if (checks[bit(Check::kTopology)] && !arguments.has(kTopology))
        throw Error("the check 'topology' needs topology FILE");
    if (checks[bit(Check::kBer)] && has_one_sample)
        throw Error("ber needs two samples, and interval 0 takes one");
    if (arguments.has(kOnly) && arguments.has(kAll)) throw Error("choose one of only and all");

    if (!arguments.has(kOnly))
        checks = Checks((1U << bit(Check::kTopology)) - 1).set(bit(Check::kBer), !has_one_sample);
    checks[bit(Check::kTopology)] = arguments.has(kTopology);
    for (const Word* word : {&kRouting, &kCreditLoop, &kPartition}) {
        if (arguments.has(*word) || arguments.has(kAll)) checks |= parse_checks(word->keyword);
    }
    for (const Checks& named : arguments.all(kSkip)) checks &= ~named;

    if (checks.none()) throw Error("every check is skipped");
    if (!checks[bit(Check::kCounter)] && has_limits(arguments))
        throw Error("limits on counters need the check 'counter'");
    return checks;
}

void check_routes(FabricSession& session, fabric::Report& report) {
    const fabric::Topology& topology = session.topology();
    fabric::Gaps gaps;
    check_routing(topology, read_tables(session.window(), topology, topology.switches(), gaps), report);
    report.add_gaps(Severity::kUnknown, topology, gaps, "its routes were not checked: ");
}

void check_sweep(const fabric::Sweep& sweep, const std::optional<fabric::Sweep>& before,
                 const CounterRules& rules, fabric::Report& report) {
    report.add_gaps(Severity::kUnknown, *sweep.topology, gaps_in(*sweep.topology, sweep.ports),
                    "its counters were not checked: ");
    if (!before) return check_counters(sweep, nullptr, rules, report);
    const fabric::Baseline baseline(*before, sweep);
    check_counters(sweep, &baseline, rules, report);
    report.add_gaps(Severity::kUnknown, *sweep.topology, baseline.gaps());
}

void save_reports(const std::string& folder, const Verdict& verdict, const fabric::Sweep& sweep,
                  FabricSession& session) {
    save_file(folder + "/check.txt", output::findings_text(verdict.findings, verdict.scope));
    save_file(folder + "/check.json", output::findings_json(verdict.findings, false));
    save_file(folder + "/links.txt", output::links_text(*sweep.topology));
    save_file(folder + "/topology.txt", session.topology_text());
    save_file(folder + "/snapshot.json", files::fabric_snapshot_text(sweep));
}

Verdict judge_fabric(Context& context, const Arguments& arguments) {
    const CounterRules rules = counter_rules_of(context, arguments);
    rules.require_known({});
    const Checks checks = checks_of(arguments);
    fabric::Report report(checks);
    std::optional<fabric::Sweep> before;
    std::optional<fabric::Topology> expected;
    const std::optional<std::string> folder = arguments.get(kReportFolder);
    if (arguments.has(kSince)) before = files::load_fabric_snapshot(*arguments.get(kSince));
    if (arguments.has(kTopology)) expected = files::load_topology(*arguments.get(kTopology));
    if (folder) make_folder(*folder);

    FabricSession session(context, arguments);
    const unsigned needed = groups_for(rules, report);
    const unsigned groups = folder ? needed | mad::kBasicGroups : needed;
    const Nanoseconds pause = arguments.get(kPause).value_or(needed != 0 ? kDefaultInterval : Nanoseconds{});
    if (!before && pause.count() > 0) {
        before = session.sweep(session.topology().counting_ports(), groups);
        context.machine.clock().sleep_until(before->uptime + pause);
    }
    const fabric::Topology& topology = session.topology();
    const fabric::Sweep sweep = session.sweep(topology.counting_ports(), groups);

    // First, since its absence explains most other findings.
    if (report.wants(Check::kSubnetManager))
        check_managers(topology, read_managers(session.window(), topology), report);
    report.add_gaps(Severity::kCritical, topology, topology.gaps);

    check_identities(topology, report);
    check_links(topology, report);

    if (groups != 0) check_sweep(sweep, before, rules, report);
    // Only now, since a discovery between the samples would count its own losses on VL15 as the fabric's.
    if (before && report.wants(Check::kLinkState))
        check_lost_links(*before->topology,
                         arguments.has(kSince) ? topology : fabric::discover(session.window()), report);
    if (expected) check_topology(*expected, topology, report);
    if (report.wants(Check::kRouting) || report.wants(Check::kCreditLoop)) check_routes(session, report);
    if (report.wants(Check::kPartition)) check_partitions(session.window(), topology, report);

    Verdict verdict{report.take(),
                    cat(plural(checks.count(), "check"), " on ", plural(topology.nodes.size(), "node"),
                        " and ", plural(topology.links().size(), "link"))};
    if (folder) save_reports(*folder, verdict, sweep, session);
    return verdict;
}

void check_fabric(Context& context, const Arguments& arguments) {
    deliver(context, judge_fabric(context, arguments));
}

constexpr auto kFabricCheckSlots =
    with_judging_slots({{&kOnly, Use::kRepeatable}, {&kSkip, Use::kRepeatable}, {&kAll}},
                       {{&kRouting}, {&kCreditLoop}, {&kPartition}, {&kTopology}, {&kReportFolder}, {&kVia}});

constexpr Command kFabricCheckCommands[] = {
    {{"fabric check", kFabricCheckSlots, &kFabric, "Judge the fabric, with the exit statuses of 'check'.",
      "fabric check all since monday.json", kEntersFabric},
     check_fabric,
     Answer::kVerdict},
};

}  // namespace

std::span<const Command> fabric_check_commands() { return kFabricCheckCommands; }

}  // namespace rdmastat::commands
