#include "output/fabric/inventory.h"

#include <algorithm>
#include <set>

#include "base/json_writer.h"
#include "base/text.h"
#include "fabric/hardware/hardware_json.h"
#include "output/csv_cells.h"
#include "output/findings.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

using fabric::Hardware;
using HardwareFindings = std::multimap<uint32_t, Finding>;

const Hardware& hardware_or_none(const fabric::Sweep& sweep, uint32_t node) {
    static const Hardware none;
    const Hardware* hardware = sweep.survey.hardware_of(node);
    return hardware != nullptr ? *hardware : none;
}

std::string model_at(const fabric::Sweep& sweep, uint32_t node) {
    return model_of(sweep.topology->nodes[node], sweep.survey.hardware_of(node));
}

std::vector<std::string> checks_at(uint32_t node, const HardwareFindings& findings) {
    std::vector<std::string> checks;
    for (auto [found, past] = findings.equal_range(node); found != past; ++found)
        checks.emplace_back(name_of(found->second.check));
    sort_unique(checks);
    return checks;
}

void write_inventory_csv(Stream& out, const fabric::Sweep& sweep, const std::vector<uint32_t>& nodes,
                         const HardwareFindings& findings) {
    out.write(csv_line({"name", "guid", "type", "model", "psid", "firmware", "part", "serial", "uptime_s",
                        "temperature_c", "fan_rpm", "checks"}));
    for (const uint32_t index : nodes) {
        const fabric::Node& node = sweep.topology->nodes[index];
        const Hardware& hardware = hardware_or_none(sweep, index);
        out.write(csv_line(
            {node.name(), mad::known_guid_text(node.info.guid).value_or(""), cat(name_of(node.info.type)),
             model_at(sweep, index), hardware.general.psid.value_or(""),
             hardware.general.firmware.value_or(""), hardware.label.part.value_or(""),
             hardware.label.serial.value_or(""), number_cell(hardware.general.uptime),
             number_cell(hardware.temperature.now),
             join(hardware.fans, " ", [](const fabric::Fan& fan) { return fan.rpm ? cat(*fan.rpm) : "?"; }),
             join(checks_at(index, findings), " ")}));
    }
}

Json inventory_json(const fabric::Sweep& sweep, uint32_t index, const HardwareFindings& findings) {
    const fabric::Node& node = sweep.topology->nodes[index];
    Json json = Json::object();
    json.set("node", node.description_or_guid())
        .set_or_null("guid", mad::known_guid_text(node.info.guid))
        .set("name", node.name())
        .set("type", name_of(node.info.type))
        .set("model", model_at(sweep, index));
    add_hardware(json, hardware_or_none(sweep, index));
    json.set("checks", checks_at(index, findings));
    return json;
}

// The least and the most of several nodes' values.
class Extent {
public:
    void add(std::optional<double> value) {
        if (!value) return;
        least_ = std::min(least_.value_or(*value), *value);
        most_ = std::max(most_.value_or(*value), *value);
    }

    std::string text(std::string (*format)(double)) const {
        if (!least_) return std::string(kAbsent);
        const std::string least = format(*least_);
        const std::string most = format(*most_);
        return least == most ? least : cat(least, " to ", most);
    }

private:
    std::optional<double> least_;
    std::optional<double> most_;
};

struct Vitals {
    Extent uptime;
    Extent temperature;
    Extent rpm;

    void add(const Hardware& hardware) {
        uptime.add(hardware.general.uptime);
        temperature.add(hardware.temperature.now);
        for (const fabric::Fan& fan : hardware.fans) rpm.add(fan.rpm);
    }

    Row after(Row row) const {
        const auto whole = [](double value) { return fixed(value, 0); };
        row.insert(row.end(), {uptime.text(duration_text), temperature.text(whole), rpm.text(whole)});
        return row;
    }
};

std::string table_of_nodes(const fabric::Sweep& sweep, const std::vector<uint32_t>& nodes) {
    Table table({{"NODE"},
                 {"MODEL"},
                 {"PSID"},
                 {"FIRMWARE"},
                 {"SERIAL"},
                 {"UPTIME", Align::kRight},
                 {"C", Align::kRight},
                 {"FAN RPM"}});
    for (const uint32_t node : nodes) {
        const Hardware& hardware = hardware_or_none(sweep, node);
        Vitals vitals;
        vitals.add(hardware);
        table.add(vitals.after({sweep.topology->nodes[node].label(), model_at(sweep, node),
                                or_absent(hardware.general.psid), or_absent(hardware.general.firmware),
                                or_absent(hardware.label.serial)}));
    }
    return table.take_all();
}

// Switches first, as the nodes are. A model has a row for each version, the most common first.
std::string table_of_models(const fabric::Sweep& sweep, const std::vector<uint32_t>& nodes) {
    using Model = std::tuple<bool, std::string, std::string>;
    struct Group {
        std::string firmware;
        size_t nodes = 0;
        Vitals vitals = {};
    };
    std::map<Model, std::vector<Group>> models;
    for (const uint32_t node : nodes) {
        const Hardware& hardware = hardware_or_none(sweep, node);
        std::vector<Group>& groups = models[{!sweep.topology->nodes[node].is_switch(), model_at(sweep, node),
                                             or_absent(hardware.general.psid)}];
        const std::string firmware = or_absent(hardware.general.firmware);
        auto group = std::ranges::find(groups, firmware, &Group::firmware);
        if (group == groups.end()) group = groups.insert(group, {firmware});
        ++group->nodes;
        group->vitals.add(hardware);
    }
    Table table(
        {{"NODES", Align::kRight}, {"MODEL"}, {"PSID"}, {"FIRMWARE"}, {"UPTIME"}, {"C"}, {"FAN RPM"}});
    for (auto& [model, groups] : models) {
        std::ranges::stable_sort(groups, std::greater{}, &Group::nodes);
        for (const Group& group : groups)
            table.add(group.vitals.after({cat(group.nodes), get<1>(model), get<2>(model), group.firmware}));
    }
    return table.take_all();
}

}  // namespace

void write_inventory(Stream& out, const fabric::Sweep& sweep, const std::vector<uint32_t>& nodes,
                     HardwareFindings findings, const Format& format, bool in_full) {
    if (format.json) {
        JsonWriter(out.sink(), format.pretty).array(nodes, [&](uint32_t node) {
            return inventory_json(sweep, node, findings);
        });
        return;
    }
    if (format.csv) return write_inventory_csv(out, sweep, nodes, findings);
    out.write(in_full ? table_of_nodes(sweep, nodes) : table_of_models(sweep, nodes));
    Findings odd;
    std::set<const Cause*> causes;
    for (auto& [node, finding] : findings) {
        if (!finding.cause) {
            odd.push_back(std::move(finding));
        } else if (causes.insert(finding.cause.get()).second) {
            odd.push_back({finding.severity, finding.check, {}, finding.cause->text, finding.cause->advice});
        }
    }
    sort_worst_first(odd);
    if (!odd.empty()) out.write('\n' + details_text(odd, out.takes_colour(), true));
}

}  // namespace rdmastat::output
