#include "files/snapshot_file.h"

#include <algorithm>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "counters/totals.h"
#include "files/limits.h"
#include "files/snapshot_parts.h"

namespace rdmastat::files {
namespace {

bool is_extended(const Reading& reading) {
    return reading.source == Source::kPort && is_traffic(reading.role()) && reading.bits == 64;
}

Json port_json(const PortSample& port) {
    Json json = Json::object();
    json.set("ifname", port.link.device).set("port", port.link.port).set("ifindex", port.ifindex);
    json.set("uptime_ns", Json::exact(static_cast<uint64_t>(port.uptime.count())));
    PortInfo::for_each_field(port.info,
                             [&](std::string_view key, const auto& value) { json.set(key, value); });
    json.set("extended", std::ranges::any_of(port.readings, is_extended))
        .set("counters", counters_json(port.readings, Source::kPort))
        .set("hw_counters", counters_json(port.readings, Source::kHw))
        .set("netdev_counters", counters_json(port.readings, Source::kNetdev));
    if (!port.unreadable.empty()) json.set("unreadable", port.unreadable);
    if (port.port_counters_hidden) json.set("port_counters_hidden", true);
    if (!port.failure.empty()) json.set("error", port.failure);
    return json;
}

void read_field(const JsonInput& input, std::optional<std::string>& field) { field = input.text(); }
void read_field(const JsonInput& input, std::optional<double>& field) { field = input.real(); }
void read_field(const JsonInput& input, std::optional<uint32_t>& field) {
    field = static_cast<uint32_t>(input.whole(UINT32_MAX));
}

PortSample port_in(const JsonInput& json) {
    PortSample port;
    const auto read_optional = [&](std::string_view key, auto& field) {
        if (const std::optional<JsonInput> input = json.find(key)) read_field(*input, field);
    };
    read_optional("ifindex", port.ifindex);
    PortInfo::for_each_field(port.info, read_optional);
    port.link = {json.at("ifname").text(), static_cast<uint32_t>(json.at("port").whole(UINT32_MAX)),
                 port.ifindex.value_or(0)};
    port.uptime = uptime_in(json);
    port.readings = readings_of({counters_in(json, "counters"), counters_in(json, "hw_counters"),
                                 counters_in(json, "netdev_counters"), json.at("extended").flag()});
    port.unreadable = json.texts_at("unreadable");
    if (const auto hidden = json.find("port_counters_hidden")) port.port_counters_hidden = hidden->flag();
    port.failure = json.text_at("error").value_or("");
    return port;
}

Snapshot snapshot_in(std::string_view text) {
    const JsonInput document = JsonInput::parse(text);
    Snapshot snapshot;
    snapshot.origin = origin_in(document, SnapshotKind::kHost);
    std::set<std::string> names;
    for (const JsonInput& item : document.at("ports").items()) {
        const std::string link = snapshot.ports.emplace_back(port_in(item)).link.name();
        if (!names.insert(link).second) item.reject(cat("repeats the port ", quote(link)));
    }
    return snapshot;
}

}  // namespace

std::string snapshot_text(const Snapshot& snapshot, bool pretty) {
    Json ports = Json::array();
    for (const PortSample& port : snapshot.ports) ports.add(port_json(port));
    std::string text =
        start_snapshot(SnapshotKind::kHost, snapshot.origin).set("ports", std::move(ports)).text(pretty) +
        '\n';
    // The names are the drivers', so only reading it shows that it can be read.
    require_readable("snapshot", text.size(), [&] { snapshot_in(text); });
    return text;
}

Snapshot parse_snapshot(std::string_view text, const std::string& name) {
    Snapshot snapshot;
    read_snapshot(name, [&] { snapshot = snapshot_in(text); });
    return snapshot;
}

Snapshot load_snapshot(const std::string& path) {
    InputFile file(path);
    return parse_snapshot(file.read_all(kMostFileBytes), file.name());
}

}  // namespace rdmastat::files
