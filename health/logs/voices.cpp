#include "health/logs/voices.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/host_list.h"
#include "base/text.h"
#include "health/history/incident.h"

namespace rdmastat::logs {
namespace {

using Scope = CompletionStatus::Scope;

// Those who wait for one end give up within seconds of each other. Those who wait for them in turn need a
// time-out more, which is half a minute with NCCL's defaults.
constexpr double kSameWave = 10;

// A stray error beside them does not clear the end that so much of the rest shares.
constexpr double kMostOfPairs = 0.75;

// Without times only the order within a file tells what came first, and buffers blur that. A host that
// complains was still alive, so the end that several blame and that says nothing itself goes before the
// order.
Voices earliest_without_times(const Voices& voices) {
    const Names speakers = hosts_at(voices, &Voice::from);
    Voices of_mute = those_of(voices, [&](const Voice& voice) {
        return voice.about.is_named && !speakers.contains(voice.about.host);
    });
    if (hosts_at(of_mute, &Voice::about).size() == 1 && hosts_at(of_mute, &Voice::from).size() > 1)
        return of_mute;
    const auto is_in_other_file = [&](const Voice& voice) {
        return voice.complaint->file != voices.front().complaint->file;
    };
    if (std::ranges::any_of(voices, is_in_other_file)) return voices;
    Names shared{voices.front().from.host, voices.front().about.host};
    const auto past = std::ranges::find_if(voices, [&](const Voice& voice) {
        std::erase_if(shared, [&](const std::string& host) {
            return host != voice.from.host && host != voice.about.host;
        });
        return shared.empty();
    });
    Voices first(voices.begin(), past);
    // In a storm of errors, two in a row share an end by chance.
    const std::optional<std::string> end = shared_end_of(first);
    const auto blames_it = [&](const Voice& voice) { return voice.about.host == end; };
    const bool stands_out =
        pairs_in(first).size() > 2 || hosts_at(those_of(first, blames_it), &Voice::from).size() > 1;
    return end && stands_out ? first : voices;
}

std::string status_text(const Complaint& complaint) {
    return cat("(status ", complaint.status,
               complaint.vendor_error.value_or(0) != 0 ? cat(", vendor error ", *complaint.vendor_error) : "",
               ')');
}

}  // namespace

std::string hosts_text(const Names& names) {
    const std::vector<std::string> all(names.begin(), names.end());
    const bool are_hosts = std::ranges::none_of(
        all, [](const std::string& name) { return Address::parse(name) || name.starts_with("LID "); });
    return all.empty() ? Party{}.text() : are_hosts ? host_list_text(all, history::kListWidth) : some_of(all);
}

std::string Voice::text() const {
    const std::string peer = about.host.empty() ? "a peer" : about.text();
    switch (complaint->kind) {
        case Kind::kPortDown: return "a port error";
        case Kind::kAdapterFailed: return "a catastrophic error of its adapter";
        case Kind::kNoRoute: return "no connection to " + peer;
        case Kind::kBadSetup: return "an error of ibv_modify_qp";
        case Kind::kCompletion: break;
    }
    const CompletionStatus status = completion_status(complaint->status);
    return cat(status.scope == Scope::kSilence   ? "no answer from " + peer
               : status.scope == Scope::kFlush   ? "its requests flushed"
               : status.scope == Scope::kRefusal ? cat('\'', status.text, "' from ", peer)
                                                 : cat('\'', status.text, '\''),
               ' ', status_text(*complaint));
}

Voices voices_in(const JobLog& log, const Directory& directory) {
    // PyTorch repeats NCCL's last line without its host and its time.
    std::set<std::tuple<Kind, uint8_t, End>> signed_lines;
    for (const Complaint& complaint : log.complaints) {
        if (!complaint.here.host.empty())
            signed_lines.emplace(complaint.kind, complaint.status, complaint.there);
    }
    Voices voices;
    for (const Complaint& complaint : log.complaints) {
        if (!complaint.here.host.empty() ||
            !signed_lines.contains({complaint.kind, complaint.status, complaint.there}))
            voices.push_back(
                {&complaint, directory.party_of(complaint.here), directory.party_of(complaint.there)});
    }
    if (!std::ranges::all_of(voices, has_time))
        std::ranges::stable_sort(voices, {}, [](const Voice& voice) { return voice.complaint->order; });
    return voices;
}

Scope scope_of(const Voice& voice) {
    const Complaint& complaint = *voice.complaint;
    return complaint.kind == Kind::kCompletion ? completion_status(complaint.status).scope
           : complaint.kind == Kind::kNoRoute  ? Scope::kSilence
                                               : Scope::kLocal;
}

bool is_early(const Voice& voice, const Voice& first) {
    return !has_time(voice) || !has_time(first) ||
           voice.complaint->when->from <= first.complaint->when->from + kSameWave;
}

Voices earliest_of(const Voices& voices) {
    if (!std::ranges::all_of(voices, has_time)) return earliest_without_times(voices);
    return those_of(voices, [&](const Voice& voice) { return is_early(voice, voices.front()); });
}

Names hosts_at(const Voices& voices, Party Voice::*end) {
    Names names;
    for (const Voice& voice : voices) names.insert((voice.*end).host);
    names.erase("");
    return names;
}

Party party_called(const std::string& host, const Voices& voices) {
    std::optional<Party> party;
    Names ports;
    for (const Voice& voice : voices) {
        for (const Party* end : {&voice.from, &voice.about}) {
            if (end->host != host) continue;
            if (!party || !end->port.empty()) party = *end;
            if (!end->port.empty()) ports.insert(end->port);
        }
    }
    if (ports.size() > 1) party = {host, "", 0, party->is_named};
    return party.value_or(Party{host});
}

std::vector<Party> parties_called(const Names& hosts, const Voices& voices) {
    std::map<std::string, Voices> own;
    for (const Voice& voice : voices) {
        for (const Party* end : {&voice.from, &voice.about}) {
            if (hosts.contains(end->host)) own[end->host].push_back(voice);
        }
    }
    std::vector<Party> parties;
    parties.reserve(own.size());
    for (const auto& [host, its] : own) parties.push_back(party_called(host, its));
    return parties;
}

std::set<std::pair<std::string, std::string>> pairs_in(const Voices& voices) {
    std::set<std::pair<std::string, std::string>> pairs;
    for (const Voice& voice : voices) pairs.insert(std::minmax(voice.from.host, voice.about.host));
    return pairs;
}

std::optional<std::string> shared_end_of(const Voices& voices) {
    const auto pairs = pairs_in(voices);
    std::map<std::string, size_t> counts;
    for (const auto& [one, other] : pairs) {
        ++counts[one];
        if (other != one) ++counts[other];
    }
    counts.erase("");
    if (pairs.size() < 2 || counts.empty()) return std::nullopt;
    const auto top = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    return static_cast<double>(top->second) >= kMostOfPairs * static_cast<double>(pairs.size())
               ? std::optional(top->first)
               : std::nullopt;
}

}  // namespace rdmastat::logs
