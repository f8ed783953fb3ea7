#include "health/host/congestion.h"

#include <algorithm>

#include "counters/totals.h"

namespace rdmastat {

bool is_congestion_signal(Role role) { return std::ranges::count(kSignals, role, &Signal::role) > 0; }

bool is_pause(Role role) {
    return role == kPaused.role || role == kPaused.frames || role == kPausing.role || role == kPausing.frames;
}

namespace {

// Of a counter that has a role.
std::optional<std::string> priority_of(const CounterKey& key) {
    // Tier 1 counts the frames of all priorities again.
    if (key.source != Source::kNetdev || key.row->tier != 0) return std::nullopt;
    const size_t mark = key.row->name.find('#');
    if (mark == std::string_view::npos) return "global";
    return key.name.substr(mark, key.name.size() - key.row->name.size() + 1);
}

}  // namespace

std::optional<std::string> pause_priority_of(const CounterKey& key) {
    return is_congestion_signal(key.role()) ? priority_of(key) : std::nullopt;
}

std::map<std::string, Amount> by_priority(const Difference& difference, Role role) {
    std::map<std::string, Amount> amounts;
    for (const Change& change : difference.changes) {
        if (change.role() != role) continue;
        if (const std::optional<std::string> priority = priority_of(change))
            amounts[*priority] += change.amount;
    }
    return amounts;
}

namespace {

std::optional<double> share_of_time(const Amount& amount, double seconds_each, double seconds) {
    if (seconds <= 0 || (amount.delta == 0 && !amount.is_exact())) return std::nullopt;
    return std::min(1.0, static_cast<double>(amount.delta) * seconds_each / seconds);
}

}  // namespace

std::optional<double> LinkTime::share_paused(const std::optional<Amount>& microseconds,
                                             const std::optional<Amount>& frames) const {
    // A frame asks for at most 65,535 times 512 bits of silence, and is renewed when half of that has passed.
    constexpr double kBitsOfFrame = 65535.0 * 512 / 2;
    if (microseconds) return share_of_time(*microseconds, 1e-6, seconds);
    if (!frames || line_gbps.value_or(0) <= 0) return std::nullopt;
    return share_of_time(*frames, kBitsOfFrame / (*line_gbps * 1e9), seconds);
}

std::optional<double> LinkTime::share_waiting(const Amount& ticks) const {
    // A tick is the time in which recent adapters would have sent 8 bytes.
    constexpr double kBitsOfTick = 64;
    if (line_gbps.value_or(0) <= 0) return std::nullopt;
    return share_of_time(ticks, kBitsOfTick / (*line_gbps * 1e9), seconds);
}

double packets_of(const std::optional<Amount>& packets, const Amount& bytes) {
    constexpr double kLargestPacket = 4096;
    return packets && packets->is_exact() && packets->delta > 0
               ? static_cast<double>(packets->delta)
               : static_cast<double>(bytes.delta) / kLargestPacket;
}

std::optional<double> packets_in(const Difference& difference, Way way) {
    const std::optional<Amount> packets =
        total_of(difference, way == Way::kSent ? Role::kTxPackets : Role::kRxPackets);
    const std::optional<Amount> bytes =
        total_of(difference, way == Way::kSent ? Role::kTxBytes : Role::kRxBytes);
    const auto is_counted = [](const std::optional<Amount>& amount) {
        return amount &&
               (amount->movement == Movement::kCounted || (amount->is_exact() && amount->delta > 0));
    };
    if (!is_counted(packets) && !is_counted(bytes)) return std::nullopt;
    return packets_of(packets, is_counted(bytes) ? *bytes : Amount{});
}

uint64_t harmless_losses_in(double packets) {
    return std::max<uint64_t>(static_cast<uint64_t>(packets * kNotableLoss), kLoneLoss);
}

Share share_of(const Measure& measure, const PortChange& port) {
    // Fewer marks or CNPs than this say nothing, even of a link that is nearly idle.
    constexpr uint64_t kFewestEvents = 10;
    const Difference& moved = port.difference;
    Share share{total_of(moved, measure.role)};
    if (!measure.of_packets) {
        const LinkTime link{moved.seconds, port.info.rate_gbps};
        if (measure.frames != Role::kNone) {
            const std::optional<Amount> frames = total_of(moved, measure.frames);
            share.value = link.share_paused(share.count, frames);
            if (!share.count) share.count = frames;
        } else if (share.count) {
            share.value = link.share_waiting(*share.count);
        }
        share.matters = share.value >= measure.limit;
        return share;
    }
    if (!share.count) return share;
    const uint64_t events = share.count->delta;
    if (events == 0 && share.count->is_exact()) share.value = 0;
    const std::optional<double> packets = packets_in(moved, *measure.of_packets);
    if (events == 0 || !packets) return share;
    share.value = static_cast<double>(events) / std::max(*packets, static_cast<double>(events));
    share.matters = measure.role == Role::kRetransmissions
                        ? events > harmless_losses_in(*packets)
                        : events >= kFewestEvents && share.value >= measure.limit;
    return share;
}

std::vector<Conclusion> conclusions_from(const PortChange& port) {
    const auto matters = [&](const Measure& measure) { return share_of(measure, port).matters; };
    const auto count = [&](Role role) { return total_of(port.difference, role).value_or(Amount{}).delta; };
    // The optional counter includes the CNPs that were ignored; the others count only those that were obeyed.
    const bool obeyed_cnps =
        count(Role::kCnpsReceived) > count(Role::kCnpsIgnored) ||
        std::ranges::any_of(port.difference.changes, [](const Change& change) {
            return change.role() == Role::kCnpsReceived && change.row->tier == 0 && change.amount.delta > 0;
        });
    const bool is_down = port.info.state && !port.info.is_active();
    const auto is_doubtful = [&](const Measure& measure) {
        return !is_down && share_of(measure, port).is_doubtful();
    };
    const Share waiting = share_of(kWaiting, port);
    const bool is_wait_full = is_doubtful(kWaiting) && waiting.count->movement == Movement::kSaturated;
    const bool is_unread = !is_down && (port.is_partial || !port.unreadable.empty());
    const std::pair<bool, Conclusion> candidates[] = {
        {is_down, {kNotActive, "The port is not active, so it carries nothing now."}},
        {obeyed_cnps && matters(kThrottled),
         {"throttled",
          "This port is being throttled: receivers of its traffic send it CNPs. Look for the host whose "
          "packets are marked."}},
        {matters(kIgnoring),
         {"ignoring-cnps",
          "This port is asked to slow down and does not. Check that congestion control is enabled for the "
          "RoCE priority."}},
        {matters(kMarked) || matters(kNotifying),
         {"congested-receiver",
          "This host is the congested receiver: traffic queues up on its way here. Look for many senders "
          "aiming at it."}},
        {matters(kPaused),
         {"paused-by-network",
          "The network is pausing this port: the switch has no room for its traffic. Look for a slow "
          "receiver or a full link further on."}},
        {matters(kPausing),
         {"pausing-network",
          "This host pauses the network: it takes data in more slowly than it arrives. Check its PCIe link "
          "and memory bandwidth."}},
        {waiting.matters,
         {"waiting-to-send",
          "This port had to wait to send: the next hop gave it no room, or more was offered than the link "
          "carries."}},
        {matters(kResent),
         {"retransmitting",
          "Packets are lost or late, and are sent again. 'rdmastat ps interval 1' shows whose."}},
        {is_wait_full,
         {kCannotTell,
          "Cannot tell whether it waits: port_xmit_wait is full. Root may get it in 64 bits. Or else clear "
          "it with 'rdmastat fabric reset', and measure at once."}},
        {!is_wait_full && (is_unread || std::ranges::any_of(kMeasures, is_doubtful)),
         {kCannotTell, "Cannot tell all: a counter was reset or not read, or there is no count of packets."}},
    };
    std::vector<Conclusion> conclusions;
    for (const auto& [holds, conclusion] : candidates) {
        if (holds) conclusions.push_back(conclusion);
    }
    if (!conclusions.empty()) return conclusions;
    if (std::ranges::none_of(
            kMeasures, [&](const Measure& measure) { return share_of(measure, port).count.has_value(); }))
        return {{kCannotTell, "Cannot tell: this port gives no congestion signal."}};
    return {{kNothingSeen, "Nothing that matters in the signals that this port gives."}};
}

}  // namespace rdmastat
