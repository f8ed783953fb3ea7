#include "fabric/hardware/hardware_rules.h"

#include <algorithm>
#include <functional>

#include "base/host_list.h"
#include "base/quantile.h"
#include "base/text.h"
#include "fabric/compare/comparison.h"
#include "health/usual_firmware.h"

namespace rdmastat::fabric {
namespace {

class HardwareJudge {
public:
    explicit HardwareJudge(const Sweep& sweep) : topology_(*sweep.topology), sweep_(sweep) {}

    std::multimap<uint32_t, Finding> judge(const Sweep* before) {
        judge_firmware();
        for (const auto& [node, hardware] : sweep_.survey.nodes) {
            judge_temperature(node, hardware.temperature);
            judge_fans(node, hardware.fans);
        }
        judge_uptimes(before);
        return std::move(findings_);
    }

private:
    Finding& add(uint32_t node, Severity severity, CheckId check, std::string message,
                 std::string_view advice) {
        return findings_
            .emplace(node, Finding{severity, check, topology_.place_of({node, 0}), std::move(message),
                                   std::string(advice)})
            ->second;
    }

    // Makers number the firmware of their own boards in their own way, so a model is a chip and a PSID.
    void judge_firmware() {
        std::map<std::string, std::map<std::string, std::vector<uint32_t>>> by_model_and_version;
        for (const auto& [node, hardware] : sweep_.survey.nodes) {
            const mad::GeneralInfo& general = hardware.general;
            if (!general.firmware) continue;
            const std::string model = model_of(topology_.nodes[node], &hardware) +
                                      (general.psid ? cat(" (", *general.psid, ')') : "");
            by_model_and_version[model][*general.firmware].push_back(node);
        }
        for (const auto& [model, versions] : by_model_and_version) {
            // Switches are upgraded together and never back, so there the older ones are those left to do.
            const bool is_switch = topology_.nodes[versions.begin()->second.front()].is_switch();
            const auto& usual = is_switch
                                    ? *std::ranges::max_element(
                                          versions, is_naturally_before,
                                          [](const auto& entry) -> const std::string& { return entry.first; })
                                    : usual_firmware(versions);
            const size_t others = usual.second.size();
            const std::string norm =
                cat(", and ", others, " other ", model, others > 1 ? " have " : " has ", usual.first);
            for (const auto& [version, nodes] : versions) {
                if (version != usual.first) blame_firmware(nodes, cat("firmware ", version, norm));
            }
        }
    }

    void blame_firmware(const std::vector<uint32_t>& nodes, const std::string& difference) {
        constexpr std::string_view kUpdate =
            "Bring each model to one version. 'rdmastat fabric inventory' lists them.";
        std::vector<std::string> names;
        names.reserve(nodes.size());
        for (const uint32_t node : nodes)
            names.push_back(topology_.nodes[node].host_name().value_or(topology_.nodes[node].label()));
        const auto cause = std::make_shared<const Cause>(
            Cause{cat(nodes.size(), " nodes, ", host_list_text(names), ", have ", difference),
                  std::string(kUpdate)});
        for (const uint32_t node : nodes)
            add(node, Severity::kWarning, CheckId::kFirmware, "it has " + difference, kUpdate).cause =
                nodes.size() > 1 ? cause : nullptr;
    }

    void judge_temperature(uint32_t node, const mad::ChipTemperature& temperature) {
        // What Linux's driver sets on Mellanox's switches.
        constexpr double kUsualLimit = 105;
        const double limit = temperature.limit.value_or(kUsualLimit);
        if (temperature.now < limit) return;
        Finding& finding = add(node, Severity::kWarning, CheckId::kTemperature,
                               cat("its chip is at ", fixed(*temperature.now, 0), " C, and ",
                                   temperature.limit ? "its" : "the usual", " limit is ", fixed(limit, 0)),
                               "Check its fans and the flow of air, before it shuts itself down.");
        finding.value = *temperature.now;
        finding.limit = limit;
    }

    // Where all read 0, it is not the chip that drives them.
    void judge_fans(uint32_t node, const std::vector<Fan>& fans) {
        const bool any_turns = std::ranges::any_of(fans, [](const Fan& fan) { return fan.rpm > 0; });
        for (const Fan& fan : fans) {
            if (!fan.is_slow && !(fan.rpm == 0 && any_turns)) continue;
            add(node, Severity::kWarning, CheckId::kFan,
                cat("fan ", fan.number,
                    fan.rpm == 0 ? " stands still"
                                 : cat(" is too slow", fan.rpm ? cat(", at ", *fan.rpm, " rpm") : "")),
                "Reseat or replace the fan.");
        }
    }

    bool has_rebooted(uint32_t node, uint32_t uptime, const Sweep& before, const Baseline& baseline) const {
        const std::optional<End> same = baseline.same_then({node, 0});
        if (!same) return false;
        const Hardware* then = before.survey.hardware_of(same->node);
        // Two clocks differ by a little.
        const double passed = baseline.seconds_between(before.uptime, sweep_.uptime) * 0.99 - 60;
        return uptime < passed || (then != nullptr && uptime < then->general.uptime);
    }

    // Hosts reboot every day, so without an earlier sample only a young switch among old ones is news.
    void judge_uptimes(const Sweep* before) {
        constexpr uint32_t kYoung = 3600;
        std::vector<uint32_t> of_switches;
        for (const auto& [node, hardware] : sweep_.survey.nodes) {
            if (hardware.general.uptime && topology_.nodes[node].is_switch())
                of_switches.push_back(*hardware.general.uptime);
        }
        const uint32_t median = median_of(std::move(of_switches), std::greater{});
        std::optional<Baseline> baseline;
        // Most dumps do not say when they were made.
        if (before != nullptr && before->origin.time > 0) baseline.emplace(*before, sweep_);
        for (const auto& [node, hardware] : sweep_.survey.nodes) {
            if (!hardware.general.uptime) continue;
            const uint32_t uptime = *hardware.general.uptime;
            const bool is_sure = baseline && has_rebooted(node, uptime, *before, *baseline);
            if (!is_sure && !(topology_.nodes[node].is_switch() && uptime < kYoung && uptime < median / 10))
                continue;
            add(node, is_sure ? Severity::kWarning : Severity::kNote, CheckId::kReboot,
                cat("it rebooted ", duration_text(uptime), " ago",
                    is_sure ? "" : cat(", and most switches ", duration_text(median), " ago")),
                "If nobody meant that, check its power and read its log.")
                .value = uint64_t{uptime};
        }
    }

    const Topology& topology_;
    const Sweep& sweep_;
    std::multimap<uint32_t, Finding> findings_;
};

}  // namespace

std::multimap<uint32_t, Finding> judge_hardware(const Sweep& sweep, const Sweep* before) {
    return HardwareJudge(sweep).judge(before);
}

}  // namespace rdmastat::fabric
