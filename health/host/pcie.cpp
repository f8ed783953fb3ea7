#include "health/host/pcie.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat {

std::string text_of(const PcieLink::Mode& mode) {
    constexpr double kGenerations[] = {2.5, 5, 8, 16, 32, 64, 128};
    const auto* found = std::ranges::find(kGenerations, mode.speed);
    return cat(
        found != std::end(kGenerations) ? cat("Gen", found - kGenerations + 1) : compact(mode.speed) + "GT/s",
        " x", mode.width);
}

double gbps_of(const PcieLink::Mode& mode) {
    return mode.speed * mode.width * (mode.speed < 8 ? 8.0 / 10 : 128.0 / 130);
}

}  // namespace rdmastat
