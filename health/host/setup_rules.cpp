// How each link is set up: against its like, the first sample and `expect`.
#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "base/text.h"
#include "counters/totals.h"
#include "health/host/congestion.h"
#include "health/host/host_judges.h"
#include "health/host/settings.h"
#include "health/host/siblings.h"

namespace rdmastat {
namespace {

using SetUpLinks = std::vector<const PortSample*>;

bool has_finding_at(const PortSample& port, CheckId check, const Findings& findings) {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
        return finding.check == check && finding.place.is_at(port.link);
    });
}

// What a link has, if it tells, and what it should have.
struct Shortfall {
    std::optional<std::string> own;
    std::string expected;
};

std::optional<Shortfall> shortfall_in(const PortFacts& info, const SetupExpectation& wanted,
                                      CheckId setting) {
    const PortSetup setup = info.setup ? *info.setup : PortSetup{};
    const auto unless = [](bool is_met, Shortfall shortfall) {
        return is_met ? std::nullopt : std::optional(std::move(shortfall));
    };
    if (setting == CheckId::kFirmware) {
        const auto fits = [&](const std::string& glob) {
            return info.firmware && matches_glob(glob, *info.firmware);
        };
        return unless(std::ranges::any_of(wanted.firmware, fits),
                      {info.firmware ? std::optional("firmware " + *info.firmware) : std::nullopt,
                       "firmware " + join(wanted.firmware, " or ")});
    }
    if (setting == CheckId::kGidIndex) {
        const std::optional<std::string> own = setting_of(setup, setting);
        return unless(setup.routable_gid_at(*wanted.gid_index) != nullptr,
                      {own ? own : setting_of(setup, CheckId::kNoAddress),
                       cat("an address of RoCE v2 at GID index ", *wanted.gid_index)});
    }
    if (setting == CheckId::kPfc) {
        const bool is_met =
            setup.pfc && (wanted.pfc->none() ? setup.pfc->none() : (*wanted.pfc & ~*setup.pfc).none());
        return unless(is_met, {setting_of(setup, setting), *setting_of({.pfc = wanted.pfc}, setting)});
    }
    if (is_roce_mtu(*wanted.mtu))
        return unless(setup.mtu >= wanted.mtu, {setting_of(setup, setting), cat("RoCE MTU ", *wanted.mtu)});
    return unless(setup.netdev_mtu >= wanted.mtu,
                  {setup.netdev_mtu ? std::optional(cat("interface MTU ", *setup.netdev_mtu)) : std::nullopt,
                   cat("interface MTU ", *wanted.mtu)});
}

// Firmware is asked of the rails, and the settings of RoCE of those that would be if the host had only
// Ethernet.
SetUpLinks held_to(CheckId setting, const HostEvidence& evidence, const LinkSelection& selection) {
    std::vector<PortPair> candidates;
    std::ranges::copy_if(evidence.ports, std::back_inserter(candidates), [&](const PortPair& pair) {
        return pair.latest().link.port_class.is_link() &&
               (setting == CheckId::kFirmware || pair.latest().info.link_layer == "Ethernet");
    });
    SetUpLinks links;
    for (const PortPair& pair : candidates) {
        if (pair.after != nullptr && pair.after->info.is_active() &&
            (selection.names(pair.after->link) || is_rail(pair, candidates)))
            links.push_back(pair.after);
    }
    return links;
}

void judge_expected(CheckId setting, const SetUpLinks& links, const SetupExpectation& wanted,
                    Findings& findings) {
    if (links.empty())
        findings.push_back({Severity::kUnknown,
                            CheckId::kAbsent,
                            {},
                            cat("no ", setting == CheckId::kFirmware ? "" : "RoCE ",
                                "link is active, so 'expect ", name_of(setting), "' cannot be judged")});
    for (const PortSample* port : links) {
        const std::optional<Shortfall> shortfall = shortfall_in(port->info, wanted, setting);
        // What `expect` accepts is not odd, whatever the other links have.
        std::erase_if(findings, [&](const Finding& finding) {
            return finding.check == setting && finding.place.is_at(port->link);
        });
        if (!shortfall) continue;
        if (!shortfall->own) {
            findings.push_back(
                finding_at(*port, Severity::kUnknown, CheckId::kUnreadable,
                           cat("it does not tell whether it has ", shortfall->expected),
                           cat("If its driver never does, leave out 'expect ", name_of(setting), "'.")));
            continue;
        }
        const bool lacks_address =
            setting == CheckId::kGidIndex && port->info.setup->routable_gid() == nullptr;
        findings.push_back(
            finding_at(*port, Severity::kCritical, setting,
                       cat("it has ", *shortfall->own, ", and ", shortfall->expected, " is expected"),
                       setting == CheckId::kFirmware
                           ? "Install that version. A new one runs only after a reset."
                           : advice_on_setting(lacks_address ? CheckId::kNoAddress : setting)));
    }
}

// A card's second port often has another use than its first.
void judge_against_like(const SetUpLinks& links, Findings& findings) {
    std::map<std::tuple<std::string, uint32_t, std::string>, SetUpLinks> groups;
    for (const PortSample* port : links)
        groups[{rail_at(port->link, port->info).kind, port->link.port, port->link.port_class.pci_function()}]
            .push_back(port);
    for (const auto& [key, like] : groups) {
        std::vector<const PortSetup*> setups;
        setups.reserve(like.size());
        for (const PortSample* port : like) setups.push_back(port->info.setup.get());
        for (const OddSetting& odd : odd_settings(setups)) {
            findings.push_back(finding_at(
                *like[odd.position], odd.has_majority ? Severity::kWarning : Severity::kNote, odd.setting,
                cat("it has ", odd.own, ", and ", plural(odd.holders, "like port"),
                    odd.holders == 1 ? " has " : " have ", odd.usual),
                advice_on_setting(odd.setting)));
        }
    }
}

// Other changes are somebody's work, unless they leave the port odd.
void judge_changes(const PortSample& before, const PortSample& port, Findings& findings) {
    for (const SettingChange& change : changed_settings(*before.info.setup, *port.info.setup)) {
        const bool is_lost = change.cuts_off && change.setting == CheckId::kNoAddress;
        if (is_lost) {
            std::erase_if(findings, [&](const Finding& finding) {
                return finding.check == change.setting && finding.place.is_at(port.link);
            });
        } else if (change.setting != CheckId::kChange && has_finding_at(port, change.setting, findings)) {
            continue;
        }
        findings.push_back(finding_at(port, is_lost ? Severity::kCritical : Severity::kNote, change.setting,
                                      "it " + change.text(),
                                      change.cuts_off ? advice_on_setting(change.setting) : ""));
    }
}

// The peer then learns another rail's MAC, and that rail has no such QP.
void judge_arp(const SetUpLinks& links, Findings& findings) {
    struct Subnet {
        std::map<std::string, std::string> links_by_netdev = {};
        bool has_open_interface = false;
    };
    std::map<std::pair<std::string, std::string>, Subnet> subnets;
    for (const PortSample* port : links) {
        for (const InterfaceAddress& own : port->info.setup->addresses) {
            if (!port->info.setup->has_roce_gids() || !own.address.is_ipv4() || own.address.is_link_local())
                continue;
            const InterfaceAddress start{own.address.subnet(own.prefix_length), own.prefix_length, ""};
            Subnet& subnet = subnets[{port->link.netns ? port->link.netns->name : "", start.text()}];
            subnet.links_by_netdev.emplace(own.netdev, port->link.name());
            subnet.has_open_interface = subnet.has_open_interface || own.answers_for_others == true;
        }
    }
    for (const auto& [key, subnet] : subnets) {
        std::vector<std::string> names;
        for (const auto& [netdev, link] : subnet.links_by_netdev) names.push_back(link);
        sort_unique(names);
        if (names.size() < 2 || !subnet.has_open_interface) continue;
        findings.push_back(
            {Severity::kWarning,
             CheckId::kArp,
             {},
             cat(some_of(names), " share the subnet ", key.second,
                 ", and one may answer ARP for another's address"),
             "Peers then send to the wrong rail, and time out. Set net.ipv4.conf.all.arp_ignore=1 and "
             "arp_announce=2, or give each rail its own subnet."});
    }
}

}  // namespace

void judge_priorities(const PortPair& pair, const Difference& moved, Findings& findings) {
    // Less is housekeeping, which may well have a priority of its own.
    constexpr uint64_t kFewestBytes = 100'000'000;
    const PortSample& port = pair.latest();
    const PortSetup* earlier = pair.earliest().info.setup.get();
    const std::optional<Priorities> pfc = port.info.setup ? port.info.setup->pfc : std::nullopt;
    const std::optional<Amount> rdma = total_of(moved, Role::kTxBytes);
    if (!pfc || pfc->none() || earlier == nullptr || earlier->pfc != pfc || !rdma ||
        rdma->delta < kFewestBytes)
        return;
    // A priority counts TCP too, so it is the lossless ones that tell: they cannot have carried the RDMA.
    uint64_t lossless = 0;
    std::pair<uint64_t, std::string> busiest;
    for (const auto& [priority, bytes] : by_priority(moved, Role::kTxBytesOfPriority)) {
        const size_t number = to_number<size_t>(priority).value_or(pfc->size());
        if (!bytes.is_exact() || number >= pfc->size()) return;
        if ((*pfc)[number]) lossless += bytes.delta;
        if (!(*pfc)[number]) busiest = std::max(busiest, {bytes.delta, priority});
    }
    if (lossless >= rdma->delta / 2 || busiest.first < rdma->delta / 2) return;
    findings.push_back(finding_at(port, Severity::kWarning, CheckId::kLossyPriority,
                                  cat("it sends RoCE on priority ", busiest.second, ", and has ",
                                      *setting_of(*port.info.setup, CheckId::kPfc)),
                                  "Give the job the traffic class of the lossless priority, as with "
                                  "NCCL_IB_TC or UCX_IB_TRAFFIC_CLASS, and check "
                                  "the port's trust."));
}

void judge_setups(const HostEvidence& evidence, const HealthRules& rules, Findings& findings) {
    const auto has_setup = [](const PortSample* port) {
        return port != nullptr && port->link.port_class.is_link() && port->info.is_active() &&
               port->info.setup;
    };
    SetUpLinks links = evidence.links();
    std::erase_if(links, std::not_fn(has_setup));
    judge_against_like(links, findings);
    for (const auto& [before, port] : evidence.ports) {
        if (has_setup(before) && has_setup(port) && before->info.setup != port->info.setup)
            judge_changes(*before, *port, findings);
    }
    judge_arp(links, findings);
    const SetupExpectation& wanted = rules.setup;
    for (const auto& [setting, is_expected] : {std::pair{CheckId::kGidIndex, wanted.gid_index.has_value()},
                                               {CheckId::kMtu, wanted.mtu.has_value()},
                                               {CheckId::kPfc, wanted.pfc.has_value()},
                                               {CheckId::kFirmware, !wanted.firmware.empty()}}) {
        if (is_expected)
            judge_expected(setting, held_to(setting, evidence, rules.selection), wanted, findings);
    }
}

}  // namespace rdmastat
