#include "fabric/checks/reboots.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/hardware/hardware_rules.h"

namespace rdmastat::fabric {
namespace {

bool is_certain_reboot(const Finding& finding) {
    return finding.check == CheckId::kReboot && finding.severity != Severity::kNote;
}

bool may_follow_from_reboot(const Finding& finding) {
    return is_certain_reboot(finding) || finding.reason == Reason::kLinkBounced ||
           finding.reason == Reason::kCountersReset;
}

// The uptimes come with the firmware, so they are there even if the check `reboot` was not chosen.
std::map<FabricPort::NodeKey, std::shared_ptr<const Cause>> reboots_in(const Evidence& evidence) {
    std::map<std::string, std::shared_ptr<const Cause>> by_name;  // A host's adapters share one.
    std::map<FabricPort::NodeKey, std::shared_ptr<const Cause>> by_node;
    for (const auto& [index, finding] : judge_hardware(evidence.sweep, &*evidence.before)) {
        if (!is_certain_reboot(finding)) continue;
        const Node& node = evidence.topology().nodes[index];
        const std::string name = node.host_name().value_or(node.label());
        const auto uptime = static_cast<double>(std::get<uint64_t>(*finding.value));
        const auto cause = std::make_shared<const Cause>(
            Cause{cat(name, " rebooted ", duration_text(uptime), " ago"), finding.advice});
        by_node.emplace(finding.place.node->node_key(), by_name.emplace(name, cause).first->second);
    }
    return by_node;
}

}  // namespace

void blame_reboots(const Evidence& evidence, Findings& findings) {
    if (!evidence.before || std::ranges::none_of(findings, may_follow_from_reboot)) return;
    const auto reboots = reboots_in(evidence);
    for (Finding& finding : findings) {
        if (finding.cause || !may_follow_from_reboot(finding)) continue;
        const Place& place = finding.place;
        auto reboot = reboots.find(place.node->node_key());
        if (reboot == reboots.end() && place.peer && finding.reason == Reason::kLinkBounced)
            reboot = reboots.find(place.peer->node_key());
        if (reboot == reboots.end()) continue;
        finding.cause = reboot->second;
        if (finding.check == CheckId::kReboot) continue;
        finding.severity = std::min(finding.severity, Severity::kWarning);
        append(finding.message, "; ", finding.cause->text);
        finding.advice = finding.cause->advice;
    }
}

}  // namespace rdmastat::fabric
