#include "counters/counter_globs.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat {

CounterGlob::CounterGlob(std::string_view typed)
    : typed_(typed), glob_(lower_case(typed)), known_(look_up(typed)) {}

bool CounterGlob::matches(std::string_view name) const {
    return std::ranges::count(known_, name, &CatalogueMatch::name) > 0 || equal_ignoring_case(glob_, name) ||
           matches_glob(glob_, lower_case(name));
}

std::string CounterGlob::identity() const { return known_.empty() ? glob_ : lower_case(known_.front().name); }

bool CounterGlob::needs(const CounterKey& key) const {
    const auto feeds = [&](const NamedRole& total) {
        return key.role() == total.role && matches(total.name);
    };
    const bool by_qualified_name =
        glob_.starts_with(name_of(key.source)) && matches(cat(name_of(key.source), '_', key.name));
    return matches(key.name) || by_qualified_name || std::ranges::any_of(kTrafficRoles, feeds);
}

bool CounterGlob::may_need(Source source) const {
    if (traffic_role_named(glob_)) return source == Source::kPort || source == Source::kHw;
    return known_.empty() || std::ranges::any_of(known_, [&](const CatalogueMatch& match) {
               return match.section->source == source;
           });
}

std::vector<CatalogueMatch> CounterGlob::rows() const {
    if (!known_.empty()) return known_;
    // A glob such as rx_prio3_* has a number where a row has its #.
    const std::string numbered = [&] {
        const size_t start = std::min(glob_.find_first_of("0123456789"), glob_.size());
        const size_t end = std::min(glob_.find_first_not_of("0123456789", start), glob_.size());
        return start == end ? glob_ : cat(glob_.substr(0, start), '#', glob_.substr(end));
    }();
    std::vector<CatalogueMatch> found;
    for (const CatalogueSection& section : catalogue()) {
        for (const CatalogueRow& row : section.rows) {
            if (matches(row.name) || matches_glob(numbered, lower_case(row.name)))
                found.push_back({&section, &row, std::string(row.name)});
        }
    }
    return found;
}

std::optional<std::string> CounterGlob::mistake(const std::vector<CounterKey>& seen) const {
    if (traffic_role_named(glob_) || !rows().empty() ||
        std::ranges::any_of(seen, [&](const CounterKey& key) { return needs(key); }))
        return std::nullopt;
    std::vector<std::string> others(seen.size());
    std::ranges::transform(seen, others.begin(), &CounterKey::name);
    return unknown_counter_message(typed_, others);
}

void CounterGlob::require_known(const std::vector<CounterKey>& seen) const {
    if (const std::optional<std::string> message = mistake(seen)) throw Error(*message);
}

CounterGlobs parse_counter_globs(std::string_view text) {
    CounterGlobs globs;
    for (const std::string_view item : split(text, ',')) {
        if (!item.empty()) globs.emplace_back(item);
    }
    if (globs.empty()) throw Error("the list of counters is empty");
    return globs;
}

}  // namespace rdmastat
