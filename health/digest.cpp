#include "health/digest.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/host_list.h"
#include "base/text.h"

namespace rdmastat {
namespace {

// Groups of the same key, in the order of their first members.
template <class KeyOf>
std::vector<std::vector<const Finding*>> grouped(const Findings& findings, KeyOf key_of) {
    std::vector<std::vector<const Finding*>> groups;
    std::map<std::invoke_result_t<KeyOf, const Finding&>, size_t> positions;
    for (const Finding& finding : findings) {
        const auto [entry, is_new] = positions.try_emplace(key_of(finding), groups.size());
        if (is_new) groups.emplace_back();
        groups[entry->second].push_back(&finding);
    }
    return groups;
}

Findings by_cause(const Findings& findings) {
    Findings entries;
    const auto key_of = [](const Finding& finding) {
        return finding.cause ? static_cast<const void*>(finding.cause.get()) : &finding;
    };
    std::vector<std::vector<const Finding*>> groups = grouped(findings, key_of);
    // That with the most consequences first.
    std::ranges::stable_sort(groups, std::greater{}, &std::vector<const Finding*>::size);
    for (const std::vector<const Finding*>& group : groups) {
        Finding& entry = entries.emplace_back(**std::ranges::max_element(group, {}, &Finding::severity));
        if (group.size() == 1) continue;
        entry.message = cat(entry.cause->text, " (", plural(group.size(), "finding"), ')');
        entry.advice = entry.cause->advice;
        entry.is_summary = true;
    }
    return entries;
}

// A host stands for its adapters.
std::string places_text(std::span<const Finding* const> findings) {
    std::vector<std::string> names;
    for (const Finding* finding : findings) {
        const Place& place = finding->place;
        if (!place.node) continue;
        const FabricPort& node = *place.node;
        names.push_back(node.label != node.name ? node.guid_text().value_or(node.name)
                        : place.host.empty()    ? node.name
                                                : place.host);
    }
    return names.empty() ? "" : ", on " + host_list_text(std::move(names));
}

}  // namespace

Findings digest_of(const Findings& findings) {
    constexpr size_t kMostApart = 4;
    constexpr size_t kExamples = 2;
    const Findings entries = by_cause(findings);
    Findings digest;
    const auto kind_of = [](const Finding& entry) {
        return std::tuple(entry.severity, entry.check, entry.counter, entry.advice);
    };
    for (const std::vector<const Finding*>& group : grouped(entries, kind_of)) {
        const size_t shown = group.size() > kMostApart ? kExamples : group.size();
        for (size_t i = 0; i < shown; ++i) digest.push_back(*group[i]);
        if (shown == group.size()) continue;
        Finding& rest = digest.emplace_back(*group.back());
        rest.message = cat("and ", group.size() - shown, " more like these",
                           places_text(std::span(group).subspan(shown)));
        rest.place = {};
        rest.is_summary = true;
    }
    sort_worst_first(digest);
    return digest;
}

}  // namespace rdmastat
