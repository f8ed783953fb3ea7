#include "health/finding.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace rdmastat {

std::string_view name_of(Severity severity) {
    constexpr std::array kNames{"ok", "note", "warning", "unknown", "critical"};
    return kNames.at(static_cast<size_t>(severity));
}

int exit_status_of(Severity severity) {
    constexpr std::array kStatuses{0, 0, 1, 3, 2};
    return kStatuses.at(static_cast<size_t>(severity));
}

std::string Place::text() const {
    if (is_unspoken) return "";
    return cat(
        names ? names->label : node.value_or(ifname.value_or("")), port ? cat('/', *port) : "",
        peer ? cat(" (to ", peer_names ? peer_names->label : *peer, '/', peer_port.value_or(0), ')') : "",
        netns ? cat(" (", netns->text(), ')') : "");
}

Severity worst_of(const Findings& findings) {
    Severity worst = Severity::kOk;
    for (const Finding& finding : findings) {
        if (finding.severity != Severity::kNote) worst = std::max(worst, finding.severity);
    }
    return worst;
}

}  // namespace rdmastat
