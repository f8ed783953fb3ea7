#include "health/logs/failures.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/text.h"
#include "health/history/limits.h"
#include "health/logs/completion_status.h"

namespace rdmastat::logs {
namespace {

using Scope = CompletionStatus::Scope;

constexpr std::string_view kLookAtPeer =
    "See whether its process or the host died first. If not, read its kernel log and check its link.";
constexpr std::string_view kLookAtLink =
    "Reseat its cable, look at its switch port, and read its kernel log.";

bool is_event(const Voice& voice) { return voice.complaint->kind <= Kind::kAdapterFailed; }

class Judge {
public:
    Judge(const JobLog& log, Voices all) : log_(log) { failure_.all = std::move(all); }

    Failure judge() && {
        const Voices& all = failure_.all;
        const Voices errors =
            those_of(all, [](const Voice& voice) { return scope_of(voice) != Scope::kFlush; });
        const Voices events = those_of(errors, is_event);
        if (errors.empty()) {
            set_earliest(all);
            failure_.severity = Severity::kUnknown;
            failure_.message =
                cat("the requests of ", hosts_text(hosts_at(all, &Voice::from)),
                    " were flushed (status 5), which follows from an error that is not in the log");
            failure_.advice = "Add the logs of the job's other hosts.";
        } else if (!events.empty() && is_early(events.front(), errors.front())) {
            blame_events(events, errors.size() > events.size() || all.size() > errors.size());
        } else {
            blame_errors(those_of(errors, std::not_fn(is_event)));
        }
        return std::move(failure_);
    }

private:
    void set_earliest(Voices voices) {
        failure_.earliest = std::move(voices);
        for (const Voice& voice : failure_.earliest) {
            const std::optional<Period>& when = voice.complaint->when;
            if (when)
                failure_.when =
                    failure_.when.value_or(Period{when->from, when->from}).with({when->from, when->from});
        }
    }

    void name(const Names& hosts, bool is_decided) {
        failure_.suspects = parties_called(hosts, failure_.earliest);
        failure_.is_decided = is_decided;
    }

    std::string subject() const {
        const std::vector<Party>& suspects = failure_.suspects;
        Names hosts;
        Names ports;
        for (const Party& party : suspects) hosts.insert(party.host), ports.insert(party.port);
        if (suspects.size() == 1) return suspects.front().text();
        return cat(ports.size() == 1 && !ports.begin()->empty() ? *ports.begin() + " on " : "",
                   hosts_text(hosts));
    }

    // A port or an adapter that says so itself leaves no doubt.
    void blame_events(const Voices& events, bool has_victims) {
        set_earliest(those_of(events, [&](const Voice& voice) { return is_early(voice, events.front()); }));
        name(hosts_at(failure_.earliest, &Voice::from), true);
        const bool is_of_adapter = std::ranges::any_of(failure_.earliest, [](const Voice& voice) {
            return voice.complaint->kind == Kind::kAdapterFailed;
        });
        failure_.severity = has_victims || is_of_adapter ? Severity::kCritical : Severity::kWarning;
        failure_.message = cat(subject(), is_of_adapter ? " reports that its adapter has failed"
                                                        : " reports that its port went down");
        failure_.advice = is_of_adapter                  ? "Read its kernel log for PCIe and firmware errors."
                          : failure_.suspects.size() > 1 ? "Look at the switch that these ports share."
                                                         : kLookAtLink;
    }

    void blame_errors(const Voices& errors) {
        // An end that fails by itself makes its peers' requests fail too.
        const Voices own = those_of(errors, [&](const Voice& voice) {
            const bool is_behind = !has_time(voice) && scope_of(errors.front()) == Scope::kSilence &&
                                   voice.complaint->file == errors.front().complaint->file;
            return scope_of(voice) <= Scope::kLocal && is_early(voice, errors.front()) && !is_behind;
        });
        if (!own.empty()) return blame_own_errors(own);
        const Voices alike =
            those_of(errors, [&](const Voice& voice) { return scope_of(voice) == scope_of(errors.front()); });
        const Voices with_peer =
            those_of(alike, [](const Voice& voice) { return !voice.about.host.empty(); });
        if (with_peer.empty()) {
            set_earliest(alike);
            failure_.message = cat(hosts_text(hosts_at(alike, &Voice::from)), " got ", alike.front().text());
            failure_.doubt = "these lines name no peer, and the hosts that complain may be only victims";
            failure_.advice = "Add the hosts' recordings, or see which of the job's hosts does not complain.";
            return;
        }
        set_earliest(earliest_of(with_peer));
        blame_peers(failure_.earliest);
        const Complaint& first = *failure_.earliest.front().complaint;
        if (scope_of(errors.front()) == Scope::kRefusal) {
            failure_.is_of_network = false;
            failure_.severity = Severity::kWarning;
            failure_.advice = completion_status(first.status).advice;
        } else if (first.kind == Kind::kNoRoute) {
            failure_.advice =
                "Check the addresses, routes and ARP of these RoCE ports, and NCCL_IB_GID_INDEX.";
        } else if (first.here.gid && first.here.gid->is_link_local()) {
            failure_.advice += " The job uses link-local GIDs, which cross no router: check its GID index.";
        }
    }

    void blame_own_errors(const Voices& own) {
        set_earliest(those_of(own, [&](const Voice& voice) {
            return voice.complaint->status == own.front().complaint->status;
        }));
        name(hosts_at(failure_.earliest, &Voice::from), true);
        const Complaint& first = *own.front().complaint;
        failure_.is_of_network = false;
        failure_.message = cat(subject(), " failed by itself: ", own.front().text());
        failure_.advice =
            first.kind == Kind::kBadSetup
                ? "Check its port's state and GIDs with 'rdmastat check', and NCCL_IB_GID_INDEX."
                : completion_status(first.status).advice;
    }

    std::string_view predicate() const {
        const Voice& first = failure_.earliest.front();
        return first.complaint->kind == Kind::kNoRoute ? " could not be reached"
               : scope_of(first) == Scope::kRefusal    ? " refused requests"
                                                       : " did not answer";
    }

    void blame_peers(const Voices& first) {
        const Names speakers = hosts_at(first, &Voice::from);
        const Names blamed = hosts_at(first, &Voice::about);
        const std::optional<std::string> shared = shared_end_of(first);
        if (shared && !is_mere_link_in_chain(*shared)) {
            if (blame_shared_end(*shared)) return;
        } else if (pairs_in(first).size() == 1) {
            return blame_pair(blamed.size() > 1);
        } else if (blame_unnamed_address(speakers)) {
            return;
        }
        name(blamed, false);
        failure_.message = cat("the earliest errors point to no one end: ", hosts_text(blamed), predicate(),
                               speakers.empty() ? "" : "; the errors are of " + hosts_text(speakers));
        const bool are_named = std::ranges::all_of(failure_.suspects, &Party::is_named);
        failure_.doubt = log_.hosts.size() == 1
                             ? "only one host has written to this log, and it may be the cause itself"
                         : !are_named ? "some of these may be one host, or a host that complains"
                         : !std::ranges::all_of(first, has_time)
                             ? "the lines have no times, so later errors blur the first"
                             : "";
        failure_.advice = are_named
                              ? "Look at what they share, with 'rdmastat fabric check'."
                              : "Add the hosts' recordings or a file of the fabric, which give these names.";
    }

    // Z blames A and A blames B. Without times, A may only have ended because B had died.
    bool is_mere_link_in_chain(const std::string& host) const {
        const Voices& first = failure_.earliest;
        const Names its = hosts_at(
            those_of(first, [&](const Voice& voice) { return voice.from.host == host; }), &Voice::about);
        return !std::ranges::all_of(first, has_time) && its.size() == 1 &&
               !hosts_at(failure_.all, &Voice::from).contains(*its.begin());
    }

    bool blame_shared_end(const std::string& host) {
        const Voices its =
            those_of(failure_.earliest, [&](const Voice& voice) { return voice.from.host == host; });
        const Voices about =
            those_of(failure_.earliest, [&](const Voice& voice) { return voice.about.host == host; });
        // In one host's log every error is its own. And several LIDs may be one peer.
        const bool may_have_one_peer =
            party_called(host, its).port.empty() &&
            std::ranges::any_of(its, [](const Voice& voice) { return !voice.about.is_whole; });
        if (about.empty() && (log_.hosts.size() < 2 || may_have_one_peer)) return false;
        name({host}, true);
        const size_t peers = hosts_at(its, &Voice::about).size();
        if (its.empty() || scope_of(its.front()) == Scope::kRefusal) {
            failure_.message =
                cat(subject(), its.empty() ? predicate() : " is at one end of all refused requests",
                    its.empty() ? ": the earliest errors are about it" : "");
            failure_.advice = kLookAtPeer;
        } else {
            // It runs, and so it is its link.
            failure_.severity = about.empty() ? Severity::kWarning : Severity::kCritical;
            failure_.message = cat(subject(), " was cut off: it got no answer from ", plural(peers, "peer"),
                                   about.empty() ? ", which no other host misses" : ", and gave none");
            failure_.advice = kLookAtLink;
        }
        const Party& culprit = failure_.suspects.front();
        Names rails;
        for (const Voice& voice : about) rails.insert(voice.from.port);
        if (!culprit.is_named) {
            failure_.doubt =
                "nothing that was read tells whose that is; its recording or a file of the fabric may";
        } else if (culprit.port.empty() && rails.size() == 1 && !rails.begin()->empty()) {
            failure_.doubt =
                cat("the log does not name its port; those that complain all used ", *rails.begin());
        }
        return true;
    }

    void blame_pair(bool is_mutual) {
        const Voice& first = failure_.earliest.front();
        name(is_mutual ? Names{first.from.host, first.about.host} : Names{first.about.host}, !is_mutual);
        failure_.advice = is_mutual ? "Check both links, and the way between them." : kLookAtPeer;
        failure_.message = is_mutual
                               ? cat(failure_.suspects.front().text(), " and ",
                                     failure_.suspects.back().text(), predicate(), ", each for the other")
                               : cat(subject(), predicate());
        failure_.doubt = is_mutual ? "the log cannot tell which of the two it was"
                                   : "only one host says so at first, whose own link may be the cause";
    }

    // One host blames others, and all others blame one address of which nothing tells whose it is.
    bool blame_unnamed_address(const Names& speakers) {
        const Voices& first = failure_.earliest;
        std::map<std::string, Names> blamers;
        for (const Voice& voice : first) blamers[voice.about.host].insert(voice.from.host);
        const auto top =
            std::ranges::max_element(blamers, {}, [](const auto& entry) { return entry.second.size(); });
        const Voices others =
            those_of(first, [&](const Voice& voice) { return voice.about.host != top->first; });
        const Names rest = hosts_at(others, &Voice::from);
        const bool stands_out = top->second.size() > 1 || hosts_at(others, &Voice::about).size() > 1;
        if (speakers.size() < 3 || !stands_out || rest.size() != 1 || top->second.contains(*rest.begin()) ||
            party_called(top->first, first).is_named)
            return false;
        name({top->first}, true);
        failure_.message =
            cat(subject(), predicate(), ": the earliest errors of all but one host are about it");
        failure_.doubt = cat("it is probably ", party_called(*rest.begin(), others).text(),
                             ", which alone misses other peers");
        failure_.advice = kLookAtPeer;
        return true;
    }

    const JobLog& log_;
    Failure failure_;
};

// NCCL also tells of ports that the job does not use, so one that goes down beside the errors may be chance.
void add_failures(const JobLog& log, Voices voices, std::vector<Failure>& failures) {
    const Voices events = those_of(voices, is_event);
    if (!events.empty() && events.size() < voices.size()) {
        Failure rest = Judge(log, those_of(voices, std::not_fn(is_event))).judge();
        const Names hosts = hosts_at(events, &Voice::from);
        if (rest.is_decided && rest.suspects.size() == 1 && rest.suspects.front().is_named &&
            !hosts.empty() && !hosts.contains(rest.suspects.front().host) &&
            hosts_at(rest.earliest, &Voice::from).size() > 1 &&
            !std::ranges::includes(hosts, hosts_at(rest.earliest, &Voice::from))) {
            failures.push_back(std::move(rest));
            voices = events;
        }
    }
    failures.push_back(Judge(log, std::move(voices)).judge());
}

}  // namespace

std::vector<Failure> failures_in(const JobLog& log, const Directory& directory) {
    const Voices voices = voices_in(log, directory);
    const bool have_times = std::ranges::all_of(voices, has_time);

    // A job that is started again may fail again, for another reason.
    std::vector<Failure> failures;
    for (auto first = voices.begin(); first != voices.end();) {
        auto past = have_times ? first : voices.end();
        for (double last = 0; past != voices.end(); ++past) {
            if (past != first && past->complaint->when->from > last + history::kReaction) break;
            last = std::max(last, past->complaint->when->to);
        }
        add_failures(log, {std::exchange(first, past), past}, failures);
    }
    return failures;
}

}  // namespace rdmastat::logs
