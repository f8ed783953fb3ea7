#include "output/fabric/plain_tables.h"

#include <algorithm>

#include "base/text.h"
#include "output/fabric/topology.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {

std::string counter_table(const fabric::Sweep& sweep) {
    std::vector<Column> columns{{"PORT"}, {"PEER"}};
    for (const mad::CounterField* field : sweep.given_fields()) {
        if (columns.back().title != field->key.name) columns.push_back({field->key.name, Align::kRight});
    }
    Table table(columns);
    for (const fabric::PortCounters& port : sweep.ports) {
        Row row{sweep.topology->name_of(port.end), peer_text(*sweep.topology, port.end)};
        row.resize(columns.size(), std::string(kAbsent));
        for (const Reading& reading : port.readings()) {
            const auto column = std::ranges::find(columns, reading.name, &Column::title) - columns.begin();
            row[static_cast<size_t>(column)] = cat(reading.value, reading.is_saturated() ? "+" : "");
        }
        table.add(std::move(row));
    }
    return table.take_all();
}

std::string node_table(const fabric::Sweep& sweep) {
    const fabric::Topology& topology = *sweep.topology;
    Table table({{"NODE"},
                 {"TYPE"},
                 {"GUID"},
                 {"SYSTEM GUID"},
                 {"LID"},
                 {"PORTS", Align::kRight},
                 {"MODEL"},
                 {"PSID"},
                 {"FIRMWARE"},
                 {"UPTIME s", Align::kRight}});
    for (uint32_t index = 0; index < topology.nodes.size(); ++index) {
        const fabric::Node& node = topology.nodes[index];
        const fabric::Hardware* hardware = sweep.survey.hardware_of(index);
        const mad::GeneralInfo general = hardware != nullptr ? hardware->general : mad::GeneralInfo{};
        const std::string lids =
            join(topology.addressed_ports(index), ",", std::bind_front(lid_text, std::cref(topology)));
        table.add({node.name(), cat(name_of(node.info.type)), or_absent(mad::known_guid_text(node.info.guid)),
                   or_absent(mad::known_guid_text(node.info.system_guid)), lids.empty() ? cat(kAbsent) : lids,
                   cat(node.info.ports),
                   node.info.device != 0 || general.device != 0 ? model_of(node, hardware) : cat(kAbsent),
                   or_absent(general.psid), or_absent(general.firmware),
                   general.uptime ? cat(*general.uptime) : cat(kAbsent)});
    }
    return table.take_all();
}

std::string partition_table(const fabric::Topology& topology, const fabric::PartitionTables& tables) {
    Table table({{"PORT"}, {"PEER"}, {"FULL MEMBER OF"}, {"LIMITED MEMBER OF"}});
    for (const auto& [end, keys] : tables) {
        std::array<std::string, 2> cells;
        for (const uint16_t key : keys) {
            std::string& cell = cells.at((key & kFullMember) != 0 ? 0 : 1);
            append(cell, cell.empty() ? "" : ",", partition_text(key));
        }
        std::ranges::replace(cells, std::string(), std::string("none"));
        table.add({topology.name_of(end), peer_text(topology, end), cells[0], cells[1]});
    }
    return table.take_all();
}

}  // namespace rdmastat::output
