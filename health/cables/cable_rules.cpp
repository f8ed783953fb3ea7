#include "health/cables/cable_rules.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/quantile.h"
#include "base/text.h"
#include "health/digest.h"

namespace rdmastat {
namespace {

constexpr std::string_view kCleanOrReplace =
    "Clean and reseat the cable at both ends. If the errors go on, replace it.";

constexpr std::string_view kRepairedByFec =
    "FEC repairs these errors, so nothing is lost. See whether they grow.";
constexpr std::string_view kSentAgain =
    "The link sends those bits again, so no packet is lost yet. Watch whether it grows.";

// Healthy links have raw rates from 1e-11 to 1e-6. A difference between links or lanes is worth a note from
// the first of these, and is a fault by itself from the last. The firmware calls a signal bad below the
// second too.
constexpr double kNotableRawBer = 1e-9;
constexpr double kPoorRawBer = 1e-7;
constexpr double kFailingRawBer = 1e-5;
constexpr double kFarWorse = 100;
constexpr uint64_t kFewestForComparison = 100;

struct BerLimit {
    double rate;
    uint64_t fewest_errors;
    bool is_fault_itself = false;  // Or else only what is above it.

    // Only the firmware's rate is known where no errors are.
    bool is_broken_by(const BitCounts& counts, Stage stage) const {
        const double value = counts.ber(stage).value_or(Ber{}).value;
        const uint64_t errors = counts.errors[stage].value_or(0);
        return (is_fault_itself ? value >= rate : value > rate) && (errors == 0 || errors >= fewest_errors);
    }
};

constexpr BerLimit kSpecifiedLimit{kSpecifiedBer, 3};

// The others are NVIDIA's. Its tests of the symbol BER, 1e-14 over 12 minutes at 400 Gb/s and 1e-15 over 125,
// both allow about three errors.
std::optional<BerLimit> limit_on(Stage stage, const CableEnd& end, const BitCounts& counts,
                                 const BerLimits& limits) {
    constexpr double kBitsOfTheLongTest = 3e15;
    constexpr double kHdrLane = 50;
    constexpr double kNdrLane = 100;
    if (limits[stage]) return {{*limits[stage], 1}};
    if (stage == Stage::kRaw) return std::nullopt;
    const double lane_gbps = end.gbps.value_or(0) / end.lanes.value_or(4);
    const bool is_long = counts.bits >= kBitsOfTheLongTest;
    if (stage == Stage::kSymbol)
        return lane_gbps >= kHdrLane ? BerLimit{is_long ? 1e-15 : 1e-14, 3} : kSpecifiedLimit;
    // One burst in a short sample is no rate.
    if (end.signal->retransmits) return {{5e-12, kFewestForComparison, true}};
    const bool is_infiniband = counts.ber(Stage::kSymbol).has_value();
    if (is_infiniband && lane_gbps >= kNdrLane && end.signal->fec == "RS(544,514)")
        return {{is_long ? 5e-15 : 1e-14, 3, true}};
    return kSpecifiedLimit;
}

std::string period_text(const BitCounts& counts) {
    if (counts.is_interval) return "in " + duration_text(*counts.seconds);
    return counts.seconds ? cat("in the ", duration_text(*counts.seconds), " since the last clear")
                          : "since the last clear";
}

// Raw rates that links of one speed, FEC and kind of cable usually have.
class Peers {
public:
    struct Usual {
        double median;
        double most;
        size_t ends;
    };

    explicit Peers(const std::vector<Cable>& cables) {
        constexpr size_t kFewestPeers = 4;
        std::map<Kind, std::vector<double>> by_kind;
        for (const Cable& cable : cables) {
            for (const CableEnd& end : cable) {
                const std::optional<Ber> ber = end.counts().ber(Stage::kRaw);
                if (ber && end.is_up && ber->at_most() > 0) by_kind[kind_of(end)].push_back(ber->at_most());
            }
        }
        for (const auto& [kind, rates] : by_kind) {
            if (rates.size() < kFewestPeers) continue;
            // Healthy links differ by orders of magnitude, so the fence moves out with their spread.
            const double high = quantile_of(rates, 0.75);
            const double spread = high / quantile_of(rates, 0.25);
            usual_[kind] = {median_of(rates), high * std::max(kFarWorse, spread * spread), rates.size()};
        }
    }

    std::optional<Usual> usual_for(const CableEnd& end) const {
        const auto found = usual_.find(kind_of(end));
        return found != usual_.end() ? std::optional(found->second) : std::nullopt;
    }

private:
    using Kind = std::tuple<std::optional<double>, std::optional<std::string>, bool>;

    static Kind kind_of(const CableEnd& end) {
        return {end.gbps, end.signal->fec,
                end.signal->module && end.signal->module->kind == Module::Kind::kCopper};
    }

    std::map<Kind, Usual> usual_;
};

std::optional<std::string> serial_at(const LinkSignal* signal) {
    return signal != nullptr && signal->module ? signal->module->serial : std::nullopt;
}

class EndJudge {
public:
    EndJudge(const Cable& cable, const CableEnd& end, const BerLimits& limits, Findings& findings)
        : cable_(cable), end_(end), limits_(limits), counts_(end.counts()), findings_(findings) {}

    void judge(const Peers& peers) {
        if (end_.is_up) {
            judge_rates();
            judge_against(peers);
            judge_lanes();
        }
        if (!end_.signal->module) return;
        const Module& module = *end_.signal->module;
        if (end_.is_up) {
            judge_light("receives", &Module::Lane::rx_dbm, module.rx_limits,
                        "Clean the fibre at both ends, and look for a sharp bend. If it stays, see what the "
                        "other end sends.");
            judge_light("sends", &Module::Lane::tx_dbm, module.tx_limits, "Replace the module at this end.");
        }
        judge_temperature(module);
        const std::optional<std::string> former = serial_at(end_.earlier);
        if (former && module.serial && former != module.serial)
            add(Severity::kNote, CheckId::kCableChanged,
                cat("its cable was changed; the serial was ", *former), "");
    }

private:
    void add(Severity severity, CheckId check, const std::string& message, std::string_view advice,
             std::optional<double> value = std::nullopt, std::optional<double> limit = std::nullopt) {
        std::optional<std::string> there;
        for (const CableEnd& other : cable_) there = &other != &end_ ? serial_at(other.signal) : there;
        findings_.push_back({severity,
                             check,
                             end_.place,
                             message,
                             std::string(advice),
                             std::nullopt,
                             value,
                             limit,
                             nullptr,
                             {serial_at(end_.signal), there}});
    }

    double rate_at(Stage stage) const { return counts_.ber(stage).value_or(Ber{}).value; }

    // Errors at one stage are errors at those before it, so the last stage that breaks its limit is the one
    // to tell.
    std::optional<std::pair<Stage, BerLimit>> broken_limit() const {
        for (const Stage stage : {Stage::kSymbol, Stage::kEffective, Stage::kRaw}) {
            const std::optional<BerLimit> limit = limit_on(stage, end_, counts_, limits_);
            if (limit && limit->is_broken_by(counts_, stage)) return {{stage, *limit}};
        }
        return std::nullopt;
    }

    // More than is normal, which a limit of the user's own decides alone.
    bool leaks_past_fec() const {
        return !limits_[Stage::kEffective] && kSpecifiedLimit.is_broken_by(counts_, Stage::kEffective);
    }

    bool has_raw_ber_from(double rate) const {
        return !limits_[Stage::kRaw] &&
               BerLimit{rate, kFewestForComparison, true}.is_broken_by(counts_, Stage::kRaw);
    }

    void add_rate(Severity severity, Stage stage, const std::string& comment, std::optional<double> limit) {
        add(severity, CheckId::kCableBer,
            cat("its ", name_of(stage), " BER is ",
                counts_.counted_bits || !counts_.bits ? "" : "an estimated ", scientific(rate_at(stage)), ' ',
                period_text(counts_), ", ", comment),
            severity == Severity::kNote ? kSentAgain : kCleanOrReplace, rate_at(stage), limit);
    }

    // The firmware calls many a healthy signal bad, so its word counts only where a rate bears it out.
    void judge_rates() {
        if (const auto broken = broken_limit()) {
            const auto& [stage, limit] = *broken;
            add_rate(Severity::kWarning, stage,
                     cat(rate_at(stage) > limit.rate ? "above " : "at the limit of ", scientific(limit.rate)),
                     limit.rate);
        } else if (end_.signal->is_called_bad && (leaks_past_fec() || has_raw_ber_from(kPoorRawBer))) {
            add_rate(Severity::kWarning, leaks_past_fec() ? Stage::kEffective : Stage::kRaw,
                     "and the firmware finds that " + end_.signal->trouble.value_or("the signal is bad"),
                     leaks_past_fec() ? kSpecifiedBer : kPoorRawBer);
        } else if (leaks_past_fec()) {
            add_rate(Severity::kNote, Stage::kEffective, "above " + scientific(kSpecifiedBer), kSpecifiedBer);
        }
    }

    // Healthy links and lanes differ a hundredfold, so a difference is a fault only where FEC is losing.
    void add_difference(CheckId check, const std::string& message, double value,
                        std::optional<double> limit) {
        const bool is_plain = broken_limit() || has_raw_ber_from(kFailingRawBer);
        if (!is_plain && !leaks_past_fec())
            return add(Severity::kNote, check, message, kRepairedByFec, value, limit);
        add(Severity::kWarning, check, is_plain ? message : message + ", and FEC does not repair all errors",
            kCleanOrReplace, value, limit);
    }

    void judge_against(const Peers& peers) {
        const std::optional<Peers::Usual> usual = peers.usual_for(end_);
        if (!usual ||
            !BerLimit{std::max(usual->most, kNotableRawBer), kFewestForComparison, true}.is_broken_by(
                counts_, Stage::kRaw))
            return;
        add_difference(CheckId::kCableOutlier,
                       cat("its raw BER is ", scientific(rate_at(Stage::kRaw)), ", against a median of ",
                           scientific(usual->median), " on ", plural(usual->ends, "like port")),
                       rate_at(Stage::kRaw), usual->most);
    }

    void judge_lanes() {
        const std::vector<uint64_t>& errors = counts_.lane_errors;
        if (errors.size() < 2) return;
        const auto worst = static_cast<size_t>(std::ranges::max_element(errors) - errors.begin());
        uint64_t next = 0;
        for (size_t lane = 0; lane < errors.size(); ++lane)
            next = std::max(next, lane != worst ? errors[lane] : 0);
        const double rate = counts_.lane_ber(worst).value_or(Ber{}).value;
        if (rate < kNotableRawBer || errors[worst] < kFewestForComparison ||
            static_cast<double>(errors[worst]) < kFarWorse * static_cast<double>(next))
            return;
        add_difference(
            CheckId::kCableLane,
            cat("lane ", worst, " has ", errors[worst], " raw errors, and no other more than ", next), rate,
            std::nullopt);
    }

    void judge_light(std::string_view verb, std::optional<double> Module::Lane::*power,
                     const std::optional<Module::Range>& limits, std::string_view advice) {
        if (!limits) return;
        const std::vector<Module::Lane>& lanes = end_.signal->module->lanes;
        for (const bool is_low : {true, false}) {
            const double limit = is_low ? limits->low : limits->high;
            std::vector<size_t> outside;
            double worst = limit;
            for (size_t lane = 0; lane < lanes.size(); ++lane) {
                const double dbm = (lanes[lane].*power).value_or(limit);
                if (is_low ? dbm < limit : dbm > limit) outside.push_back(lane);
                worst = is_low ? std::min(worst, dbm) : std::max(worst, dbm);
            }
            if (outside.empty()) continue;
            add(Severity::kWarning, CheckId::kCableLight,
                cat("it ", verb, ' ', fixed(worst, 1), " dBm on ", outside.size() > 1 ? "lanes " : "lane ",
                    join(outside, ","), is_low ? ", below" : ", above", " the module's limit of ",
                    fixed(limit, 1)),
                is_low
                    ? advice
                    : "Check that the modules at both ends are of one kind, and fit the length of the fibre.",
                worst, limit);
        }
    }

    void judge_temperature(const Module& module) {
        if (!module.temperature || !module.temperature_limits) return;
        const auto [low, high] = *module.temperature_limits;
        const double limit = std::clamp(*module.temperature, std::min(low, high), high);
        if (limit == *module.temperature) return;
        add(Severity::kWarning, CheckId::kCableTemperature,
            cat("its module is at ", fixed(*module.temperature, 1), " C, ", limit == high ? "above" : "below",
                " its limit of ", compact(limit)),
            "Check the fans and the flow of air there. If its neighbours are well, replace the module.",
            module.temperature, limit);
    }

    const Cable& cable_;
    const CableEnd& end_;
    const BerLimits& limits_;
    const BitCounts counts_;
    Findings& findings_;
};

void note_short_samples(const std::vector<Cable>& cables, const BerLimits& limits, Findings& findings) {
    size_t ends = 0;
    double weakest = 0;
    for (const Cable& cable : cables) {
        for (const CableEnd& end : cable) {
            const BitCounts counts = end.counts();
            const Stage stage = counts.ber(Stage::kSymbol) ? Stage::kSymbol : Stage::kEffective;
            const std::optional<Ber> ber = counts.ber(stage);
            if (!end.is_up || !ber || ber->value > 0 ||
                ber->vouched <= limit_on(stage, end, counts, limits)->rate)
                continue;
            ++ends;
            weakest = std::max(weakest, *ber->vouched);
        }
    }
    if (ends == 0) return;
    findings.push_back(
        {Severity::kNote,
         CheckId::kCableBer,
         {},
         cat("on ", plural(ends, "clean port"),
             " the sample is so short that it vouches only for a BER below ", scientific(weakest)),
         "At 400 Gb/s it takes 13 minutes to vouch for 1e-14. Compare with a snapshot that old.",
         std::nullopt,
         weakest});
}

}  // namespace

std::string CableEnd::name() const { return Place{place.link, place.node}.text(); }

BitCounts CableEnd::counts() const {
    const bool is_comparable = earlier != nullptr && earlier->counts.errors.has_any();
    return is_comparable ? counts_between(earlier->counts, signal->counts, seconds, gbps) : signal->counts;
}

std::vector<Findings> judge_each_cable(const std::vector<Cable>& cables, const BerLimits& limits) {
    const Peers peers(cables);
    std::vector<Findings> findings(cables.size());
    for (size_t i = 0; i < cables.size(); ++i) {
        for (const CableEnd& end : cables[i]) EndJudge(cables[i], end, limits, findings[i]).judge(peers);
        // Both plugs of one cable have its serial.
        const auto is_change = [](const Finding& finding) { return finding.check == CheckId::kCableChanged; };
        if (std::ranges::count_if(findings[i], is_change) == 2 &&
            serial_at(cables[i][0].signal) == serial_at(cables[i][1].signal))
            findings[i].pop_back();
    }
    return findings;
}

Findings judge_cables(const std::vector<Cable>& cables, const BerLimits& limits) {
    Findings all;
    for (Findings& findings : judge_each_cable(cables, limits))
        std::ranges::move(findings, std::back_inserter(all));
    note_short_samples(cables, limits, all);
    return all;
}

bool is_about_errors(const Finding& finding) {
    return finding.check == CheckId::kCableBer || finding.check == CheckId::kCableOutlier ||
           finding.check == CheckId::kCableLane;
}

void join_by_cable(Findings& findings) {
    std::map<std::string, std::vector<Finding*>> by_cable;
    for (Finding& finding : findings) {
        const Place& place = finding.place;
        if (finding.severity == Severity::kNote && !is_about_errors(finding)) continue;
        by_cable[place.node && place.peer ? std::min(place.node->text(), place.peer->text()) : place.text()]
            .push_back(&finding);
    }
    for (const auto& [name, group] : by_cable) {
        if (group.size() > 1) give_one_cause(group);
    }
}

Findings notes_by_reason(const std::vector<Cable>& cables,
                         const std::function<std::vector<std::string>(const CableEnd&)>& reasons_of) {
    std::map<std::string, std::vector<std::string>> ports_by_reason;
    for (const Cable& cable : cables) {
        for (const CableEnd& end : cable) {
            for (const std::string& reason : reasons_of(end)) ports_by_reason[reason].push_back(end.name());
        }
    }
    Findings notes;
    for (const auto& [reason, ports] : ports_by_reason)
        notes.push_back({Severity::kNote, CheckId::kCableUnread, {}, cat(some_of(ports), ": ", reason)});
    return notes;
}

Findings unread_cable_notes(const std::vector<Cable>& cables) {
    return notes_by_reason(cables, [](const CableEnd& end) { return end.signal->unread; });
}

}  // namespace rdmastat
