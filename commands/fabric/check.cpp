#include "commands/fabric/check.h"

#include <algorithm>

#include "base/text.h"
#include "commands/fabric/reports.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "fabric/checks/checks.h"
#include "fabric/checks/focus.h"
#include "fabric/checks/offline.h"
#include "fabric/checks/sites.h"
#include "fabric/compare/planned_ports.h"
#include "fabric/hardware/cables.h"
#include "fabric/out_of_service.h"
#include "files/fabric/fabric_file.h"
#include "health/words.h"
#include "output/fabric/csv.h"

namespace rdmastat::commands {
namespace {

using fabric::Check;

template <class Predicate>
CheckSet checks_that(Predicate fits) {
    CheckSet names;
    for (const Check& check : fabric::all_checks()) {
        // That one is neither chosen nor skipped.
        if (check.id != CheckId::kLocalPort && fits(check)) names.insert(check.id);
    }
    return names;
}

CheckSet every_check() {
    return checks_that([](const Check&) { return true; });
}

constexpr Word kCableChecks{
    {.keyword = "cables", .summary = "Also judge each cable's errors, light and temperature."}};

CheckSet parse_checks(std::string_view text) {
    const CheckSet known = every_check();
    CheckSet checks;
    for (const std::string_view name : split(trim(text, ", "), ',')) {
        if (equal_ignoring_case(name, kCableChecks.keyword)) {
            checks.merge(
                checks_that([](const Check& check) { return (check.topics & fabric::kModules) != 0; }));
            continue;
        }
        const auto found =
            std::ranges::find(known, lower_case(name), [](CheckId check) { return name_of(check); });
        if (found == known.end())
            throw Error(cat("there is no check ", quote(name), "; expected ", names_text(known)));
        checks.insert(*found);
    }
    return checks;
}

constexpr Parameter<CheckSet> kOnly{{.keyword = "only",
                                     .value = "CHECK,...",
                                     .list_may_span_words = true,
                                     .summary = "Run only these checks.",
                                     .company = {.excludes = "all"}},
                                    parse_checks};
constexpr Parameter<CheckSet> kSkip{{.keyword = "skip",
                                     .value = "CHECK,...",
                                     .list_may_span_words = true,
                                     .summary = "Leave these checks out."},
                                    parse_checks};
constexpr Parameter<std::string> kTopology{{.keyword = "topology",
                                            .value = "FILE",
                                            .offer = cli::kOfferFiles,
                                            .summary = "Compare with a plan in CSV, or a saved topology."},
                                           cli::parse_file_name};
constexpr Parameter<std::string> kReportFolder{
    {.keyword = "output",
     .value = "DIR",
     .offer = cli::kOfferFiles,
     .summary = "Also save reports, a snapshot and ibdiagnet's files."},
    cli::parse_file_name};
constexpr Word kRouting{{.keyword = "routing", .summary = "Also follow the forwarding tables. Also -r."}};
constexpr Word kCreditLoop{{.keyword = "credit-loop", .summary = "Also look for routes that can deadlock."}};
constexpr Word kPartition{{.keyword = "partition", .summary = "Also compare the P_Key tables."}};
constexpr Word kRail{{.keyword = "rail", .summary = "Also look for adapters on another rail's leaf."}};
constexpr Word kUplinks{
    {.keyword = "uplinks", .summary = "Also compare each switch's uplinks with its peers'."}};
constexpr Parameter<uint32_t> kExpectNodes{
    {.keyword = "expect nodes", .value = "N", .summary = "Fewer switches and adapters are critical."},
    cli::parse_number<1>};
constexpr Parameter<uint32_t> kExpectSwitches{
    {.keyword = "expect switches", .value = "N", .summary = "Fewer switches are critical."},
    cli::parse_number<1>};
constexpr Parameter<uint32_t> kExpectLinks{
    {.keyword = "expect links", .value = "N", .summary = "Fewer links are critical."}, cli::parse_number<1>};

bool has_counts(const Arguments& arguments) {
    return arguments.has(kExpectNodes) || arguments.has(kExpectSwitches) || arguments.has(kExpectLinks);
}

bool has_one_sample(const Arguments& arguments) { return arguments.get(kPause) == Nanoseconds{}; }

// What the command line does not give for this check.
std::optional<std::string> obstacle_for(CheckId check, const Arguments& arguments) {
    const unsigned needs = fabric::needs_of({check});
    if ((needs & fabric::kExpectedTopology) != 0 && !arguments.has(kTopology))
        return cat("the check '", name_of(check), "' needs topology FILE");
    if ((needs & fabric::kExpectedCounts) != 0 && !has_counts(arguments))
        return cat("the check '", name_of(check), "' needs a number, as in expect nodes 128");
    if ((needs & fabric::kTwoSamples) != 0 && has_one_sample(arguments))
        return cat(name_of(check), " needs two samples, and interval 0 takes one");
    return std::nullopt;
}

// A word that would have no effect is refused, since its user would take the silence for a pass.
CheckSet checks_of(const Arguments& arguments, const Options& options) {
    CheckSet checks;
    for (CheckSet& named : arguments.all(kOnly)) checks.merge(named);
    for (const CheckId check : checks) {
        if (const std::optional<std::string> obstacle = obstacle_for(check, arguments))
            throw Error(*obstacle);
    }

    if (!arguments.has(kOnly)) {
        checks = checks_that([&](const Check& check) {
            return (check.runs != fabric::Runs::kOnRequest || arguments.has(kAll)) &&
                   !obstacle_for(check.id, arguments);
        });
    }
    for (const Word* word : std::initializer_list<const Word*>{
             &kTopology, &kRouting, &kCreditLoop, &kPartition, &kCableChecks, &kRail, &kUplinks}) {
        if (arguments.has(*word)) checks.merge(parse_checks(word->keyword));
    }
    // As ibdiagnet takes it.
    if (options.raw) checks.insert(CheckId::kRouting);
    if (arguments.has(kMaxBer) && !arguments.has(kOnly)) checks.insert(CheckId::kCableBer);
    if (has_counts(arguments)) checks.insert(CheckId::kExpect);
    for (const CheckSet& named : arguments.all(kSkip))
        std::erase_if(checks, [&](CheckId check) { return named.contains(check); });

    if (checks.empty()) throw Error("every check is skipped");
    if (!checks.contains(CheckId::kCounter) && has_limits(arguments))
        throw Error("limits on counters need the check 'counter'");
    const bool serves_estimate = checks.contains(CheckId::kBer) && ber_limits_of(arguments)[Stage::kSymbol];
    if (arguments.has(kMaxBer) && !checks.contains(CheckId::kCableBer) && !serves_estimate)
        throw Error("max-ber needs the check 'cable-ber'");
    return checks;
}

// Firmware is odd only beside that of all others.
void survey_fabric(FabricSession& session, unsigned topics, const fabric::Focus* focus,
                   fabric::Sweep& sweep) {
    if (topics == 0) return;
    const bool is_of_part = focus != nullptr && (topics & fabric::kFirmware) == 0;
    sweep.survey = session.source().read_survey(
        sweep,
        ends_of_cables(session.topology(), is_of_part ? focus->ports() : session.topology().linked_ports()),
        topics);
}

void print_work_list(Context& context, FabricSession& session, const fabric::Evidence& evidence,
                     const Verdict& verdict) {
    context.set_status(exit_status_of(verdict.status()));
    output::write_work_list(
        context.out, work_list_of(evidence, verdict.findings(), [&](std::vector<fabric::End> ends) {
            fabric::Survey survey =
                session.source().read_survey(evidence.sweep, std::move(ends), fabric::kModules);
            if (survey.remark_on_modules && !evidence.sweep.survey.remark_on_modules)
                context.notify(*survey.remark_on_modules);
            return survey;
        }));
    // A note is no work, but these tell what was not looked at.
    for (const Finding& finding : verdict.findings()) {
        if (finding.severity == Severity::kNote && !finding.place.node) context.notify(finding.sentence());
    }
}

void take_samples(FabricSession& session, const Arguments& arguments, const CheckSet& checks,
                  fabric::Evidence& evidence) {
    const unsigned needs = fabric::needs_of(checks);
    const unsigned needed = fabric::groups_for(needs, evidence.rules, !has_one_sample(arguments));
    const unsigned groups = arguments.has(kReportFolder) ? needed | mad::kBasicGroups : needed;
    const Nanoseconds pause = arguments.get(kPause).value_or(
        needed != 0 || (needs & fabric::kTwoSamples) != 0 ? kDefaultInterval : Nanoseconds{});
    const auto find_all = [&] { return session.discover().counting_ports(); };
    evidence.sweep = session.source().read_counters(find_all(), {groups});
    if (evidence.before || pause.count() == 0 || session.file()) return;
    // The usual second would vouch for little, so unless asked the rates are those since the last clear.
    if (arguments.has(kPause))
        survey_fabric(session, fabric::topics_of(checks) & fabric::kBitErrors, nullptr, evidence.sweep);

    // A host that loses its link falls silent, which the sweep shows without a query more.
    const fabric::Topology& topology = session.topology();
    std::vector<fabric::End> polled =
        (needs & fabric::kEarlierTopology) != 0 ? topology.links() : std::vector<fabric::End>{};
    std::erase_if(polled, [&](fabric::End end) {
        return groups != 0 && !topology.node(topology.port(end).peer.value_or(end)).is_switch();
    });
    if (groups == 0) std::ranges::copy(topology.addressed_ports(), std::back_inserter(polled));
    evidence.before = std::move(evidence.sweep);
    session.live().window().clock().sleep_until(evidence.before->uptime + pause);
    evidence.sweep = session.live().sweep_again(*evidence.before, {groups}, polled, find_all);
}

// Those whose silence the user would take for a pass.
CheckSet named_checks(const CheckSet& checks, const Arguments& arguments) {
    if (arguments.has(kOnly)) return checks;
    return checks_that([&](const Check& check) {
        return (check.runs == fabric::Runs::kOnRequest && !arguments.has(kAll)) ||
               (check.id == CheckId::kCounter && has_limits(arguments));
    });
}

}  // namespace

void judge_fabric(Context& context, const Arguments& arguments, const VerdictUser& use) {
    fabric::Evidence evidence;
    evidence.rules = counter_rules_of(context, arguments);
    evidence.rules.require_known({});
    evidence.ber_limits = ber_limits_of(arguments);
    const Grading grading(context, arguments);
    CheckSet checks = checks_of(arguments, context.options());
    if (arguments.has(kFrom) && arguments.has(kPause) && !has_one_sample(arguments))
        throw Error("one file has no interval; add 'since OLDER'");
    // The catalogue has every counter of a fabric.
    warn_of_idle_ignores(context, evidence.rules, {});
    fabric::NameMap names = name_map_of(context);
    std::optional<std::string> bare_file;  // One of two that has no counters.
    if (const std::optional<std::string> path = arguments.get(kSince)) {
        fabric::SavedFabric older = files::load_fabric(*path, names);
        evidence.before = std::move(older.sweep);
        evidence.tables_before = std::move(older.tables);
        evidence.is_since_baseline = true;
        if (!evidence.before->has_counters()) bare_file = path;
    }
    if (arguments.has(kTopology))
        name_nodes(evidence.expected.emplace(files::load_topology(*arguments.get(kTopology))), names);
    evidence.counts = {arguments.get(kExpectNodes), arguments.get(kExpectSwitches),
                       arguments.get(kExpectLinks)};

    FabricSession session(context, arguments, std::move(names));
    const std::optional<fabric::SavedFabric>& dump = session.file();
    // What a recording lacks becomes a finding.
    context.take_problems();
    if (session.is_period()) {
        evidence.before = dump->earlier;
        evidence.tables_before = dump->earlier_tables;
        evidence.is_since_baseline = true;
    }
    CheckSet named = named_checks(checks, arguments);
    // It comes with the word `cables`, which asks for no older file.
    if (!evidence.before && checks.contains(CheckId::kCableLight)) named.erase(CheckId::kCableChanged);
    if (evidence.before && dump && !dump->sweep.has_counters()) bare_file = dump->name;
    if (dump && !evidence.before && !has_one_sample(arguments)) evidence.before = dump->earlier;
    if (dump && !evidence.before && arguments.has(kIncrease))
        throw Error("increase needs two samples; add 'since OLDER'");
    const bool compares = checks.contains(CheckId::kCounter) || checks.contains(CheckId::kBer);
    const CheckSet dropped = dump ? drop_unfounded(checks, *dump, evidence) : CheckSet{};
    take_samples(session, arguments, checks, evidence);
    if (evidence.expected) number_planned_ports(*evidence.expected, session.topology());
    std::optional<fabric::Focus> focus;
    if (const std::optional<std::string> target = arguments.get(kPart))
        focus.emplace(session.topology(), evidence, *target, session.serial_finder());
    survey_fabric(session, fabric::topics_of(checks), focus ? &*focus : nullptr, evidence.sweep);
    session.source().gather(fabric::needs_of(checks, evidence.tables_before) |
                                (arguments.has(kReportFolder) ? fabric::kFilesToSave : 0U),
                            evidence);

    const fabric::Topology& topology = session.topology();
    Findings findings = run_checks(checks, evidence);
    if (focus) focus->apply(checks, findings);
    advise_taking_out(topology, findings);
    Verdict verdict{std::move(findings), cat(plural(checks.size(), "check"), " on ",
                                             focus ? focus->text()
                                                   : cat(plural(topology.nodes.size(), "node"), " and ",
                                                         plural(topology.links().size(), "link")),
                                             dropped.empty() ? "" : cat(", ", dropped.size(), " not run"))};
    verdict.is_of_fabric = true;
    if (dump) verdict.add(findings_of_not_run(dropped, named, *dump));
    for (const std::string& text : session.unrecorded())
        verdict.add(Findings{
            {Severity::kUnknown, CheckId::kRecording, {}, text, "Read the log of rdmastat-fabric-record."}});
    if (compares && bare_file) verdict.add(Findings{fabric::finding_of_uncompared(*bare_file)});
    const auto sites =
        grading.needs_sites() ? sites_of(evidence, checks, focus ? &*focus : nullptr) : nullptr;
    // Any file tells which links there are.
    if (sites && dropped.contains(CheckId::kLinkState)) sites->checks.insert(CheckId::kLinkState);
    verdict.revise([&](Findings& all) { grading.apply(sites.get(), evidence.rules, all); });
    use(evidence, checks, dropped, verdict);
    const auto print = [&] {
        context.format().csv ? print_work_list(context, session, evidence, verdict)
                             : deliver(context, verdict);
    };
    if (const std::optional<std::string> folder = arguments.get(kReportFolder))
        return print_and_save(context, print, verdict, *folder, evidence);
    print();
}

namespace {

void check_fabric(Context& context, const Arguments& arguments) {
    judge_fabric(context, arguments, [](const auto&...) {});
}

// A stray number, taken for a LID, would leave the rest of the fabric unjudged.
bool is_bare_name(std::string_view word) { return may_be_bare_target(word) && !cli::to_seconds(word); }

constexpr auto kFabricCheckSlots = cli::joined_slots(
    {kPauseSlot,
     {&kSince},
     {&kPart, Use::kOptional, {}, is_bare_name},
     {&kAll, Use::kOptional, "Add routing, credit-loop, partition, fan, reboot, cables, rail and uplinks."},
     {&kTopology},
     {&kExpectNodes},
     {&kExpectSwitches},
     {&kExpectLinks},
     {&kOnly, Use::kRepeatable},
     {&kSkip, Use::kRepeatable},
     {&kCableChecks},
     {&kRouting},
     {&kCreditLoop},
     {&kPartition},
     {&kRail},
     {&kUplinks}},
    kGradingSlots, kCounterRuleSlots,
    {{&kMaxBer, Use::kRepeatable},
     {&kReportFolder},
     {&kFrom},
     {&kAt},
     kStartSlot,
     // The first release took `to` for `topology`.
     {.word = &kToTime,
      .summary = "After 'from TIME': the end of that period.",
      .company = kEndSlot.company,
      .follows = &kFromTime},
     {&kVia}});

constexpr Command kFabricCheckCommands[] = {
    {{"fabric check", kFabricCheckSlots, &kFabric, "Judge the fabric, with the exit statuses of 'check'.",
      "fabric check all since monday.json", kEntersFabric | kTakesCsv, "rdmastat-fabric-check(8)"},
     check_fabric,
     Answer::kVerdict},
};

}  // namespace

std::vector<Slot> fabric_check_slots() {
    std::vector<Slot> slots(kFabricCheckSlots.begin(), kFabricCheckSlots.end());
    std::erase_if(slots, [](const Slot& slot) { return slot.word == &kPart; });
    return slots;
}

std::span<const Command> fabric_check_commands() { return kFabricCheckCommands; }

}  // namespace rdmastat::commands
