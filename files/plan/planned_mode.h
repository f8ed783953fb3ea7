#pragma once

#include <optional>
#include <string_view>

#include "mad/subnet.h"

// Widths and speeds as people write them: "4xNDR", "4x NDR", "HDR100" or "400 Gb/s".
namespace rdmastat::files {

// From the signalling rate that infiniband-diags prints, such as 53.125.
std::optional<mad::Speed> speed_of_lane(double gbps);

struct PlannedMode {
    mad::LinkMode mode;
    std::optional<uint16_t> gbps;  // Of the whole link, which leaves open whether 100 is 4xEDR or 2xHDR.

    // In a comment other words may stand too. In a column a bare number is a width or a rate.
    enum class Source { kComment, kWidthColumn, kSpeedColumn };

    // Throws if the text seems to hold a width or speed that is not known, or contradicts what was added.
    void add(std::string_view text, Source source);
};

}  // namespace rdmastat::files
