#include "health/known/known.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/error.h"
#include "base/host_list.h"
#include "base/text.h"

namespace rdmastat::known {
namespace {

constexpr std::string_view kRemoveMended =
    "Remove what is mended from the file, or it will hide that fault's return.";

// Such a finding says that the rest was not seen, which nobody can know to be harmless. Nor does anybody know
// beforehand why a job will fail.
bool can_be_known(const Finding& finding) {
    constexpr CheckId kNever[] = {CheckId::kError,     CheckId::kJobLog,  CheckId::kKnown,
                                  CheckId::kLocalPort, CheckId::kNoPorts, CheckId::kNotRun};
    const bool lacks_all = finding.check == CheckId::kRecording && finding.place.host.empty();
    return finding.severity > Severity::kNote && std::ranges::count(kNever, finding.check) == 0 && !lacks_all;
}

// The findings of one fault at one place.
struct Case {
    Site site;
    Observed observed;
    CheckId check;
    std::optional<std::string> counter;
    bool follows_from_others = false;
    const Line* covered_by = nullptr;
};

bool lists(const Line& line, std::string_view name) {
    return std::ranges::count(line.faults, name, &Fault::name) > 0;
}

bool names(const Fault& fault, const Case& own) {
    const Observed& observed = own.observed;
    if (fault.name == observed.name)
        return !fault.level || fault.is_rate == (observed.measure == Measure::kRate);
    if (fault.level) return false;
    const bool is_of_down_link =
        fault.name == name_of(CheckId::kLinkDown) || fault.name == name_of(CheckId::kPortDown);
    return fault.name == name_of(own.check) || fault.name == own.counter ||
           (observed.name == kDown && is_of_down_link);
}

// A line with what it names.
struct Entry {
    const Line* line;
    std::vector<Site> sites = {};
    std::vector<std::string> strays = {};  // The names that fit nothing.
    std::vector<Case*> cases = {};

    bool shows(const Fault& fault) const {
        return std::ranges::any_of(cases, [&](const Case* own) { return names(fault, *own); });
    }

    // Any other counter of a dead link tells only how it died. A count that only rises is judged by its
    // rate, where both the line and this check have one. And `ber` is an estimate from one of those.
    bool implies(const Case& own) const {
        if (!own.counter) return false;
        if (own.site.is_down() && lists(*line, kDown)) return true;
        const bool is_derived = own.observed.measure == Measure::kTotal || own.check == CheckId::kBer;
        return is_derived && std::ranges::any_of(line->faults, [&](const Fault& fault) {
                   return fault.name == own.counter && (fault.is_rate || !fault.level) && shows(fault);
               });
    }

    bool covers(const Case& own) const {
        return line->faults.empty() || implies(own) ||
               std::ranges::any_of(line->faults, [&](const Fault& fault) {
                   return names(fault, own) && !own.observed.is_worse_than(fault);
               });
    }
};

void merge_into(Line& line, const Case& own) {
    const Fault fault = own.observed.as_fault();
    const auto same = std::ranges::find_if(line.faults, [&](const Fault& other) {
        return other.name == fault.name && other.is_rate == fault.is_rate;
    });
    if (same == line.faults.end()) return line.faults.push_back(fault);
    const auto severity =
        same->severity && fault.severity ? std::max(same->severity, fault.severity) : std::nullopt;
    // The two ends of a link share a line, which takes the worse.
    if (own.observed.measure == Measure::kGbps ? fault.level < same->level : fault.level > same->level)
        same->level = fault.level;
    same->severity = severity;
}

class Judge {
public:
    Judge(const Sites& sites, const CounterRules& rules, double now, Findings& findings)
        : sites_(sites), rules_(rules), now_(now), findings_(findings) {}

    Lines apply(const Lines& lines) {
        for (size_t index = 0; index < findings_.size(); ++index) take(index);
        std::vector<Entry> entries;
        entries.reserve(lines.size());
        for (const Line& line : lines) add_lasting_faults(entries.emplace_back(entry_for(line)));
        for (Entry& entry : entries) cover(entry);
        mark_findings();

        Lines kept;
        std::vector<std::string> strays;
        for (const Entry& entry : entries) {
            if (std::optional<Line> line = review(entry, strays)) kept.push_back(std::move(*line));
        }
        if (!strays.empty()) {
            constexpr size_t kMostNamed = 8;
            note(cat("nothing that was checked is called ", some_of(strays, kMostNamed)),
                 "Correct the name, unless it is gone or elsewhere. After a name without /PORT, a remark "
                 "needs a #.");
        }
        add_new_lines(kept);
        return kept;
    }

private:
    using CaseKey = std::tuple<std::string, std::string, Measure, CheckId>;

    Case& case_for(const Site& site, const Observed& observed, const Finding& finding) {
        const CaseKey key{site.key, observed.name, observed.measure, finding.check};
        const auto [entry, is_new] =
            cases_.try_emplace(key, Case{site, observed, finding.check, finding.counter});
        if (!is_new) {
            entry->second.observed.add(observed);
            return entry->second;
        }
        by_site_.emplace(site.key, &entry->second);
        if (site.far_key) by_site_.emplace(*site.far_key, &entry->second);
        return entry->second;
    }

    // A count that falls short, or silence at a LID, may as well have a cause that nobody has seen.
    static const Cause* located_cause_of(const Finding& finding) {
        const bool is_guess = finding.reason == Reason::kTooFew || finding.reason == Reason::kSilentAtLid;
        return finding.cause && !finding.cause->places.empty() && !is_guess ? finding.cause.get() : nullptr;
    }

    void take(size_t index) {
        const Finding& finding = findings_[index];
        if (!can_be_known(finding)) return;
        const Site site = sites_.at(finding.place);
        Case& own = case_for(site, Observed::of(finding, site.is_up), finding);
        by_finding_[index] = &own;
        const Cause* cause = located_cause_of(finding);
        own.follows_from_others = cause != nullptr;
        if (cause == nullptr || roots_.contains(cause)) return;
        for (const Place& place : cause->places) {
            const Site root = sites_.at(place);
            const Observed observed =
                root.is_up == true
                    ? Observed{cat(kSlow), Measure::kGbps, finding.severity, root.gbps.value_or(0)}
                    : Observed{cat(kDown), Measure::kNone, finding.severity};
            roots_[cause].push_back(&case_for(root, observed, {finding.severity, CheckId::kKnown, {}, {}}));
        }
    }

    Entry entry_for(const Line& line) const {
        constexpr size_t kMostNames = 10'000;
        Entry entry{&line, sites_.named(line.place)};
        if (!entry.sites.empty()) return entry;
        // "gpu[01-04] mlx5_3/1".
        const size_t end = std::min(line.place.find_first_of(" /"), line.place.size());
        try {
            for (const std::string& host : expand_host_list(line.place.substr(0, end), kMostNames)) {
                const std::string name = host + line.place.substr(end);
                std::vector<Site> sites = sites_.named(name);
                if (sites.empty()) entry.strays.push_back(name);
                std::ranges::move(sites, std::back_inserter(entry.sites));
            }
        } catch (const Error&) {
            // It is no list either.
        }
        if (entry.sites.empty()) entry.strays = {line.place};
        return entry;
    }

    std::vector<Case*> cases_at(const Site& site) const {
        std::vector<Case*> cases;
        for (auto [entry, past] = by_site_.equal_range(site.key); entry != past; ++entry)
            cases.push_back(entry->second);
        return cases;
    }

    // The line says that there should be a link, which a check without an earlier sample cannot know.
    void add_lasting_faults(const Entry& entry) {
        const auto has_state = [](const Site& site) { return site.is_up.has_value(); };
        if (std::ranges::count_if(entry.sites, has_state) != 1 ||
            !sites_.checks.contains(CheckId::kLinkState))
            return;
        const Site& site = *std::ranges::find_if(entry.sites, has_state);
        const std::string_view name = site.is_down() ? kDown : kSlow;
        const auto is_told = [&](const Case* own) { return own->observed.name == name; };
        if (!site.is_judged || std::ranges::any_of(cases_at(site), is_told)) return;
        const auto is_as_slow = [&](const Fault& fault) {
            return fault.name == kSlow && site.gbps && site.gbps <= fault.level;
        };
        if (site.is_down()) {
            findings_.push_back({Severity::kCritical, CheckId::kLinkState, site.place, "the link is down",
                                 "Check the cable and the nodes at both ends. If it is not meant to be used, "
                                 "remove its line from the known faults."});
            take(findings_.size() - 1);
        } else if (std::ranges::any_of(entry.line->faults, is_as_slow)) {
            findings_.push_back({.severity = Severity::kWarning,
                                 .check = CheckId::kLinkSpeed,
                                 .place = site.place,
                                 .message = cat("it still runs at ", compact(*site.gbps), " Gb/s"),
                                 .advice = "Reseat or replace the cable.",
                                 .value = *site.gbps,
                                 .reason = Reason::kSlowLink});
            take(findings_.size() - 1);
        }
    }

    bool has_ended(const Line& line) const { return line.end && now_ >= *line.end; }

    void cover(Entry& entry) const {
        std::set<const Case*> seen;
        const auto add_cases_at = [&](const Site& site) {
            for (Case* own : cases_at(site)) {
                if (seen.insert(own).second) entry.cases.push_back(own);
            }
        };
        std::ranges::for_each(entry.sites, add_cases_at);
        // Of a dead link, only the finding that says so still knows both ends.
        for (const Case* own : std::vector(entry.cases)) {
            if (own->observed.name == kDown) add_cases_at(own->site);
        }
        for (Case* own : entry.cases) {
            if (!has_ended(*entry.line) && own->covered_by == nullptr && entry.covers(*own))
                own->covered_by = entry.line;
        }
    }

    void mark_findings() {
        for (const auto& [index, own] : by_finding_) {
            const auto roots = roots_.find(located_cause_of(findings_[index]));
            if (own->covered_by == nullptr && roots != roots_.end() &&
                std::ranges::all_of(roots->second, &Case::covered_by))
                own->covered_by = roots->second.front()->covered_by;
        }
        for (const auto& [index, own] : by_finding_) {
            Finding& finding = findings_[index];
            if (own->covered_by == nullptr) continue;
            finding.known = std::make_shared<const Known>(
                Known{finding.severity, own->covered_by->until, own->covered_by->remark});
            finding.severity = Severity::kNote;
            finding.cause = nullptr;
        }
    }

    void note(std::string message, std::string_view advice, Severity severity = Severity::kNote) {
        findings_.push_back({severity, CheckId::kKnown, {}, std::move(message), std::string(advice)});
    }

    // Whether this check would have found it.
    bool is_in_sight(const Fault& fault) const {
        if (fault.name == kDown || fault.name == kSlow) return sites_.checks.contains(CheckId::kLinkState);
        if (const std::optional<CheckId> check = check_named(fault.name))
            return sites_.checks.contains(*check) &&
                   (check != CheckId::kBer || would_show({fault.name}, sites_.seconds));
        const CounterKey port_key = CounterKey::of(fault.name, Source::kPort);
        const CounterKey key = port_key.row != nullptr ? port_key : CounterKey::of(fault.name, Source::kHw);
        if (!sites_.checks.contains(CheckId::kCounter) || !rules_.concern(key)) return false;
        return fault.level && !fault.is_rate ? limit_for(rules_.thresholds, key) != nullptr
                                             : would_show(fault, sites_.seconds);
    }

    // Says what there is to say of a line, and gives it without what is mended.
    std::optional<Line> review(const Entry& entry, std::vector<std::string>& strays) {
        Line line = *entry.line;
        const std::string origin =
            cat(" (", line.position, line.remark.empty() ? "" : ", ", line.remark, ')');
        const bool may_be_gone = sites_.is_complete && (line.faults.empty() || lists(line, kDown));
        if (may_be_gone && has_ended(line) && !entry.strays.empty()) {
            note(cat(some_of(entry.strays), " is not in the fabric, and was known only until ", line.until,
                     origin),
                 "Bring it back, or change or remove its line.", Severity::kWarning);
        } else {
            for (const std::string& name : entry.strays)
                strays.push_back(cat(quote(name), " (", line.position, ')'));
        }

        std::vector<std::string> news;
        for (const Case* own : entry.cases) {
            if (own->covered_by != nullptr || own->follows_from_others) continue;
            news.push_back(own->observed.as_fault().text());
        }
        sort_unique(news);
        if (!news.empty() && has_ended(line)) {
            note(cat(line.place, " was known only until ", line.until, origin), "");
        } else if (!news.empty()) {
            note(cat(line.place, " has grown worse: ", join(news, " "), ", and known is ",
                     join(line.faults, " ", &Fault::text), origin),
                 "");
        }

        const auto is_lost = [](const Case* own) { return own->observed.name == kDown; };
        if (line.faults.empty() && !has_ended(line) && std::ranges::any_of(entry.cases, is_lost))
            note(cat(line.place, " is down, and its line covers any fault", origin),
                 "If that is the fault that you know of, write 'down' after its name.");

        const bool is_plain_to_see =
            entry.strays.empty() && std::ranges::all_of(entry.sites, &Site::is_judged) &&
            std::ranges::none_of(entry.cases, [](const Case* own) {
                return own->site.is_down() || own->observed.severity == Severity::kUnknown ||
                       own->check == CheckId::kSaturated || own->observed.name == name_of(CheckId::kSilent);
            });
        if (is_plain_to_see && line.faults.empty() && entry.cases.empty()) {
            note(cat(line.place, " is mended, as far as this check can see", origin), kRemoveMended);
            return std::nullopt;
        }
        std::vector<std::string> mended;
        std::erase_if(line.faults, [&](const Fault& fault) {
            const bool is_mended = is_plain_to_see && !entry.shows(fault) && is_in_sight(fault);
            if (is_mended) mended.push_back(fault.name);
            return is_mended;
        });
        const bool is_all_mended = line.faults.empty() && entry.cases.empty() && !mended.empty();
        if (!mended.empty())
            note(is_all_mended ? cat(line.place, " is mended", origin)
                               : cat(line.place, " no longer has ", join(mended, ", "), origin),
                 kRemoveMended);
        for (const Case* own : entry.cases) {
            // A level that still holds stays, so that a slow decline is not accepted step by step.
            if (entry.line->faults.empty() || !entry.covers(*own)) write(line, *own);
            written_.insert(own);
        }
        // An empty list would stand for any fault.
        if (line.faults.empty() && !entry.line->faults.empty()) return std::nullopt;
        return line;
    }

    static void write(Line& line, const Case& own) {
        if (own.follows_from_others) return;
        if (own.site.is_down() && !lists(line, kDown)) line.faults.push_back({cat(kDown)});
        merge_into(line, own);
    }

    void add_new_lines(Lines& lines) const {
        std::map<std::string, Line, decltype(&is_naturally_before)> added(is_naturally_before);
        for (const auto& [key, own] : cases_) {
            if (written_.contains(&own) || own.follows_from_others) continue;
            write(added.try_emplace(own.site.name, Line{"", own.site.name}).first->second, own);
        }
        for (auto& [name, line] : added) lines.push_back(std::move(line));
    }

    const Sites& sites_;
    const CounterRules& rules_;
    double now_;
    Findings& findings_;
    std::map<CaseKey, Case> cases_;
    std::multimap<std::string, Case*> by_site_;
    std::map<size_t, Case*> by_finding_;
    std::map<const Cause*, std::vector<Case*>> roots_;
    std::set<const Case*> written_;
};

}  // namespace

Lines apply(const Lines& lines, const Sites& sites, const CounterRules& rules, double now,
            Findings& findings) {
    return Judge(sites, rules, now, findings).apply(lines);
}

}  // namespace rdmastat::known
