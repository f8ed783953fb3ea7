#include <algorithm>

#include "base/text.h"
#include "health/host/host_judges.h"

namespace rdmastat {
namespace {

using Links = std::vector<const PortSample*>;

// One fault is one finding, so a port whose slowness has a cause or a finding gets no other.
bool is_explained(const PortSample& port, const Findings& findings) {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
        return finding.place.is_at(port.link) &&
               (finding.check == CheckId::kExpectRate || finding.check == CheckId::kRateFell ||
                finding.check == CheckId::kSlaveDown);
    });
}

void judge_rate(const PortSample& port, double wanted, Severity severity, CheckId check,
                std::string_view whose, Findings& findings) {
    const double rate = port.info.rate_gbps.value_or(wanted);
    if (rate >= wanted) return;
    findings.push_back(
        {severity, check, Place::of(port.link),
         cat("it runs at ", compact(rate), " Gb/s, below the ", compact(wanted), " Gb/s ", whose),
         "Reseat the cable, and check that it and the switch port allow the full width and speed.",
         std::nullopt, rate, wanted});
}

// Those that are meant to be among the good ones. A group of other ports, as for storage, is not.
Links likely_culprits(const Links& good, const Links& others) {
    const auto among = [](const Links& ports, auto is_wanted) {
        Links found;
        std::ranges::copy_if(ports, std::back_inserter(found), is_wanted);
        return found;
    };
    const auto like = [&](const PortSample* port, const Links& ports, bool at_same_position) {
        return among(ports, [&](const PortSample* other) {
            return other == port || are_alike(*port, *other, at_same_position);
        });
    };
    Links culprits =
        among(others, [&](const PortSample* port) { return !like(port, good, is_down(port)).empty(); });
    if (!culprits.empty()) return culprits;
    if (!good.empty()) {
        return among(others, [&](const PortSample* port) {
            return port->info.link_layer == good.front()->info.link_layer &&
                   like(port, others, false).size() == 1;
        });
    }
    for (const PortSample* port : others) {
        if (Links group = like(port, others, false); group.size() > culprits.size())
            culprits = std::move(group);
    }
    return culprits.size() > 1 ? culprits : others;
}

std::string shortfall_of(const PortSample* port) {
    const PortFacts& info = port->info;
    if (!info.is_active()) return cat(port->link.name(), " is ", info.state.value_or("unreadable"));
    return cat(port->link.name(),
               info.rate_gbps ? cat(" runs at ", compact(*info.rate_gbps)) : " has no rate");
}

void judge_expectations(const Links& links, const HealthRules& rules, Findings& findings) {
    Links good;
    Links others;
    for (const PortSample* port : links) {
        const bool is_good =
            port->info.is_active() && port->info.rate_gbps.value_or(0) >= rules.rate_gbps.value_or(0);
        (is_good ? good : others).push_back(port);
    }
    const auto is_active = [](const PortSample* port) { return port->info.is_active(); };
    const auto lacks_rate = [&](const PortSample* port) { return is_active(port) && !port->info.rate_gbps; };
    // A rate alone is asked of every active link, and is not met if none is up to run at it.
    const uint64_t least =
        rules.active_ports.value_or(rules.rate_gbps && std::ranges::none_of(links, is_active) ? 1 : 0);
    if (rules.active_ports && good.size() >= least) return;

    const Links culprits = rules.active_ports ? likely_culprits(good, others) : others;
    if (good.size() + static_cast<size_t>(std::ranges::count_if(others, lacks_rate)) < least) {
        std::vector<std::string> shortfalls;
        std::ranges::transform(culprits, std::back_inserter(shortfalls), shortfall_of);
        constexpr size_t kMostNamed = 8;
        findings.push_back(
            {Severity::kCritical,
             CheckId::kExpectPorts,
             {},
             cat(plural(good.size(), "active port"),
                 rules.rate_gbps ? cat(" at ", compact(*rules.rate_gbps), " Gb/s") : "", ", and ", least,
                 " expected", shortfalls.empty() ? "" : ": " + some_of(shortfalls, kMostNamed)),
             "'rdmastat status' shows every link. If one is missing there, read the kernel log.",
             std::nullopt,
             uint64_t{good.size()},
             least});
        if (good.size() + culprits.size() >= least) {
            Cause cause{findings.back().message, findings.back().advice};
            for (const PortSample* port : culprits) cause.places.push_back(Place::of(port->link));
            findings.back().cause = std::make_shared<const Cause>(std::move(cause));
        }
    }
    if (!rules.rate_gbps) return;
    for (const PortSample* port : others) {
        if (lacks_rate(port)) {
            findings.push_back(finding_at(*port, Severity::kUnknown, CheckId::kUnreadable,
                                          "its rate cannot be read", kCheckAgain));
        } else if (is_active(port) && std::ranges::count(culprits, port) > 0) {
            judge_rate(*port, *rules.rate_gbps, Severity::kCritical, CheckId::kExpectRate, "expected",
                       findings);
        }
    }
}

void judge_against_siblings(const PortSample& port, const Links& links, Findings& findings) {
    // A PCI id alone covers cards whose ports are set up for different speeds.
    const bool at_same_position = !port.info.model && !port.info.board_id;
    const PortSample* fastest = &port;
    for (const PortSample* other : links) {
        if (other->info.is_active() && other->info.rate_gbps > fastest->info.rate_gbps &&
            are_alike(port, *other, at_same_position))
            fastest = other;
    }
    judge_rate(port, fastest->info.rate_gbps.value_or(0), Severity::kWarning, CheckId::kSlowPort,
               cat("of ", fastest->link.name(), ", which is the same model"), findings);
}

}  // namespace

void judge_rates(const HostEvidence& evidence, const HealthRules& rules, Findings& findings) {
    const Links links = evidence.links();
    judge_expectations(links, rules, findings);
    for (const auto& [before, port] : evidence.ports) {
        if (port == nullptr || !port->link.port_class.is_link() || !port->info.is_active()) continue;
        if (before != nullptr && before->info.is_active() && !is_explained(*port, findings))
            judge_rate(*port, before->info.rate_gbps.value_or(0), Severity::kWarning, CheckId::kRateFell,
                       "that it had at the start", findings);
        if (!is_explained(*port, findings)) judge_against_siblings(*port, links, findings);
    }
}

}  // namespace rdmastat
