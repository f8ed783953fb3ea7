#include "files/snapshot_parts.h"

#include <unordered_set>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::files {
namespace {

constexpr uint64_t kVersion = 1;

void require_format(const JsonInput& document, SnapshotKind kind) {
    const std::optional<std::string> format =
        document.is_object() ? document.text_at("format") : std::nullopt;
    if (format != format_of(kind)) {
        if (format == format_of(SnapshotKind::kHost))
            throw Error("it is a snapshot of a host, not of a fabric; 'rdmastat diff' reads it");
        if (format == format_of(SnapshotKind::kFabric))
            throw Error(
                "it is a snapshot of a fabric, not of a host; 'rdmastat fabric counters since' reads it");
        throw Error(cat("it is not an rdmastat snapshot: it lacks \"format\": \"", format_of(kind), '"'));
    }
    const uint64_t version = document.at("version").whole();
    if (version == 0) throw Error("there is no format version 0");
    if (version > kVersion) {
        throw Error(cat("its format version ", version,
                        " is newer than this rdmastat, which reads up to version ", kVersion,
                        "; upgrade rdmastat"));
    }
}

}  // namespace

std::string_view format_of(SnapshotKind kind) {
    return kind == SnapshotKind::kHost ? "rdmastat-snapshot" : "rdmastat-fabric-snapshot";
}

Json start_snapshot(SnapshotKind kind, const Origin& origin) {
    Json document = Json::object();
    document.set("format", format_of(kind))
        .set("version", kVersion)
        .set("host", origin.host)
        .set("boot_id", origin.boot_id)
        .set("time", origin.time);
    return document;
}

Origin origin_in(const JsonInput& document, SnapshotKind kind) {
    constexpr double kLatestTime = 1e11;
    require_format(document, kind);
    const double time = document.at("time").real();
    if (time < 0 || time > kLatestTime) document.at("time").reject("is not a time in seconds since 1970");
    return {document.at("host").text(), document.text_at("boot_id"), time};
}

void read_snapshot(const std::string& name, const std::function<void()>& read) {
    try {
        read();
    } catch (const Error& error) {
        throw Error(cat("cannot use the snapshot ", name, ": ", error.what()));
    }
}

Json counters_json(const Readings& readings, Source source) {
    Json counters = Json::object();
    std::unordered_set<std::string> keys;
    for (const Reading& reading : readings) {
        if (reading.source != source) continue;
        // A driver may give one name twice, which JSON cannot. The second goes by the name that it is shown
        // with.
        const auto [key, is_new] = keys.emplace(reading.name_at_source());
        counters.set_new(is_new ? *key : reading.name, Json::exact(reading.value));
    }
    return counters;
}

Counters counters_in(const JsonInput& parent, std::string_view key) {
    Counters counters;
    for (auto& [name, value] : parent.at(key).members()) counters.push_back({std::move(name), value.whole()});
    return counters;
}

Nanoseconds uptime_in(const JsonInput& parent) {
    return Nanoseconds(static_cast<int64_t>(parent.at("uptime_ns").whole(INT64_MAX)));
}

}  // namespace rdmastat::files
