#pragma once

#include <optional>
#include <string>

#include "base/text.h"
#include "health/place.h"
#include "output/table.h"

// Cells that the CSV of several commands has. One is empty for what is not known.
namespace rdmastat::output {

inline Row operator+(Row row, const Row& more) {
    row.insert(row.end(), more.begin(), more.end());
    return row;
}

inline std::string number_cell(std::optional<double> number, double factor = 1) {
    return number ? compact(*number * factor) : "";
}

// The two ends of a link, under the titles of `fabric links --csv`.
inline Row link_titles() {
    return {"name", "port", "port_label", "guid", "peer_name", "peer_port", "peer_port_label", "peer_guid"};
}

inline Row link_cells(const std::optional<FabricPort>& near, const std::optional<FabricPort>& far) {
    const auto cells = [](const std::optional<FabricPort>& end) {
        if (!end) return Row(4);
        return Row{end->name, end->port ? cat(*end->port) : "", end->port_label.value_or(""),
                   end->guid_text().value_or("")};
    };
    return cells(near) + cells(far);
}

}  // namespace rdmastat::output
