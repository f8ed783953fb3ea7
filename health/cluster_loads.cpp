#include "health/cluster_loads.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace rdmastat {
namespace {

// A port of one of several hosts that should be alike.
struct Member {
    const HostStory* host;
    PortStory* port;

    // Against the busiest of its siblings, since half of those may be slow too. Absent on an idle host.
    std::optional<double> part() const {
        const Rail& rail = port->in_job;
        double most = 0;
        for (const PortStory& other : host->ports)
            most = std::max(most, other.in_job.kind == rail.kind ? other.in_job.gbps.value_or(0) : 0);
        return rail.gbps && rail.is_busy_at(most) ? std::optional(*rail.gbps / most) : std::nullopt;
    }

    void tell_slow(double share, Severity severity, Period when) const {
        if (port->has_event({CheckId::kLinkDown, CheckId::kReload})) return;
        Event event{slow_rail_at(port->place, share, severity)};
        if (when.to - when.from < 0.9 * (host->covered->to - host->covered->from))
            event = {std::move(event.finding), "from", when.from, when.to};
        port->events.insert(port->events.begin(), std::move(event));
    }
};

using Members = std::vector<Member>;

// A rail that fails in mid-job on most hosts is one fault, such as a leaf's, and gets one row.
bool fold_common_spells(const Members& members, Events& common) {
    std::vector<double> shares;
    std::vector<double> starts;
    std::vector<double> ends;
    for (const auto& [host, port] : members) {
        if (!port->spell || !port->spell->is_a_change) continue;
        shares.push_back(port->spell->share);
        starts.push_back(port->spell->when.from);
        ends.push_back(port->spell->when.to);
    }
    if (shares.size() < kFewestHosts || 2 * shares.size() <= members.size()) return false;
    common.push_back({slow_rail_at(members.front().port->place, median_of(shares), Severity::kWarning),
                      "from", median_of(starts), median_of(ends)});
    append(common.back().finding.message, ", on ", shares.size(), " hosts,");
    for (const auto& [host, port] : members) port->spell.reset();
    return true;
}

// The same port on hosts that run the same job. One that carries less on most of them has another use, or a
// cause that is on none. And only those can tell an unused rail from a dead one.
void judge_like_shares(const Members& members, Events& common) {
    constexpr double kFarLessThanTheBusiest = 0.7;
    std::vector<double> shares;
    std::vector<double> parts;
    std::vector<double> loads;
    size_t odd = 0;
    for (const Member& member : members) {
        const Rail& rail = member.port->in_job;
        if (rail.share) shares.push_back(*rail.share);
        odd += rail.is_odd ? 1U : 0U;
        if (const std::optional<double> part = member.part()) {
            parts.push_back(*part);
            loads.push_back(*rail.gbps);
        }
    }
    const bool is_common = shares.size() >= kFewestHosts && 2 * odd > shares.size();
    const double usual = is_common ? median_of(shares) : 1;
    if (is_common) {
        common.push_back({slow_rail_at(members.front().port->place, usual, Severity::kNote)});
        append(common.back().finding.message, ", on ", odd, " hosts");
    }
    const bool is_used_elsewhere = parts.size() >= kFewestHosts && are_even(parts, 1, 0.66);
    const double usual_load = is_used_elsewhere ? median_of(loads) : 0;
    for (const Member& member : members) {
        PortStory& port = *member.port;
        const Rail& rail = port.in_job;
        // A spell tells when, and a change within a job is none of its design.
        if (port.spell && port.spell->is_a_change) continue;
        const bool is_odd_here = rail.is_odd && usual >= kIdleShare && rail.share < kFarLess * usual;
        // Its sibling may be the odd one, as when one host writes the checkpoints.
        const bool is_odd_there = port.is_active && member.part().value_or(1) < kFarLessThanTheBusiest &&
                                  rail.gbps < kFarLess * usual_load;
        if (port.spell && port.spell->job == port.job && (is_odd_here || is_odd_there || is_common))
            port.job_ran = std::exchange(port.spell, std::nullopt)->when;
        if (!is_odd_here && !is_odd_there) continue;
        const double share = is_odd_here ? *rail.share : *member.part();
        const bool is_sure =
            share >= kIdleShare || (port.job.empty() ? is_odd_here || rail.siblings < 2 : is_used_elsewhere);
        member.tell_slow(share, is_sure ? Severity::kWarning : Severity::kNote, port.job_ran);
        port.spell.reset();
    }
}

// The spells of the same port. A job that has loaded it less from its start on several hosts means it so.
void judge_like_spells(const Members& members) {
    std::map<std::string, size_t> by_design;
    for (const auto& [host, port] : members) {
        if (port->spell && !port->spell->is_a_change) ++by_design[port->spell->job];
    }
    for (const Member& member : members) {
        const std::optional<SlowSpell>& spell = member.port->spell;
        if (spell && (spell->is_a_change || by_design[spell->job] < kFewestHosts))
            member.tell_slow(spell->share, Severity::kWarning, spell->when);
    }
}

// The port that stands for the host: of those in its longest job, the busiest.
const PortStory* busiest_of(const HostStory& host) {
    const auto rank = [](const PortStory& port) {
        return std::tuple(!port.in_job.kind.empty(), !port.job.empty(), port.in_job.gbps);
    };
    const auto busiest = std::ranges::max_element(host.ports, {}, rank);
    return busiest != host.ports.end() && !busiest->in_job.kind.empty() ? &*busiest : nullptr;
}

// Only hosts that run the same job should carry the same. Without jobs that is a guess.
void judge_whole_hosts(const std::vector<std::pair<HostStory*, double>>& members, bool has_job) {
    std::vector<double> loads;
    loads.reserve(members.size());
    for (const auto& member : members) loads.push_back(member.second);
    const double usual = median_of(loads);
    if (loads.size() <= kFewestHosts || !Rail{}.is_busy_at(usual) ||
        !are_even(loads, usual, has_job ? 0.75 : 0.85))
        return;
    for (const auto& [host, load] : members) {
        if (load >= kFarLess * usual) continue;
        host->events.push_back({{has_job ? Severity::kWarning : Severity::kNote,
                                 CheckId::kSlowHost,
                                 {},
                                 cat("its rails carry ", fixed(100 * load / usual, 0), "% of what those of ",
                                     has_job ? "the job's other hosts" : "other busy hosts", " do"),
                                 "Look at what all its rails share: processors, memory, GPUs and the switch.",
                                 std::nullopt,
                                 load / usual,
                                 kFarLess}});
    }
}

}  // namespace

void judge_loads(ClusterStory& cluster) {
    std::map<std::string, Members> by_position;
    std::map<std::pair<std::string, std::string>, Members> by_job;
    std::map<std::pair<bool, std::string>, std::vector<std::pair<HostStory*, double>>> like_hosts;
    for (HostStory& host : cluster.hosts) {
        for (PortStory& port : host.ports) {
            if (port.rail.kind.empty()) continue;
            const std::string position = position_of(host, port);
            by_position[position].push_back({&host, &port});
            by_job[{position, port.job}].push_back({&host, &port});
        }
        const bool is_explained = std::ranges::any_of(host.events, [](const Event& event) {
            return event.finding.check == CheckId::kReboot || event.finding.check == CheckId::kSilent;
        });
        // An idle host without a job is no news.
        const PortStory* port = busiest_of(host);
        if (port != nullptr && !is_explained &&
            (!port->job.empty() || port->in_job.is_busy_at(*port->in_job.gbps)))
            like_hosts[{!port->job.empty(), port->in_job.kind}].emplace_back(&host, *port->in_job.gbps);
    }
    for (const auto& [key, members] : by_job) {
        if (!fold_common_spells(members, cluster.events)) judge_like_shares(members, cluster.events);
    }
    for (const auto& [position, members] : by_position) judge_like_spells(members);
    for (const auto& [key, members] : like_hosts) judge_whole_hosts(members, key.first);
}

}  // namespace rdmastat
