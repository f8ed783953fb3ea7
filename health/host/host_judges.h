#pragma once

#include <string>
#include <vector>

#include "health/host/host_rules.h"

// The groups of rules that judge_host() applies, a file for each.
namespace rdmastat {

// Ports that are down, stuck or gone, and the slaves of bonds.
void judge_states(const HostEvidence& evidence, const HealthRules& rules, Findings& findings);

// Rates and numbers of links, against the expected ones, the earlier ones and each other.
void judge_rates(const HostEvidence& evidence, const HealthRules& rules, Findings& findings);

// PCIe, firmware, temperature, GIDs and uverbs.
void judge_adapters(const HostEvidence& evidence, Findings& findings);

// Of those, the temperature alone.
void judge_heat(const HostEvidence& evidence, Findings& findings);

// Pause that the port sends or receives for much of the time.
void judge_pause(PortChange port, const CounterRules& rules, Findings& findings);

// Addresses, GID indexes, MTUs, partitions, QoS and ARP. It comes after the adapters, since `expect` has the
// last word on firmware.
void judge_setups(const HostEvidence& evidence, const HealthRules& rules, Findings& findings);

// RoCE that is sent on a priority without PFC, while another has it.
void judge_priorities(const PortPair& pair, const Difference& moved, Findings& findings);

// Whether no other kind of link among `ports` has more bandwidth than this one and its like.
bool is_rail(const PortPair& pair, const std::vector<PortPair>& ports);

// Lowers to a warning what would be critical, on a link that is no rail and that no job needs.
void excuse_side_links(const HostEvidence& evidence, const LinkSelection& selection, Findings& findings);

// The same for all cards of one model. Empty if the port tells nothing of its card.
std::string card_kind_of(const PortSample& port);

// Links of one model, link layer and role. With `at_same_position`, also of one PCI function and port number,
// since a card's second port often has another use than its first.
bool are_alike(const PortSample& a, const PortSample& b, bool at_same_position);

inline Finding finding_at(const PortSample& port, Severity severity, CheckId check, std::string message,
                          std::string_view advice) {
    return {severity, check, Place::of(port.link), std::move(message), std::string(advice)};
}

inline bool is_down(const PortSample* port) { return port == nullptr || port->info.state == "DOWN"; }

inline constexpr std::string_view kCheckAgain = "Read the kernel log, and check again.";

}  // namespace rdmastat
