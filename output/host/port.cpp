#include "output/host/port.h"

#include <algorithm>

#include "base/printable.h"
#include "base/text.h"
#include "counters/totals.h"
#include "health/host/pcie.h"
#include "model/port_setup_json.h"
#include "output/link.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

// "a, b" of those that are present.
std::string listed(std::initializer_list<std::optional<std::string>> parts) {
    std::string text;
    for (const std::optional<std::string>& part : parts) {
        if (part) append(text, text.empty() ? "" : ", ", *part);
    }
    return text;
}

template <class Value>
std::optional<std::string> labelled(std::string_view label, const std::optional<Value>& value) {
    return value ? std::optional(cat(label, ' ', *value)) : std::nullopt;
}

std::optional<std::string> line_rate_text(const PortFacts& info) {
    if (!info.rate_gbps) return std::nullopt;
    const std::string lanes(trim(cat(info.width.value_or(""), ' ', info.speed.value_or(""))));
    return cat(compact(*info.rate_gbps), " Gb/s", lanes.empty() ? "" : cat(" (", lanes, ')'));
}

std::string traffic_text(const Readings& readings, Role bytes_role, Role packets_role) {
    const auto part = [&](Role role, std::string_view noun) -> std::optional<std::string> {
        if (const std::optional<uint64_t> total = total_of(readings, role)) {
            return cat(*total, ' ', noun,
                       role == bytes_role ? cat(" (", bytes_text(static_cast<double>(*total)), ')') : "");
        }
        if (std::ranges::count(readings, role, &Reading::role) == 0) return std::nullopt;
        return cat(noun, " unknown (saturated)");
    };
    return listed({part(bytes_role, "bytes"), part(packets_role, "packets")});
}

bool has(const PortSample& port, Source source) {
    return std::ranges::count(port.readings, source, &Reading::source) > 0;
}

std::vector<std::pair<const char*, std::string>> setup_rows(const PortSetup& setup) {
    std::vector<std::pair<const char*, std::string>> rows;
    for (const InterfaceAddress& address : setup.addresses)
        rows.emplace_back("IP address", cat(address.text(), " on ", address.netdev));
    for (const GidEntry& entry : setup.gids.value_or(std::vector<GidEntry>{})) {
        rows.emplace_back(
            "GID", listed({cat(entry.index, ": ", entry.gid.text()),
                           entry.roce_version ? std::optional(cat("RoCE v", unsigned{*entry.roce_version}))
                                              : std::nullopt,
                           entry.netdev}));
    }
    rows.emplace_back("P_Keys", join(setup.pkeys, ", ", pkey_text));
    rows.emplace_back("MTU", listed({labelled("RoCE", setup.mtu), labelled("interface", setup.netdev_mtu)}));
    if (setup.pfc) rows.emplace_back("PFC priorities", text_of(*setup.pfc));
    if (setup.trust) rows.emplace_back("trust", name_of(*setup.trust));
    if (setup.ecn) rows.emplace_back("ECN priorities", text_of(*setup.ecn));
    for (const SwitchPort& far : setup.switch_ports)
        rows.emplace_back("switch port", cat(far.text(), ", from ", far.netdev));
    return rows;
}

std::string facts_text(const PortSample& port) {
    const PortFacts& info = port.info;
    Table facts({{}, {}});
    const auto add = [&](const char* label, std::string text) {
        if (!text.empty()) facts.add({label, std::move(text)});
    };
    add("state", listed({info.state, info.phys_state}));
    const PortClass& port_class = port.link.port_class;
    add("role",
        listed({cat(name_of(port_class.role), port_class.parent ? " of " + *port_class.parent : ""),
                info.slaves.empty() ? std::nullopt
                                    : std::optional(join(info.slaves, ", ", [](const BondSlave& slave) {
                                          return cat(slave.name, slave.is_up ? "" : " (down)");
                                      }))}));
    add("link layer", listed({info.link_layer}));
    add("rate", listed({line_rate_text(info)}));
    add("addresses",
        listed({labelled("LID", info.lid), labelled("LMC", info.lmc), labelled("SM LID", info.sm_lid)}));
    add("port GUID", listed({info.port_guid}));
    add("node GUID", listed({info.node_guid, labelled("system image", info.sys_image_guid)}));
    add("description", listed({info.node_description}));
    add("adapter",
        listed({info.model, labelled("board", info.board_id), labelled("firmware", info.firmware)}));
    add("PCI", listed({port_class.pci_address,
                       info.pcie.empty() ? std::nullopt : std::optional(text_of(info.pcie.front().now)),
                       labelled("NUMA node", info.numa_node)}));
    add("driver", listed({port_class.driver, info.driver_version}));
    add("capabilities", listed({info.capability_mask}));
    add("netdev", listed({info.netdev}));
    if (info.setup) {
        for (auto& [label, text] : setup_rows(*info.setup)) add(label, std::move(text));
    }
    add("sent", traffic_text(port.readings, Role::kTxBytes, Role::kTxPackets));
    add("received", traffic_text(port.readings, Role::kRxBytes, Role::kRxPackets));
    add("unreadable", join(port.unreadable, ", "));
    return facts.take_rows("  ");
}

std::string counters_text(const PortSample& port, Source source) {
    Table table({{}, {.title = "", .align = Align::kRight}, {}});
    for (const Reading& reading : port.readings) {
        if (reading.source == source) table.add({reading.name, cat(reading.value), remark_on(reading)});
    }
    return table.empty() ? "" : cat("  ", name_of(source), " counters\n", table.take_rows("    "));
}

}  // namespace

std::string remark_on(const Reading& reading) {
    if (reading.is_saturated()) return "saturated";
    return reading.unit() == Unit::kWords
               ? "words, " + bytes_text(static_cast<double>(reading.value) * kBytesPerWord)
               : "";
}

std::string port_text(const PortSample& port) {
    std::string text = cat(printable(port.link.name_and_namespace()), '\n', facts_text(port),
                           counters_text(port, Source::kPort));
    if (port.port_counters_hidden) {
        text += paragraph(kPortCountersHidden, "  ");
    } else if (port.link.port_class.role == PortRole::kBridge) {
        text += "  its counters are not read, since each read logs a kernel error\n";
    } else if (!port.link.port_class.has_port_counters) {
        text += "  the port counters are left out: they are those of the device's first uplink\n";
    } else if (!has(port, Source::kPort)) {
        text += "  the port counters are unavailable: the driver gives none\n";
    }
    return text + counters_text(port, Source::kHw) + counters_text(port, Source::kDevice) +
           counters_text(port, Source::kPci);
}

Json readings_json(const Readings& readings, Source source) {
    Json json = Json::object();
    for (const Reading& reading : readings) {
        if (reading.source == source) json.set_new(reading.name, reading.value);
    }
    return json;
}

Json facts_json(const PortSample& port) {
    const PortClass& port_class = port.link.port_class;
    Json json = Json::object();
    json.set("ifname", port.link.device).set("port", port.link.port);
    add_namespace(json, port.link.netns);
    PortFacts::for_each_field(port.info,
                              [&](std::string_view key, const auto& value) { json.set(key, value); });
    json.set("role", name_of(port_class.role))
        .set("parent", port_class.parent)
        .set("pci_address", port_class.pci_address)
        .set("driver", port_class.driver);
    if (!port.info.pcie.empty()) {
        const PcieLink& pcie = port.info.pcie.front();
        json.set("pcie_speed_gts", pcie.now.speed)
            .set("pcie_width", pcie.now.width)
            .set("pcie_best_speed_gts", pcie.best.speed)
            .set("pcie_best_width", pcie.best.width);
    }
    if (port.info.setup) json.set("setup", setup_json(*port.info.setup));
    Json slaves = Json::array();
    for (const BondSlave& slave : port.info.slaves)
        slaves.add(std::move(Json::object().set("netdev", slave.name).set("up", slave.is_up)));
    if (!port.info.slaves.empty()) json.set("slaves", std::move(slaves));
    return json;
}

Json port_json(const PortSample& port) {
    Json json = facts_json(port);
    for (const auto& [name, role] : kTrafficRoles) json.set(name, total_of(port.readings, role));
    json.set("counters", readings_json(port.readings, Source::kPort))
        .set("saturated", saturated_names(port.readings));
    if (has(port, Source::kHw)) json.set("hw_counters", readings_json(port.readings, Source::kHw));
    if (has(port, Source::kDevice))
        json.set("device_counters", readings_json(port.readings, Source::kDevice));
    if (has(port, Source::kPci)) json.set("pci_counters", readings_json(port.readings, Source::kPci));
    if (!has(port, Source::kPort)) json.set("port_counters", "unavailable");
    if (!port.unreadable.empty()) json.set("unreadable", port.unreadable);
    if (!port.failure.empty()) json.set("error", port.failure);
    return json;
}

}  // namespace rdmastat::output
