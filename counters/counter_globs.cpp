#include "counters/counter_globs.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat {

CounterGlob::CounterGlob(std::string_view typed)
    : typed_(typed), glob_(lower_case(typed)), known_(look_up(typed)) {}

bool CounterGlob::matches(std::string_view name) const {
    return std::ranges::count(known_, name, &CatalogueMatch::name) > 0 ||
           matches_glob(glob_, lower_case(name));
}

bool CounterGlob::needs(const CounterKey& key) const {
    const auto feeds = [&](const NamedRole& total) {
        return key.role() == total.role && matches(total.name);
    };
    const bool by_qualified_name =
        glob_.starts_with(name_of(key.source)) && matches(cat(name_of(key.source), '_', key.name));
    return matches(key.name) || by_qualified_name || std::ranges::any_of(kTrafficRoles, feeds);
}

bool CounterGlob::may_need(Source source) const {
    if (traffic_role_named(glob_)) return source != Source::kNetdev;
    return known_.empty() || std::ranges::any_of(known_, [&](const CatalogueMatch& match) {
               return match.section->source == source;
           });
}

void CounterGlob::require_known(const std::vector<CounterKey>& seen) const {
    if (!known_.empty() || traffic_role_named(glob_)) return;
    for (const CatalogueSection& section : catalogue()) {
        if (std::ranges::any_of(section.rows, [&](const CatalogueRow& row) { return matches(row.name); }))
            return;
    }
    if (std::ranges::any_of(seen, [&](const CounterKey& key) { return needs(key); })) return;
    throw Error(unknown_counter_message(typed_));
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
