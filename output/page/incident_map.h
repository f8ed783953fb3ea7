#pragma once

#include <optional>
#include <span>
#include <vector>

#include "health/history/report.h"
#include "output/page/fabric_map.h"

namespace rdmastat::output {

// The map of a report's page, with its causes marked.
class IncidentMap {
public:
    // Of several fabrics, it takes the one with the worst cause, or else the first.
    IncidentMap(const history::Report& report, std::span<const fabric::Sweep> fabrics);
    IncidentMap(const IncidentMap&) = delete;

    Json ends_json(const history::Incident& incident) const { return map_->ends_json(places_of(incident)); }
    void write(JsonWriter& json) const;

private:
    void use(const fabric::Sweep& sweep);
    std::vector<Place> places_of(const history::Incident& incident) const;

    fabric::Evidence evidence_;
    std::optional<FabricMap> map_;
};

}  // namespace rdmastat::output
