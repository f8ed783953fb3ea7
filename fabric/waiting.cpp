#include "fabric/waiting.h"

#include <algorithm>

#include "counters/totals.h"
#include "mad/device_registers.h"

namespace rdmastat::fabric {

// From "Congestion Assessment on InfiniBand Links" in the manual of ibdiagnet: in a tick the port could have
// sent Tick + 1 bytes, and before HDR so many on each lane.
std::optional<double> tick_seconds(const Topology& topology, const PortCounters& port) {
    constexpr uint8_t kUsualTick = 7;
    constexpr uint8_t kUsualTickBeforeHdr = 31;
    const mad::LinkMode mode = topology.mode_of(port.end).value_or(mad::LinkMode{});
    const std::optional<double> gbps = mode.data_gbps();
    if (!gbps) return std::nullopt;
    const mad::NodeInfo& chip = topology.node(port.end).info;
    const bool is_recent = mode.speed >= mad::Speed::kHdr ||
                           (chip.vendor == mad::kMellanox && mad::is_hdr_or_later(chip.device));
    const double bytes = is_recent ? port.tick.value_or(kUsualTick) + 1.0
                                   : (port.tick.value_or(kUsualTickBeforeHdr) + 1.0) * mode.lanes.value_or(1);
    return in_gbps(bytes) / *gbps;
}

std::optional<double> share_waiting(const Sweep& sweep, End end, const Difference& difference) {
    const PortCounters* port = sweep.find(end);
    const std::optional<Amount> ticks = total_of(difference, Role::kTransmitWait);
    if (port == nullptr || !ticks || difference.seconds <= 0) return std::nullopt;
    if (ticks->delta == 0) return ticks->is_exact() ? std::optional(0.0) : std::nullopt;
    const std::optional<double> tick = tick_seconds(*sweep.topology, *port);
    if (!tick) return std::nullopt;
    return std::min(1.0, static_cast<double>(ticks->delta) * *tick / difference.seconds);
}

std::optional<double> exact_share_waiting(const Sweep& sweep, End end, const Difference& difference) {
    return rate_of(difference, Role::kTransmitWait) ? share_waiting(sweep, end, difference) : std::nullopt;
}

}  // namespace rdmastat::fabric
