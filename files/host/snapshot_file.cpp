#include "files/host/snapshot_file.h"

#include <algorithm>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "counters/totals.h"
#include "files/limits.h"
#include "files/snapshot_parts.h"
#include "model/port_setup_json.h"
#include "model/signal_json.h"

namespace rdmastat::files {
namespace {

bool is_extended(const Reading& reading) {
    return reading.source == Source::kPort && is_traffic(reading.role()) && reading.bits == 64;
}

Json saved_cables(const std::vector<CableSample>& cables) {
    Json array = Json::array();
    for (const CableSample& cable : cables) {
        Json json = saved_signal(cable.signal);
        json.set("slave", cable.slave)
            .set("uptime_ns", Json::exact(static_cast<uint64_t>(cable.uptime.count())));
        array.add(std::move(json));
    }
    return array;
}

std::vector<CableSample> cable_samples_in(const JsonInput& array) {
    std::vector<CableSample> cables;
    for (const JsonInput& json : array.items()) {
        CableSample& cable = cables.emplace_back();
        cable.slave = json.text_at("slave");
        cable.signal = signal_in(json);
        cable.uptime = uptime_in(json);
    }
    return cables;
}

Json pcie_json(const std::vector<PcieLink>& links) {
    Json array = Json::array();
    for (const PcieLink& link : links) {
        Json json = Json::object();
        json.set("speed_gts", link.now.speed)
            .set("width", link.now.width)
            .set("best_speed_gts", link.best.speed)
            .set("best_width", link.best.width)
            .set("knows_slot", link.knows_slot);
        if (!link.bridge.empty()) json.set("bridge", link.bridge);
        array.add(std::move(json));
    }
    return array;
}

std::vector<PcieLink> pcie_in(const JsonInput& array) {
    std::vector<PcieLink> links;
    for (const JsonInput& json : array.items()) {
        const auto mode = [&](std::string_view speed, std::string_view width) {
            return PcieLink::Mode{json.at(speed).real(),
                                  static_cast<uint32_t>(json.at(width).whole(UINT8_MAX))};
        };
        links.push_back({mode("speed_gts", "width"), mode("best_speed_gts", "best_width"),
                         json.at("knows_slot").flag(), json.text_at("bridge").value_or("")});
    }
    return links;
}

Json port_json(const PortSample& port) {
    Json json = Json::object();
    json.set("ifname", port.link.device).set("port", port.link.port).set("ifindex", port.ifindex);
    json.set("uptime_ns", Json::exact(static_cast<uint64_t>(port.uptime.count())));
    const Link& link = port.link;
    json.set("role", name_of(link.port_class.role));
    json.set("parent", link.port_class.parent).set("pci_address", link.port_class.pci_address);
    if (!link.port_class.has_port_counters) json.set("has_port_counters", false);
    if (link.netns) json.set("netns", link.netns->name).set("pod", link.netns->pod);
    PortFacts::for_each_field(port.info,
                              [&](std::string_view key, const auto& value) { json.set(key, value); });
    json.set("extended", std::ranges::any_of(port.readings, is_extended))
        .set("counters", counters_json(port.readings, Source::kPort))
        .set("hw_counters", counters_json(port.readings, Source::kHw))
        .set("netdev_counters", counters_json(port.readings, Source::kNetdev));
    for (const auto& [key, source] :
         {std::pair{"device_counters", Source::kDevice}, {"pci_counters", Source::kPci}}) {
        if (std::ranges::count(port.readings, source, &Reading::source) > 0)
            json.set(key, counters_json(port.readings, source));
    }
    json.set("temperature_c", port.info.temperature).set("temperature_limit_c", port.info.temperature_limit);
    json.set("pci_id", link.port_class.pci_id);
    if (!port.info.pcie.empty()) json.set("pcie", pcie_json(port.info.pcie));
    if (port.info.setup) json.set("setup", setup_json(*port.info.setup));
    if (!port.cables.empty()) json.set("cables", saved_cables(port.cables));
    if (!port.unreadable.empty()) json.set("unreadable", port.unreadable);
    if (port.port_counters_hidden) json.set("port_counters_hidden", true);
    json.set("hw_counters_every", port.hw_period);
    if (!port.failure.empty()) json.set("error", port.failure);
    return json;
}

void read_field(const JsonInput& input, std::optional<std::string>& field) { field = input.text(); }
void read_field(const JsonInput& input, std::optional<double>& field) { field = input.real(); }
void read_field(const JsonInput& input, std::optional<uint32_t>& field) {
    field = static_cast<uint32_t>(input.whole(UINT32_MAX));
}

PortClass port_class_in(const JsonInput& json) {
    PortClass port_class;
    if (const std::optional<JsonInput> name = json.find("role")) {
        const std::optional<PortRole> role =
            value_named(name->text(), PortRole::kPhysical, PortRole::kAuxiliary);
        if (!role) name->reject("is not a role that this rdmastat knows");
        port_class.role = *role;
    }
    port_class.parent = json.text_at("parent");
    port_class.pci_address = json.text_at("pci_address");
    port_class.pci_id = json.text_at("pci_id");
    if (const auto flag = json.find("has_port_counters")) port_class.has_port_counters = flag->flag();
    return port_class;
}

// A port without a role is from a version that read no counters of devices, PCIe or carriers, and that took
// the empty port counters of an Ethernet driver for failures.
void bring_up_to_date(PortSample& port) {
    port.partly_read = {Source::kNetdev, Source::kPci, Source::kDevice};
    const auto has = [&](Source source) {
        return std::ranges::count(port.readings, source, &Reading::source) > 0;
    };
    if (port.info.link_layer == "Ethernet" && !has(Source::kPort) && has(Source::kHw))
        std::erase_if(port.unreadable,
                      [](const std::string& name) { return find_row(name, Source::kPort) != nullptr; });
}

PortSample port_in(const JsonInput& json) {
    PortSample port;
    const auto read_optional = [&](std::string_view key, auto& field) {
        if (const std::optional<JsonInput> input = json.find(key)) read_field(*input, field);
    };
    read_optional("ifindex", port.ifindex);
    read_optional("hw_counters_every", port.hw_period);
    PortFacts::for_each_field(port.info, read_optional);
    read_optional("temperature_c", port.info.temperature);
    read_optional("temperature_limit_c", port.info.temperature_limit);
    port.link = {json.at("ifname").text(), static_cast<uint32_t>(json.at("port").whole(UINT32_MAX)),
                 port.ifindex.value_or(0)};
    port.link.port_class = port_class_in(json);
    if (const std::optional<std::string> netns = json.text_at("netns"))
        port.link.netns = std::make_shared<const Namespace>(Namespace{*netns, json.text_at("pod")});
    port.uptime = uptime_in(json);
    const auto optional_counters = [&](std::string_view key) {
        return json.find(key) ? counters_in(json, key) : Counters{};
    };
    port.readings = readings_of({counters_in(json, "counters"), counters_in(json, "hw_counters"),
                                 counters_in(json, "netdev_counters"), json.at("extended").flag(),
                                 optional_counters("device_counters"), optional_counters("pci_counters")});
    if (const std::optional<JsonInput> cables = json.find("cables")) port.cables = cable_samples_in(*cables);
    if (const std::optional<JsonInput> pcie = json.find("pcie")) port.info.pcie = pcie_in(*pcie);
    if (const std::optional<JsonInput> setup = json.find("setup"))
        port.info.setup = std::make_shared<PortSetup>(setup_in(*setup));
    port.unreadable = json.texts_at("unreadable");
    if (const auto hidden = json.find("port_counters_hidden")) port.port_counters_hidden = hidden->flag();
    port.failure = json.text_at("error").value_or("");
    if (!json.find("role")) bring_up_to_date(port);
    return port;
}

}  // namespace

Snapshot snapshot_in(const JsonInput& document) {
    Snapshot snapshot;
    snapshot.origin = origin_in(document, SnapshotKind::kHost);
    std::set<std::string> names;
    for (const JsonInput& item : document.at("ports").items()) {
        const std::string link = snapshot.ports.emplace_back(port_in(item)).link.name();
        if (!names.insert(link).second) item.reject(cat("repeats the port ", quote(link)));
    }
    snapshot.passed_over = document.texts_at("passed_over");
    return snapshot;
}

Json snapshot_json(const Snapshot& snapshot) {
    Json ports = Json::array();
    for (const PortSample& port : snapshot.ports) ports.add(port_json(port));
    Json document = start_snapshot(SnapshotKind::kHost, snapshot.origin);
    document.set("ports", std::move(ports));
    if (!snapshot.passed_over.empty()) document.set("passed_over", snapshot.passed_over);
    return document;
}

std::string snapshot_text(const Snapshot& snapshot, bool pretty) {
    std::string text = snapshot_json(snapshot).text(pretty) + '\n';
    // The names are the drivers', so only reading it shows that it can be read.
    require_readable("snapshot", text.size(), [&] { snapshot_in(JsonInput::parse(text)); });
    return text;
}

Snapshot parse_snapshot(std::string_view text, const std::string& name) {
    Snapshot snapshot;
    read_snapshot(name, [&] { snapshot = snapshot_in(JsonInput::parse(text)); });
    return snapshot;
}

Snapshot load_snapshot(const std::string& path) {
    InputFile file(path);
    return parse_snapshot(file.read_all(kMostFileBytes), file.name());
}

}  // namespace rdmastat::files
