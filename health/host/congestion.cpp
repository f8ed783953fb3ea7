#include "health/host/congestion.h"

#include <algorithm>

#include "counters/totals.h"

namespace rdmastat {

bool is_congestion_signal(Role role) { return std::ranges::count(kSignals, role, &Signal::role) > 0; }

std::optional<std::string> pause_priority_of(const CounterKey& key) {
    // Tier 1 counts the frames of all priorities again.
    if (key.source != Source::kNetdev || !is_congestion_signal(key.role()) || key.row->tier != 0)
        return std::nullopt;
    const size_t mark = key.row->name.find('#');
    if (mark == std::string_view::npos) return "global";
    return key.name.substr(mark, key.name.size() - key.row->name.size() + 1);
}

std::map<std::string, Amount> by_priority(const Difference& difference, Role role) {
    std::map<std::string, Amount> amounts;
    for (const Change& change : difference.changes) {
        if (change.role() != role) continue;
        if (const std::optional<std::string> priority = pause_priority_of(change))
            amounts[*priority] += change.amount;
    }
    return amounts;
}

namespace {

std::optional<double> share_of(const Amount& amount, double seconds_each, double seconds) {
    if (seconds <= 0 || (amount.delta == 0 && !amount.is_exact())) return std::nullopt;
    return std::min(1.0, static_cast<double>(amount.delta) * seconds_each / seconds);
}

}  // namespace

std::optional<double> LinkTime::share_paused(const std::optional<Amount>& microseconds,
                                             const std::optional<Amount>& frames) const {
    // A frame asks for at most 65,535 times 512 bits of silence, and is renewed when half of that has passed.
    constexpr double kBitsOfFrame = 65535.0 * 512 / 2;
    if (microseconds) return share_of(*microseconds, 1e-6, seconds);
    if (!frames || line_gbps.value_or(0) <= 0) return std::nullopt;
    return share_of(*frames, kBitsOfFrame / (*line_gbps * 1e9), seconds);
}

std::optional<double> LinkTime::share_waiting(const Amount& ticks) const {
    // A tick is the time in which recent adapters would have sent 8 bytes.
    constexpr double kBitsOfTick = 64;
    if (line_gbps.value_or(0) <= 0) return std::nullopt;
    return share_of(ticks, kBitsOfTick / (*line_gbps * 1e9), seconds);
}

double packets_of(const std::optional<Amount>& packets, const Amount& bytes) {
    constexpr double kLargestPacket = 4096;
    return packets && packets->is_exact() && packets->delta > 0
               ? static_cast<double>(packets->delta)
               : static_cast<double>(bytes.delta) / kLargestPacket;
}

std::vector<Conclusion> conclusions_from(const PortChange& port) {
    const Difference& difference = port.difference;
    const auto count = [&](Role role) { return total_of(difference, role).value_or(Amount{}).delta; };
    // The optional counter includes the CNPs that were ignored; the others count only those that were obeyed.
    const bool obeyed_cnps =
        count(Role::kCnpsReceived) > count(Role::kCnpsIgnored) ||
        std::ranges::any_of(difference.changes, [](const Change& change) {
            return change.role() == Role::kCnpsReceived && change.row->tier == 0 && change.amount.delta > 0;
        });
    const std::pair<bool, Conclusion> candidates[] = {
        {obeyed_cnps,
         {"throttled",
          "This port is being throttled: receivers of its traffic send it CNPs. Look for the host whose ECN "
          "marks rise."}},
        {count(Role::kCnpsIgnored) > 0,
         {"ignoring-cnps",
          "This port is asked to slow down and does not. Check that congestion control is enabled for the "
          "RoCE priority."}},
        {count(Role::kEcnMarks) > 0 || count(Role::kCnpsSent) > 0,
         {"congested-receiver",
          "This host is the congested receiver: traffic queues up on its way here. Look for many senders "
          "aiming at it."}},
        {count(Role::kPausesReceived) > 0 || count(Role::kPauseTimeReceived) > 0,
         {"paused-by-network",
          "The network is pausing this port: the switch has no room for its traffic. Look for a slow "
          "receiver or a full link further on."}},
        {count(Role::kPausesSent) > 0 || count(Role::kPauseTimeSent) > 0,
         {"pausing-network",
          "This host pauses the network: it takes data in more slowly than it arrives. Check its PCIe link "
          "and memory bandwidth."}},
        {count(Role::kTransmitWait) > 0,
         {"waiting-to-send",
          "This port had to wait to send: the next hop gave it no room, or more was offered than the link "
          "carries."}},
        {count(Role::kRetransmissions) > 0,
         {"retransmitting",
          "Packets are lost or late, and are sent again. 'rdmastat ps interval 1' shows whose."}},
    };
    std::vector<Conclusion> conclusions;
    for (const auto& [holds, conclusion] : candidates) {
        if (holds) conclusions.push_back(conclusion);
    }
    if (port.info.state && !port.info.is_active())
        conclusions.insert(conclusions.begin(),
                           {"link-down", "The port is not active, so it carries nothing now."});
    if (!conclusions.empty()) return conclusions;

    bool has_signal = false;
    for (const Signal& signal : kSignals) {
        const std::optional<Amount> total = total_of(difference, signal.role);
        if (total && !total->is_exact())
            return {{"unknown",
                     "No conclusion: a signal is saturated or was reset, and the others show nothing."}};
        has_signal = has_signal || total;
    }
    if (!has_signal) return {{"unknown", "No conclusion: this port gives no congestion signal."}};
    return {{"nothing-seen", "Nothing seen in the signals that this port gives."}};
}

}  // namespace rdmastat
