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

// Absent unless it tells an error rate. The one that says most is that furthest above a limit of its own.
std::optional<std::tuple<Severity, bool, bool, double>> weight_of_rate(const Finding* finding) {
    const CheckId check = finding->check;
    if (check != CheckId::kCableBer && check != CheckId::kCableOutlier && check != CheckId::kBer)
        return std::nullopt;
    const auto real = [](const std::optional<Quantity>& quantity) {
        return std::visit([](auto number) { return static_cast<double>(number); }, quantity.value_or(1.0));
    };
    return {{finding->severity, check == CheckId::kCableBer, check == CheckId::kBer,
             real(finding->value) / real(finding->limit)}};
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
    Findings entries = by_cause(findings);
    sort_worst_first(entries);
    return entries;
}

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
        rest.take_out.reset();
        rest.is_summary = true;
    }
    sort_worst_first(digest);
    return digest;
}

}  // namespace rdmastat
