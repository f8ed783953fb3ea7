// Links beside the rails, as for management, whose faults cost a job nothing.
#include <algorithm>
#include <array>

#include "counters/totals.h"
#include "health/host/host_judges.h"

namespace rdmastat {
namespace {

// Neighbours and managers send a link some bytes whatever it is for. A job sends more in a second.
constexpr double kHousekeepingBytes = 1e8;
constexpr double kHousekeepingBytesPerSecond = 1e4;

// What cannot be counted may have been used.
bool was_ever_used(const PortPair& pair) {
    return std::ranges::any_of(std::array{&pair.earliest(), &pair.latest()}, [](const PortSample* port) {
        const std::optional<uint64_t> sent = total_of(port->readings, Role::kTxBytes);
        const std::optional<uint64_t> received = total_of(port->readings, Role::kRxBytes);
        return !sent || !received || static_cast<double>(std::max(*sent, *received)) > kHousekeepingBytes;
    });
}

bool was_used_meanwhile(const PortPair& pair) {
    const std::optional<PortChange> change = change_of(pair, 0);
    return !change || std::ranges::any_of(std::array{Role::kTxBytes, Role::kRxBytes}, [&](Role role) {
        const std::optional<Amount> bytes = total_of(change->difference, role);
        return !bytes || !bytes->is_exact() ||
               static_cast<double>(bytes->delta) >
                   kHousekeepingBytes + kHousekeepingBytesPerSecond * change->difference.seconds;
    });
}

// 0 if it was up in neither sample.
double line_gbps_of(const PortPair& pair) {
    const auto of = [](const PortFacts& info) { return info.is_active() ? info.rate_gbps.value_or(0) : 0; };
    return std::max(of(pair.earliest().info), of(pair.latest().info));
}

// The links that are like one, at the same position on their cards.
struct LikeLinks {
    LikeLinks(const PortPair& pair, const std::vector<PortPair>& ports) {
        for (const PortPair& other : ports) {
            if (!are_alike(pair.earliest(), other.earliest(), true)) continue;
            members.push_back(&other);
            gbps_each = std::max(gbps_each, line_gbps_of(other));
        }
    }

    bool any(bool (*holds)(const PortPair&)) const {
        return std::ranges::any_of(members, [&](const PortPair* pair) { return holds(*pair); });
    }

    double gbps() const { return gbps_each * static_cast<double>(members.size()); }

    // Links that are all down may be as fast as any.
    bool outweigh(const LikeLinks& others) const {
        const double own = gbps();
        const double theirs = (others.gbps_each > 0 ? others.gbps_each : gbps_each) *
                              static_cast<double>(others.members.size());
        return own > theirs || (own > 0 && own == theirs && any(was_ever_used));
    }

    std::vector<const PortPair*> members;
    double gbps_each = 0;
};

// The rails are the kind of link with the most bandwidth. The next job needs them even if the last did not.
bool is_unused_side_link(const PortPair& pair, const std::vector<PortPair>& ports) {
    const LikeLinks own(pair, ports);
    // A link that is up again has cost nothing unless it was in use. One that is down will be missed.
    const bool is_up = pair.after != nullptr && pair.after->info.is_active();
    if (own.members.empty() || (own.any(was_ever_used) && (!is_up || own.any(was_used_meanwhile))))
        return false;
    return std::ranges::any_of(ports, [&](const PortPair& other) {
        return other.latest().link.port_class.is_link() &&
               !are_alike(pair.earliest(), other.earliest(), false) && LikeLinks(other, ports).outweigh(own);
    });
}

bool is_critical_by_default(const Finding& finding) {
    return finding.severity == Severity::kCritical && !finding.has_severity_of_limit &&
           finding.check != CheckId::kThreshold && finding.check != CheckId::kExpectRate;
}

}  // namespace

bool is_rail(const PortPair& pair, const std::vector<PortPair>& ports) {
    // Links that tell nothing of their cards are one kind.
    const auto weight = [&](const PortPair& one) {
        if (!card_kind_of(one.earliest()).empty()) return LikeLinks(one, ports).gbps();
        double gbps = 0;
        for (const PortPair& other : ports)
            gbps += card_kind_of(other.earliest()).empty() ? line_gbps_of(other) : 0;
        return gbps;
    };
    return std::ranges::none_of(
        ports, [&, own = weight(pair)](const PortPair& other) { return weight(other) > own; });
}

void excuse_side_links(const HostEvidence& evidence, const LinkSelection& selection, Findings& findings) {
    for (const PortPair& pair : evidence.ports) {
        const Link& link = pair.latest().link;
        const auto is_here = [&](const Finding& finding) {
            return is_critical_by_default(finding) && finding.place.is_at(link);
        };
        const auto names_it = [&](const LinkPattern& pattern) {
            return !pattern.is_glob() && pattern.matches(link);
        };
        if (std::ranges::none_of(findings, is_here) || !link.port_class.is_link() ||
            std::ranges::any_of(selection.wanted, names_it) || !is_unused_side_link(pair, evidence.ports))
            continue;
        for (Finding& finding : findings) {
            if (!is_here(finding)) continue;
            finding.severity = Severity::kWarning;
            finding.message += "; it is no rail, and was not in use";
        }
    }
}

}  // namespace rdmastat
