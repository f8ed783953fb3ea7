#include "output/page/incident_map.h"

#include <algorithm>

#include "output/host/timeline.h"

namespace rdmastat::output {

IncidentMap::IncidentMap(const history::Report& report, std::span<const fabric::Sweep> fabrics) {
    const std::vector<history::Incident>& incidents = report.incidents();
    const auto first_cause_in = [&](const fabric::Sweep& sweep) {
        use(sweep);
        return std::ranges::find_if(incidents, [&](const history::Incident& incident) {
            return std::ranges::any_of(places_of(incident),
                                       [&](const Place& place) { return !map_->ends_of(place).empty(); });
        });
    };
    use(*std::ranges::min_element(fabrics, {}, first_cause_in));
    for (const history::Incident& incident : incidents) {
        for (const Place& place : places_of(incident)) map_->mark(place, incident.severity());
    }
}

void IncidentMap::use(const fabric::Sweep& sweep) {
    map_.reset();
    evidence_.sweep.topology = sweep.topology;
    evidence_.sweep.origin = sweep.origin;
    map_.emplace(evidence_);
}

// What any cluster has, or a host that was only not recorded, is nothing to look at in the fabric.
std::vector<Place> IncidentMap::places_of(const history::Incident& incident) const {
    if (incident.event.sign > history::Sign::kSetup) return {};
    const fabric::Topology& topology = evidence_.topology();
    std::vector<Place> places;
    const auto add_port = [&](const history::PortSummary& port) {
        const history::Cabling* cabling =
            cabling_at(port.cablings, incident.event.when.value_or(Period{}).from);
        if (cabling != nullptr) places.push_back({.node = cabling->far_end, .peer = port.place.node});
    };
    for (const history::Symptom& symptom : incident.evidence) {
        if (symptom.port != nullptr) {
            add_port(*symptom.port);
        } else if (!symptom.is_in_fabric) {
            std::ranges::for_each(symptom.host->ports, add_port);
        } else {
            for (const uint32_t node : topology.switches()) {
                if (topology.nodes[node].label() == symptom.host->host)
                    places.push_back(topology.place_of({node, 0}));
            }
        }
    }
    return places;
}

void IncidentMap::write(JsonWriter& json) const {
    // Most dumps do not say when they were made.
    if (const double time = evidence_.sweep.origin.time; time > 0)
        json.key("map_date").add(Json::string(date_text(time)));
    map_->write(json);
}

}  // namespace rdmastat::output
