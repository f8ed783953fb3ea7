#include <algorithm>

#include "base/text.h"
#include "health/host/congestion.h"
#include "health/host/host_judges.h"

namespace rdmastat {

void judge_pause(PortChange port, const CounterRules& rules, Findings& findings) {
    std::erase_if(port.difference.changes,
                  [&](const Change& change) { return !is_pause(change.role()) || rules.ignores(change); });
    // Some drivers add a whole second's pause at once.
    port.difference.seconds = std::max(port.difference.seconds, 1.0);
    const auto add = [&](Severity severity, CheckId check, std::string_view what, double share, double limit,
                         std::string_view advice) {
        findings.push_back({severity, check, Place::of(port.link),
                            cat(what, ' ', percent_text(share), " of the time"), std::string(advice),
                            std::nullopt, share, limit});
    };
    const double pausing = share_of(kPausing, port).value.value_or(0);
    const double paused = share_of(kPaused, port).value.value_or(0);
    if (pausing >= kPauseStorm) {
        add(Severity::kWarning, CheckId::kPauseStorm, "it pauses its switch", pausing, kPauseStorm,
            "This host takes data in too slowly, and holds back all who send to it. Check the adapter's PCIe "
            "link, the memory bandwidth and the IOMMU, and read the kernel log.");
    } else if (paused >= kMostlyPaused) {
        add(Severity::kWarning, CheckId::kCongestion, "its switch pauses it", paused, kMostlyPaused,
            "The cause is not on this node. Look for the host that has a pause storm, or for a full link.");
    }
}

}  // namespace rdmastat
