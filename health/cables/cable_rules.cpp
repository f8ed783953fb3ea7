#include "health/cables/cable_rules.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"

namespace rdmastat {
namespace {

constexpr std::string_view kCleanOrReplace =
    "Clean and reseat the cable at both ends. If the errors go on, replace it.";

// FEC corrects far more than this with ease, so below it no difference between links or lanes matters.
constexpr double kHarmlessRawBer = 1e-9;
constexpr double kFarWorse = 100;
constexpr uint64_t kFewestForComparison = 100;

struct BerLimit {
    double rate;
    uint64_t fewest_errors;
};

// NVIDIA's are 1e-14 over 12 minutes at 400 Gb/s and 1e-15 over 125, which both allow about three errors.
std::optional<BerLimit> limit_on(Stage stage, const CableEnd& end, const BitCounts& counts,
                                 const BerLimits& limits) {
    constexpr double kBitsOfTheLongTest = 3e15;
    constexpr double kSlowestPam4Lane = 50;
    if (limits[stage]) return {{*limits[stage], 1}};
    if (stage == Stage::kRaw) return std::nullopt;
    const bool is_strict =
        stage == Stage::kSymbol && end.gbps.value_or(0) >= kSlowestPam4Lane * end.lanes.value_or(4);
    return {{!is_strict ? kSpecifiedBer : counts.bits >= kBitsOfTheLongTest ? 1e-15 : 1e-14, 3}};
}

std::string period_text(const BitCounts& counts) {
    if (counts.is_interval) return "in " + duration_text(*counts.seconds);
    return counts.seconds ? cat("in the ", duration_text(*counts.seconds), " since the last clear")
                          : "since the last clear";
}

// Raw rates that links of one speed, FEC and kind of cable usually have.
class Peers {
public:
    explicit Peers(const std::vector<Cable>& cables) {
        for (const Cable& cable : cables) {
            for (const CableEnd& end : cable) {
                const std::optional<Ber> ber = end.counts().ber(Stage::kRaw);
                if (ber && end.is_up && ber->at_most() > 0) rates_[kind_of(end)].push_back(ber->at_most());
            }
        }
        for (auto& [kind, rates] : rates_) std::ranges::sort(rates);
    }

    struct Usual {
        double median;
        double most;
        size_t ends;
    };

    // Healthy links differ by orders of magnitude, so the fence moves out with their spread.
    std::optional<Usual> usual_for(const CableEnd& end) const {
        constexpr size_t kFewestPeers = 4;
        const auto found = rates_.find(kind_of(end));
        if (found == rates_.end() || found->second.size() < kFewestPeers) return std::nullopt;
        const std::vector<double>& rates = found->second;
        const auto quartile = [&](size_t number) { return rates[(rates.size() - 1) * number / 4]; };
        const double spread = quartile(3) / quartile(1);
        return Usual{quartile(2), quartile(3) * std::max(kFarWorse, spread * spread), rates.size()};
    }

private:
    using Kind = std::tuple<std::optional<double>, std::optional<std::string>, bool>;

    static Kind kind_of(const CableEnd& end) {
        return {end.gbps, end.signal->fec,
                end.signal->module && end.signal->module->kind == Module::Kind::kCopper};
    }

    std::map<Kind, std::vector<double>> rates_;
};

std::optional<std::string> serial_at(const LinkSignal* signal) {
    return signal != nullptr && signal->module ? signal->module->serial : std::nullopt;
}

class EndJudge {
public:
    EndJudge(const Cable& cable, const CableEnd& end, Findings& findings)
        : cable_(cable), end_(end), counts_(end.counts()), findings_(findings) {}

    void judge(const BerLimits& limits, const Peers& peers) {
        if (end_.is_up) {
            judge_rates(limits);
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

    // Errors at one stage are errors at those before it, so only the last is told.
    void judge_rates(const BerLimits& limits) {
        for (const Stage stage : {Stage::kSymbol, Stage::kEffective, Stage::kRaw}) {
            const std::optional<Ber> ber = counts_.ber(stage);
            const std::optional<BerLimit> limit = limit_on(stage, end_, counts_, limits);
            const uint64_t errors = counts_.errors[stage].value_or(0);
            if (!ber || !limit || ber->value <= limit->rate || (errors > 0 && errors < limit->fewest_errors))
                continue;
            const bool is_repaired = stage == Stage::kEffective && end_.signal->retransmits && !limits[stage];
            add(is_repaired ? Severity::kNote : Severity::kWarning, CheckId::kCableBer,
                cat("its ", name_of(stage), " BER is ",
                    counts_.counted_bits || !counts_.bits ? "" : "an estimated ", scientific(ber->value), ' ',
                    period_text(counts_), ", above ", scientific(limit->rate)),
                is_repaired
                    ? "The link sends those bits again, so no packet is lost yet. Watch whether it grows."
                    : kCleanOrReplace,
                ber->value, limit->rate);
            if (!is_repaired) return;
        }
    }

    void judge_against(const Peers& peers) {
        const double rate = counts_.ber(Stage::kRaw).value_or(Ber{}).value;
        const uint64_t errors = counts_.errors[Stage::kRaw].value_or(0);
        const std::optional<Peers::Usual> usual = peers.usual_for(end_);
        if (!usual || rate < std::max(usual->most, kHarmlessRawBer) ||
            (errors > 0 && errors < kFewestForComparison))
            return;
        add(Severity::kWarning, CheckId::kCableOutlier,
            cat("its raw BER is ", scientific(rate), ", against a median of ", scientific(usual->median),
                " on ", plural(usual->ends, "like port")),
            kCleanOrReplace, rate, usual->most);
    }

    void judge_lanes() {
        const std::vector<uint64_t>& errors = counts_.lane_errors;
        if (errors.size() < 2) return;
        const auto worst = static_cast<size_t>(std::ranges::max_element(errors) - errors.begin());
        uint64_t next = 0;
        for (size_t lane = 0; lane < errors.size(); ++lane)
            next = std::max(next, lane != worst ? errors[lane] : 0);
        const double rate = counts_.lane_ber(worst).value_or(Ber{}).value;
        if (rate < kHarmlessRawBer || errors[worst] < kFewestForComparison ||
            static_cast<double>(errors[worst]) < kFarWorse * static_cast<double>(next))
            return;
        add(Severity::kWarning, CheckId::kCableLane,
            cat("lane ", worst, " has ", errors[worst], " raw errors, and no other more than ", next),
            kCleanOrReplace, rate);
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

BitCounts CableEnd::counts() const {
    const bool is_comparable = earlier != nullptr && earlier->counts.errors.has_any();
    return is_comparable ? counts_between(earlier->counts, signal->counts, seconds, gbps) : signal->counts;
}

std::vector<Findings> judge_each_cable(const std::vector<Cable>& cables, const BerLimits& limits) {
    const Peers peers(cables);
    std::vector<Findings> findings(cables.size());
    for (size_t i = 0; i < cables.size(); ++i) {
        for (const CableEnd& end : cables[i]) EndJudge(cables[i], end, findings[i]).judge(limits, peers);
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

}  // namespace rdmastat
