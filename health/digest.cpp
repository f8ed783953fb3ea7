#include "health/digest.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "base/host_list.h"
#include "base/text.h"

namespace rdmastat {
namespace {

// Groups of the same key, in the order of their first members.
template <class Item, class KeyOf>
std::vector<std::vector<const Item*>> grouped(const std::vector<Item>& items, KeyOf key_of) {
    std::vector<std::vector<const Item*>> groups;
    std::map<std::invoke_result_t<KeyOf, const Item&>, size_t> positions;
    for (const Item& item : items) {
        const auto [entry, is_new] = positions.try_emplace(key_of(item), groups.size());
        if (is_new) groups.emplace_back();
        groups[entry->second].push_back(&item);
    }
    return groups;
}

std::vector<DigestEntry> by_cause(const Findings& findings) {
    std::vector<DigestEntry> entries;
    const auto key_of = [](const Finding& finding) {
        return finding.cause ? static_cast<const void*>(finding.cause.get()) : &finding;
    };
    std::vector<std::vector<const Finding*>> groups = grouped(findings, key_of);
    // That with the most consequences first.
    std::ranges::stable_sort(groups, std::greater{}, &std::vector<const Finding*>::size);
    for (const std::vector<const Finding*>& group : groups) {
        entries.push_back({**std::ranges::max_element(group, {}, &Finding::severity), group});
        if (group.size() == 1) continue;
        Finding& entry = entries.back().finding;
        entry.message = cat(entry.cause->text, " (", plural(group.size(), "finding"), ')');
        entry.advice = entry.cause->advice;
        entry.is_summary = true;
    }
    return entries;
}

Findings without_members(std::vector<DigestEntry> entries) {
    Findings findings;
    for (DigestEntry& entry : entries) findings.push_back(std::move(entry.finding));
    return findings;
}

// Absent unless it tells an error rate. The one that says most is that furthest above a limit of its own.
std::optional<std::tuple<Severity, bool, bool, double>> weight_of_rate(const Finding* finding) {
    const CheckId check = finding->check;
    if (check != CheckId::kCableBer && check != CheckId::kCableOutlier && check != CheckId::kBer)
        return std::nullopt;
    return {{finding->severity, check == CheckId::kCableBer, check == CheckId::kBer,
             real_of(finding->value.value_or(1.0)) / real_of(finding->limit.value_or(1.0))}};
}

// A host stands for its adapters.
std::string places_text(std::span<const DigestEntry* const> entries) {
    std::vector<std::string> names;
    for (const DigestEntry* entry : entries) {
        const Place& place = entry->finding.place;
        if (!place.node) continue;
        const FabricPort& node = *place.node;
        names.push_back(node.label != node.name ? node.guid_text().value_or(node.name)
                        : place.host.empty()    ? node.name
                                                : place.host);
    }
    return names.empty() ? "" : ", on " + host_list_text(std::move(names));
}

}  // namespace

std::vector<const Finding*> with_one_error_rate(std::vector<const Finding*> of_link) {
    // What was counted goes before what is estimated from it.
    std::ranges::stable_sort(of_link, std::greater{}, [](const Finding* finding) {
        return std::pair(finding->severity, finding->check != CheckId::kBer);
    });
    const Finding* rate = *std::ranges::max_element(of_link, {}, weight_of_rate);
    std::erase_if(of_link,
                  [&](const Finding* finding) { return finding != rate && weight_of_rate(finding); });
    return of_link;
}

void give_one_cause(const std::vector<Finding*>& of_link) {
    const std::vector<const Finding*> told = with_one_error_rate({of_link.begin(), of_link.end()});
    const Place& place = (*std::ranges::max_element(told, {}, [](const Finding* finding) {
                             return finding->place.peer.has_value();
                         }))->place;
    std::vector<std::string> symptoms;
    std::string serials;  // Each finding about the cable has them, and once is enough.
    for (const Finding* finding : told) {
        const std::optional<FabricPort>& node = finding->place.node;
        const bool is_there = !node || !place.node || node->key() == place.node->key();
        if (finding->serials.either() && (is_there || serials.empty())) serials = finding->serials.text();
        symptoms.push_back(cat(is_there ? "" : "at the other end ", finding->message));
    }
    constexpr size_t kMostSymptoms = 4;
    symptoms.resize(std::min(symptoms.size(), kMostSymptoms));
    const auto cause = std::make_shared<const Cause>(
        Cause{cat(place.text(), ": ", join(symptoms, "; "), serials), told.front()->advice});
    for (Finding* finding : of_link) finding->cause = cause;
}

Findings one_for_each_cause(const Findings& findings) {
    Findings entries = without_members(by_cause(findings));
    sort_worst_first(entries);
    return entries;
}

std::vector<DigestEntry> digest_entries_of(const Findings& findings) {
    constexpr size_t kMostApart = 4;
    constexpr size_t kExamples = 2;
    const std::vector<DigestEntry> entries = by_cause(findings);
    std::vector<DigestEntry> digest;
    const auto kind_of = [](const DigestEntry& entry) {
        const Finding& finding = entry.finding;
        return std::tuple(finding.severity, finding.check, finding.counter, finding.advice);
    };
    for (const std::vector<const DigestEntry*>& group : grouped(entries, kind_of)) {
        const size_t shown = group.size() > kMostApart ? kExamples : group.size();
        for (size_t i = 0; i < shown; ++i) digest.push_back(*group[i]);
        if (shown == group.size()) continue;
        const std::span<const DigestEntry* const> others = std::span(group).subspan(shown);
        DigestEntry rest{group.back()->finding, {}};
        rest.finding.message = cat("and ", others.size(), " more like these", places_text(others));
        rest.finding.place = {};
        rest.finding.take_out.reset();
        rest.finding.is_summary = true;
        for (const DigestEntry* other : others)
            rest.members.insert(rest.members.end(), other->members.begin(), other->members.end());
        digest.push_back(std::move(rest));
    }
    std::ranges::stable_sort(digest, is_more_urgent, &DigestEntry::finding);
    return digest;
}

Findings digest_of(const Findings& findings) { return without_members(digest_entries_of(findings)); }

}  // namespace rdmastat
