#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "health/host/host_judges.h"
#include "health/host/pcie.h"
#include "health/usual_firmware.h"

namespace rdmastat {
namespace {

using Ports = std::vector<const PortSample*>;

// One port for each card, an active one if it has any.
Ports cards_of(const Ports& links) {
    Ports cards;
    std::map<std::string, size_t> positions;
    for (const PortSample* port : links) {
        const std::string slot =
            port->link.port_class.pci_address ? port->link.port_class.pci_slot() : port->link.device;
        const auto [entry, is_new] = positions.try_emplace(slot, cards.size());
        if (is_new) cards.push_back(port);
        if (!cards[entry->second]->info.is_active() && port->info.is_active()) cards[entry->second] = port;
    }
    return cards;
}

// Where the slot is hidden, as in a guest, it may be what limits the card. So more is needed than a
// shortfall.
bool is_surely_degraded(const PortSample& card, const PcieLink& link, const Ports& cards) {
    if (!link.now.falls_short_of(link.best)) return false;
    if (link.knows_slot || gbps_of(link.now) < card.info.rate_gbps.value_or(0)) return true;
    return link.bridge.empty() && std::ranges::any_of(cards, [&](const PortSample* other) {
               return !other->info.pcie.empty() && link.now.falls_short_of(other->info.pcie.front().now) &&
                      are_alike(card, *other, false);
           });
}

void judge_pcie(const Ports& cards, Findings& findings) {
    for (const PortSample* card : cards) {
        for (const PcieLink& link : card->info.pcie) {
            if (!card->info.is_active() || !is_surely_degraded(*card, link, cards)) continue;
            findings.push_back(
                {Severity::kWarning, CheckId::kPcieLink, Place::of(card->link),
                 cat(link.bridge.empty() ? "its PCIe link" : "the PCIe link above its switch " + link.bridge,
                     " runs at ", text_of(link.now), ", below the ", text_of(link.best),
                     link.knows_slot ? " that both ends allow" : " that the card allows"),
                 "Reseat the card and its riser, and power the node off and on. Check the slot's settings in "
                 "the BIOS.",
                 std::nullopt, gbps_of(link.now), gbps_of(link.best)});
        }
    }
}

const PcieLink& narrowest_of(const PortSample& card) {
    return *std::ranges::min_element(card.info.pcie, {},
                                     [](const PcieLink& link) { return gbps_of(link.now); });
}

// Some machines give a port less than its rate by design, though more than half: a small one with a Gen5 x4
// slot for 200 Gb/s, and a Gen6 card whose switch has a Gen5 uplink and feeds a GPU directly. So it takes a
// like card that has more to call it a fault.
void judge_slots(const Ports& cards, Findings& findings) {
    for (const PortSample* card : cards) {
        if (!card->info.is_active() || card->info.pcie.empty()) continue;
        const PcieLink& link = narrowest_of(*card);
        const double gbps = gbps_of(link.now);
        const double rate = card->info.rate_gbps.value_or(0);
        const bool is_own = &link == &card->info.pcie.front();
        if (gbps >= (is_own ? rate : rate / 2) || is_surely_degraded(*card, link, cards)) continue;
        const auto better = std::ranges::find_if(cards, [&](const PortSample* other) {
            return !other->info.pcie.empty() && gbps_of(narrowest_of(*other).now) > gbps &&
                   are_alike(*card, *other, false);
        });
        const bool has_better = better != cards.end();
        if (!has_better && (!is_own || gbps >= rate / 2)) continue;
        findings.push_back(
            {has_better ? Severity::kWarning : Severity::kNote, CheckId::kPcieSlot, Place::of(card->link),
             cat(is_own ? "its slot allows " : "the PCIe link above its switch allows ", text_of(link.now),
                 ", or ", fixed(gbps, 0), " of its port's ", compact(rate), " Gb/s",
                 has_better
                     ? cat(", and ", (*better)->link.name(), " has ", text_of(narrowest_of(**better).now))
                     : ""),
             "Check the slot's speed and bifurcation in the BIOS, or move the card to a faster slot.",
             std::nullopt, gbps, rate});
    }
}

void judge_firmware(const Ports& cards, Findings& findings) {
    std::map<std::string, std::map<std::string, Ports>> by_kind_and_version;
    for (const PortSample* card : cards) {
        const std::string kind = card_kind_of(*card);
        if (card->info.firmware && !kind.empty())
            by_kind_and_version[kind][*card->info.firmware].push_back(card);
    }
    for (const auto& [kind, versions] : by_kind_and_version) {
        const auto& [usual, holders] = usual_firmware(versions);
        for (const auto& [version, odd] : versions) {
            if (version == usual) continue;
            for (const PortSample* card : odd) {
                findings.push_back(
                    finding_at(*card, Severity::kWarning, CheckId::kFirmware,
                               cat("its firmware is ", version, ", and that of ",
                                   plural(holders.size(), "like card"), " is ", usual),
                               "Bring the cards to one version. A new one runs only after a reset."));
            }
        }
    }
}

void judge_gids(const PortSample& port, Findings& findings) {
    const PortSetup* setup = port.info.setup.get();
    if (port.info.link_layer != "Ethernet" || setup == nullptr || !setup->gids || !setup->gids->empty())
        return;
    if (setup->has_gid_table) {
        findings.push_back(
            finding_at(port, Severity::kCritical, CheckId::kNoGid, "it has no GID, so RoCE cannot use it",
                       "Check that its interface is up and has an address, and read the kernel log."));
    } else {
        findings.push_back(finding_at(
            port, Severity::kWarning, CheckId::kNoGid, "it has no GID table, so RoCE cannot use it",
            "Enable RoCE on the adapter. If it is off on purpose, exclude the port."));
    }
}

}  // namespace

void judge_heat(const HostEvidence& evidence, Findings& findings) {
    for (const PortSample* card : cards_of(evidence.links())) {
        const PortFacts& info = card->info;
        if (!info.temperature || !info.temperature_limit || *info.temperature < *info.temperature_limit)
            continue;
        findings.push_back(
            {Severity::kWarning, CheckId::kTemperature, Place::of(card->link),
             cat("its adapter is at ", fixed(*info.temperature, 0), " C, and its limit is ",
                 fixed(*info.temperature_limit, 0)),
             "Check the node's fans and the flow of air over the card. A hotter one shuts down.",
             std::nullopt, *info.temperature, *info.temperature_limit});
    }
}

void judge_adapters(const HostEvidence& evidence, Findings& findings) {
    const Ports links = evidence.links();
    const Ports cards = cards_of(links);
    judge_pcie(cards, findings);
    judge_slots(cards, findings);
    judge_firmware(cards, findings);
    judge_heat(evidence, findings);

    // A node whose RDMA is all in the kernel, as for storage, does without the module.
    const bool has_any_uverbs =
        std::ranges::any_of(links, [](const PortSample* port) { return port->info.has_uverbs == true; });
    std::set<std::string> devices;
    for (const PortSample* port : links) {
        if (!port->info.is_active()) continue;
        judge_gids(*port, findings);
        if (port->info.has_uverbs == false && devices.insert(port->link.device).second) {
            findings.push_back(finding_at(*port, has_any_uverbs ? Severity::kCritical : Severity::kWarning,
                                          CheckId::kNoUverbs,
                                          "it has no uverbs device, so programs cannot open it",
                                          "Run 'modprobe ib_uverbs', and read the kernel log."));
        }
    }
}

}  // namespace rdmastat
