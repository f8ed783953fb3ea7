#include "exporter/fabric/fabric_surveys.h"

#include "base/text.h"
#include "exporter/metrics/cable_metrics.h"
#include "fabric/checks/checks.h"
#include "fabric/hardware/cables.h"

namespace rdmastat::exporter {
namespace {

void add_hardware_metrics(const fabric::Node& node, const fabric::Hardware& hardware, MetricSet& metrics) {
    const Labels labels{{"node", node.description_or_guid()}, {"guid", mad::guid_text(node.info.guid)}};
    const mad::GeneralInfo& general = hardware.general;
    metrics.add("rdma_fabric_node_hardware_info", "What the node says it is.",
                labels + Labels{{"model", model_of(node, &hardware)},
                                {"firmware", general.firmware.value_or("")},
                                {"psid", general.psid.value_or("")},
                                {"serial", hardware.label.serial.value_or("")}},
                1);
    if (general.uptime)
        metrics.add("rdma_fabric_node_uptime_seconds", "The time since its reset, when it was last read.",
                    labels, *general.uptime);
    if (hardware.temperature.now)
        metrics.add("rdma_fabric_node_temperature_celsius", "The temperature of its chip.", labels,
                    *hardware.temperature.now);
    for (const fabric::Fan& fan : hardware.fans) {
        if (fan.rpm)
            metrics.add("rdma_fabric_node_fan_rpm", "The speed of one fan.",
                        labels + Labels{{"fan", cat(fan.number)}}, *fan.rpm);
    }
}

}  // namespace

bool FabricSurveys::work(mad::Window& window, const std::shared_ptr<const fabric::Topology>& topology,
                         const std::function<bool()>& must_pause) {
    if (!scan_) {
        unfinished_ = {.origin = {}, .uptime = window.clock().uptime(), .topology = topology, .ports = {}};
        scan_.emplace(window, *topology,
                      fabric::SurveyPlan{fabric::kHardwareTopics | fabric::kCableTopics,
                                         ends_of_cables(*topology, topology->linked_ports())});
    }
    if (!scan_->run(must_pause)) return false;
    unfinished_.survey = scan_->take_survey();
    scan_.reset();
    if (evidence_.sweep.topology) evidence_.before = std::move(evidence_.sweep);
    evidence_.sweep = std::move(unfinished_);
    judge();
    make_metrics();
    evidence_.before.reset();
    return true;
}

// The checks that run whatever is chosen are the scrape's, which has newer evidence for them.
void FabricSurveys::judge() {
    CheckSet names;
    for (const fabric::Check& check : fabric::all_checks()) {
        if (check.topics != 0) names.insert(check.id);
    }
    findings_ = run_checks(names, evidence_);
    std::erase_if(findings_, [&](const Finding& finding) {
        return !names.contains(finding.check) && finding.check != CheckId::kUnread;
    });
    for (Finding& finding : findings_) {
        if (finding.check == CheckId::kUnread && !evidence_.ber_limits[Stage::kRaw])
            finding.severity = Severity::kNote;
    }
    fabric::Report(CheckId::kUnresponsive, names, findings_)
        .add_gaps(evidence_.topology(), evidence_.sweep.survey.gaps);
}

void FabricSurveys::make_metrics() {
    const fabric::Sweep& sweep = evidence_.sweep;
    const fabric::Topology& topology = *sweep.topology;
    auto metrics = std::make_shared<MetricSet>(is_sparse_);
    for (const auto& [node, hardware] : sweep.survey.nodes)
        add_hardware_metrics(topology.nodes[node], hardware, *metrics);
    for (const Cable& cable : cables_of(ends_of_cables(topology, topology.linked_ports()), sweep,
                                        evidence_.before ? &*evidence_.before : nullptr)) {
        for (const CableEnd& end : cable) {
            const FabricPort port = end.place.node.value_or(FabricPort{});
            add_cable_metrics("rdma_fabric_", end,
                              {{"node", port.description},
                               {"guid", port.guid_text().value_or("")},
                               {"port", cat(port.port.value_or(0))}},
                              *metrics);
        }
    }
    metrics_ = std::move(metrics);
}

}  // namespace rdmastat::exporter
