#include "fabric/checks/causes.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/host_list.h"
#include "base/text.h"
#include "fabric/checks/reboots.h"
#include "fabric/compare/matching.h"
#include "fabric/names.h"
#include "health/digest.h"

namespace rdmastat::fabric {
namespace {

using SharedCause = std::shared_ptr<const Cause>;
using Key = FabricPort::Key;

std::vector<Key> keys_of(const Place& place) {
    std::vector<Key> keys;
    if (place.node) keys.push_back(place.node->key());
    if (place.peer) keys.push_back(place.peer->key());
    return keys;
}

// The parts of an earlier or planned topology that were not found, each with the ports that led to it.
class Absences {
public:
    Absences(const Topology& reference, const Topology& now)
        : reference_(reference), now_(now), matching_(reference, now) {
        for (uint32_t node = 0; node < reference.nodes.size(); ++node)
            is_left_.push_back(!matching_.found_for(node) && !matching_.is_ambiguous(node));
        for (uint32_t node = 0; node < now.nodes.size(); ++node) {
            hosts_that_are_on_.insert(host_of(now.nodes[node]));
            if (const std::optional<uint32_t> planned = matching_.planned_for(node))
                hosts_that_are_on_.insert(host_of(reference.nodes[*planned]));
        }
        hosts_that_are_on_.erase("");
    }

    // Returns that of the first switch which is gone.
    SharedCause claim(std::map<Key, SharedCause>& causes) {
        SharedCause first;
        for (const uint32_t node : reference_.switches()) {
            if (!is_left_[node]) continue;
            const Part part = take_part(node);
            const SharedCause cause =
                mark(part, text_of(part),
                     "Check its power and its cables. If it was taken out on purpose, save the fabric anew.",
                     causes);
            if (!first) first = cause;
        }
        Part hosts;
        for (uint32_t node = 0; node < is_left_.size(); ++node) {
            if (is_left_[node] && !hosts_that_are_on_.contains(host_of(reference_.nodes[node])))
                add_to(hosts, node);
        }
        if (hosts.adapters.size() > 1) {
            mark(hosts,
                 cat(plural(hosts.adapters.size(), "adapter"), " of ",
                     hosts_text(hosts_of(reference_, hosts.adapters)),
                     hosts.is_mute ? ", do not answer" : ", are gone"),
                 "See whether they are switched off or rebooting, and check their cables.", causes);
        }
        return first;
    }

    // What claim() has left are the adapters of hosts that are on. Each is a job of its own.
    void advise(Findings& findings) const {
        std::set<Key> adapters;
        for (uint32_t node = 0; node < is_left_.size(); ++node) {
            if (is_left_[node] && hosts_that_are_on_.contains(host_of(reference_.nodes[node])))
                adapters.insert(reference_.fabric_port({node, 0}).key());
        }
        const auto is_such = [&](const Key& key) { return adapters.contains({key.first, 0}); };
        for (Finding& finding : findings) {
            if (finding.reason == Reason::kLinkLost && std::ranges::any_of(keys_of(finding.place), is_such))
                finding.advice =
                    "The host is on, since another of its adapters answers. Check this cable, and then the "
                    "adapter.";
        }
    }

private:
    static std::string host_of(const Node& node) { return lower_case(node.host_name().value_or("")); }

    struct Part {
        std::vector<uint32_t> switches;
        std::vector<uint32_t> adapters;
        std::vector<End> entrances;  // Ports of nodes that were found.
        bool is_mute = false;        // One of those still has its link.
    };

    void add_to(Part& part, uint32_t node) {
        is_left_[node] = false;
        (reference_.nodes[node].is_switch() ? part.switches : part.adapters).push_back(node);
        for (const Port& port : reference_.nodes[node].ports) {
            const std::optional<End> there = port.peer ? matching_.found_for(*port.peer) : std::nullopt;
            if (!there) continue;
            part.entrances.push_back(*there);
            part.is_mute = part.is_mute || (now_.port(*there).is_linked() && !now_.port(*there).peer);
        }
    }

    Part take_part(uint32_t start) {
        Part part;
        add_to(part, start);
        for (size_t next = 0; next < part.switches.size(); ++next) {
            for (const Port& port : reference_.nodes[part.switches[next]].ports) {
                if (port.peer && is_left_[port.peer->node]) add_to(part, port.peer->node);
            }
        }
        return part;
    }

    std::string text_of(const Part& part) const {
        std::vector<std::string> names;
        for (const uint32_t node : part.switches) names.push_back(reference_.nodes[node].label());
        std::vector<uint32_t> hosts = part.adapters;
        std::erase_if(hosts, [&](uint32_t node) { return !reference_.nodes[node].is_host(); });
        const bool is_one = names.size() == 1;
        const std::string subject =
            cat(is_one ? names.front() : cat(names.size(), " switches, ", host_list_text(names), ','),
                part.is_mute ? (is_one ? " does not answer" : " do not answer")
                             : (is_one ? " is gone" : " are gone"));
        if (hosts.empty())
            return cat(subject, ": ", plural(part.entrances.size(), "link"),
                       part.entrances.size() == 1 ? " leads" : " lead", " nowhere");
        const std::vector<std::string> list = hosts_of(reference_, hosts);
        return cat(subject, ": ", hosts_text(list), list.size() == 1 ? ", is" : ", are",
                   part.is_mute ? " out of sight" : " cut off");
    }

    SharedCause mark(const Part& part, std::string text, std::string advice,
                     std::map<Key, SharedCause>& causes) const {
        auto cause = std::make_shared<Cause>(Cause{std::move(text), std::move(advice)});
        for (const uint32_t node : part.switches) cause->places.push_back(reference_.place_of({node, 0}));
        for (const std::vector<uint32_t>* nodes : {&part.switches, &part.adapters}) {
            for (const uint32_t node : *nodes) causes.emplace(reference_.fabric_port({node, 0}).key(), cause);
        }
        for (const End end : part.entrances) {
            if (!now_.port(end).peer) causes.emplace(now_.fabric_port(end).key(), cause);
        }
        return cause;
    }

    const Topology& reference_;
    const Topology& now_;
    Matching matching_;
    std::vector<bool> is_left_;
    std::set<std::string> hosts_that_are_on_;
};

// Until the subnet manager has routed around a gap, packets for LIDs beyond it go in and are lost.
bool follows_from_stale_routes(const Finding& finding) {
    return finding.reason == Reason::kTooFew || finding.reason == Reason::kSilentAtLid;
}

void blame_absences(const Evidence& evidence, Findings& findings) {
    std::map<Key, SharedCause> causes;
    SharedCause first;
    for (const Topology* reference : {evidence.before ? evidence.before->topology.get() : nullptr,
                                      evidence.expected ? &*evidence.expected : nullptr}) {
        if (reference == nullptr || reference == &evidence.topology()) continue;
        Absences absences(*reference, evidence.topology());
        const SharedCause cause = absences.claim(causes);
        absences.advise(findings);
        if (!first) first = cause;
    }
    for (Finding& finding : findings) {
        for (const Key& key : keys_of(finding.place)) {
            for (const Key& whole_or_part : {key, Key{key.first, 0}}) {
                if (const auto found = causes.find(whole_or_part); found != causes.end() && !finding.cause)
                    finding.cause = found->second;
            }
        }
        if (!finding.cause && follows_from_stale_routes(finding)) finding.cause = first;
    }
}

void blame_missing_manager(Findings& findings) {
    const auto root = std::ranges::find(findings, Reason::kNoMaster, &Finding::reason);
    if (root == findings.end()) return;
    const auto cause = std::make_shared<const Cause>(Cause{root->message, root->advice});
    for (Finding& finding : findings) {
        if (!finding.cause && (&finding == &*root || finding.check == CheckId::kLocalPort ||
                               finding.reason == Reason::kUnconfigured))
            finding.cause = cause;
    }
}

// Several findings on the two ends of one link.
void blame_links(const Evidence& evidence, Findings& findings) {
    std::map<Key, Key> other_ends;
    for (const Finding& finding : findings) {
        if (const std::vector<Key> keys = keys_of(finding.place); keys.size() == 2) {
            other_ends.emplace(keys[0], keys[1]);
            other_ends.emplace(keys[1], keys[0]);
        }
    }
    std::map<Key, std::vector<Finding*>> by_link;
    for (Finding& finding : findings) {
        if (finding.cause || !finding.place.node || !finding.place.node->port ||
            (finding.severity == Severity::kNote && !is_about_errors(finding)))
            continue;
        // There and back, since a plan and an earlier sweep may each have their own key for a node that is
        // gone.
        const auto other = other_ends.find(keys_of(finding.place).front());
        by_link[other == other_ends.end() ? keys_of(finding.place).front()
                                          : std::min(other->second, other_ends.at(other->second))]
            .push_back(&finding);
    }
    SharedCause first_lost;
    for (auto& [link, group] : by_link) {
        const bool is_lost = evidence.topology().gaps.empty() &&
                             std::ranges::count(group, Reason::kLinkLost, &Finding::reason) > 0;
        if (group.size() < 2 && !is_lost) continue;
        give_one_cause(group);
        if (is_lost && !first_lost) first_lost = group.front()->cause;
    }
    for (Finding& finding : findings) {
        if (!finding.cause && follows_from_stale_routes(finding)) finding.cause = first_lost;
    }
}

}  // namespace

void assign_causes(const Evidence& evidence, Findings& findings) {
    if (findings.empty()) return;
    blame_absences(evidence, findings);
    blame_missing_manager(findings);
    blame_reboots(evidence, findings);
    blame_links(evidence, findings);
}

}  // namespace rdmastat::fabric
