#include <algorithm>

#include "base/text.h"
#include "counters/totals.h"
#include "health/host/host_judges.h"

namespace rdmastat {
namespace {

constexpr std::string_view kCheckCable = "Check the cable and the switch port, and read the kernel log.";
constexpr std::string_view kCheckCableOrExclude =
    "Check the cable and the switch port, and read the kernel log. If the port is not meant to be used, "
    "exclude it.";

bool is_training(const PortSample* port) {
    return port != nullptr && (port->info.phys_state == "PortConfigurationTraining" ||
                               port->info.phys_state == "LinkErrorRecovery");
}

bool has_carried_traffic(const PortSample& port) {
    return std::ranges::any_of(port.readings, [](const Reading& reading) {
        return is_traffic(reading.role()) && reading.value > 0;
    });
}

bool has_lost_link(const PortSample& port) {
    return port.info.had_carrier || std::ranges::any_of(port.readings, [](const Reading& reading) {
               return reading.role() == Role::kFlaps && !reading.row->only_its_rise_counts &&
                      reading.value > 0;
           });
}

class StateJudge {
public:
    StateJudge(const HostEvidence& evidence, const LinkSelection& selection, Findings& findings)
        : evidence_(evidence), links_(evidence.links()), selection_(selection), findings_(findings) {}

    void judge(const PortPair& pair) {
        if (pair.after == nullptr) return judge_vanished(*pair.before);
        const PortSample& port = *pair.after;
        if (!port.info.state) return;
        if (port.info.is_active()) return judge_slaves(port);
        const bool was_active = pair.before != nullptr && pair.before->info.is_active();
        if (port.link.port_class.role == PortRole::kPlane && !is_named(port)) {
            if (is_up_on_its_device(port))
                add(port, Severity::kWarning, CheckId::kPortDown, "the plane is " + *port.info.state,
                    kCheckCable);
        } else if (!port.link.port_class.is_link() && !is_named(port)) {
            if (was_active && port.link.port_class.role == PortRole::kVf)
                add(port, Severity::kNote, CheckId::kLinkDown, "the VF has gone idle", "");
        } else if (was_active) {
            add(port, Severity::kCritical, CheckId::kLinkDown,
                "the link went from ACTIVE to " + *port.info.state, kCheckCable);
        } else if (is_down(&port)) {
            judge_down(pair);
        } else {
            add(port, Severity::kWarning, CheckId::kLinkState, cat("the port is stuck in ", *port.info.state),
                "The link is up but not configured: check that a subnet manager runs and reaches it.");
        }
    }

private:
    void add(const PortSample& port, Severity severity, CheckId check, std::string message,
             std::string_view advice) {
        findings_.push_back(finding_at(port, severity, check, std::move(message), advice));
    }

    bool is_up_on_its_device(const PortSample& port) const {
        return std::ranges::any_of(evidence_.ports, [&](const PortPair& pair) {
            return pair.latest().link.device == port.link.device && pair.latest().info.is_active();
        });
    }

    // A device's name asks for one of its ports to be up, and a port's name for that one.
    bool is_named(const PortSample& port) const {
        return std::ranges::any_of(selection_.wanted, [&](const LinkPattern& pattern) {
            return !pattern.is_glob() && pattern.matches(port.link) &&
                   (pattern.port || !is_up_on_its_device(port));
        });
    }

    void judge_vanished(const PortSample& port) {
        const PortClass& port_class = port.link.port_class;
        if (const auto place = evidence_.moved.find(port.link.device); place != evidence_.moved.end()) {
            add(port, Severity::kNote, CheckId::kVanished, "the device has moved to " + place->second,
                "As root, --all-netns judges it there.");
        } else if (port_class.is_link() || is_named(port)) {
            add(port, is_down(&port) ? Severity::kWarning : Severity::kCritical, CheckId::kVanished,
                "the device has gone", "Read the kernel log for PCIe and firmware errors.");
        } else if (port_class.role == PortRole::kVf) {
            add(port, Severity::kNote, CheckId::kVanished, "the VF has gone, as it does to a pod or a guest",
                "");
        }
    }

    // Why a port that is down should be up, and how sure that is.
    std::optional<std::pair<Severity, std::string>> reason_to_be_up(const PortSample& port) const {
        if (has_carried_traffic(port)) return {{Severity::kCritical, "it has carried traffic"}};
        if (has_lost_link(port)) return {{Severity::kCritical, "it had a link"}};
        if (is_named(port)) return {{Severity::kCritical, "it was asked for by name"}};

        std::vector<const PortSample*> up;
        size_t down = 0;
        for (const PortSample* other : links_) {
            if (!are_alike(port, *other, true)) continue;
            if (other->info.is_active()) up.push_back(other);
            down += is_down(other) ? 1U : 0U;
        }
        if (up.size() > down) return {{Severity::kCritical, cat(up.size(), " ports like it are up")}};
        // A spare port is common, but a spare card that is left searching for a link is not.
        if ((up.size() > 1 || (up.size() == 1 && down == 1)) && port.link.port_class.pci_address &&
            port.info.phys_state != "Disabled")
            return {{Severity::kWarning, cat(up.front()->link.name(), ", which is like it, is up")}};
        return std::nullopt;
    }

    void judge_down(const PortPair& pair) {
        const PortSample& port = *pair.after;
        const auto reason = reason_to_be_up(port);
        if (is_training(pair.before) || is_training(&port)) {
            add(port, reason ? reason->first : Severity::kWarning, CheckId::kLinkTraining,
                "the link keeps training, and does not come up",
                "Reseat or replace the cable, and check that both ends allow the same speed and FEC.");
        } else if (reason) {
            add(port, reason->first, CheckId::kPortDown,
                cat("the port is DOWN", port.info.phys_state ? cat(" (", *port.info.phys_state, ')') : "",
                    ", although ", reason->second),
                kCheckCableOrExclude);
        }
    }

    void judge_slaves(const PortSample& port) {
        for (const BondSlave& slave : port.info.slaves) {
            if (!slave.is_up)
                add(port, Severity::kWarning, CheckId::kSlaveDown,
                    cat("the bond's slave ", slave.name, " is down"), kCheckCable);
        }
    }

    const HostEvidence& evidence_;
    const std::vector<const PortSample*> links_;
    const LinkSelection& selection_;
    Findings& findings_;
};

}  // namespace

void judge_states(const HostEvidence& evidence, const HealthRules& rules, Findings& findings) {
    StateJudge judge(evidence, rules.selection, findings);
    for (const PortPair& pair : evidence.ports) judge.judge(pair);

    const std::vector<const PortSample*> links = evidence.links();
    const bool is_expected = rules.active_ports || rules.rate_gbps;
    if (!links.empty() && std::ranges::all_of(links, is_down) && worst_of(findings) == Severity::kOk &&
        !is_expected)
        findings.push_back(
            {Severity::kWarning,
             CheckId::kNoLink,
             {},
             "no link is up",
             "Check the cables and switch ports. 'expect ports 0' accepts a node without a link."});
}

}  // namespace rdmastat
