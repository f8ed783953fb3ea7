#include "files/recording/fabric_recorder.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/gzip.h"
#include "files/limits.h"
#include "files/recording/fabric_format.h"

namespace rdmastat::files {
namespace {

int64_t whole_milliseconds(Nanoseconds time) {
    return std::chrono::round<std::chrono::milliseconds>(time).count();
}

std::string header_line(const fabric::Sweep& sweep, double interval) {
    Json json = Json::object();
    json.set("format", kFabricRecordingFormat)
        .set("version", kFabricRecordingVersion)
        .set("interval", interval)
        .set("host", sweep.origin.host)
        .set("boot_id", sweep.origin.boot_id)
        .set("time", sweep.origin.time)
        .set("uptime", in_seconds(sweep.uptime));
    return json.text() + '\n';
}

// In pieces, since with the routes it would be the most that the recorder holds.
void write_topology_line(const JsonWriter::Sink& sink, const fabric::Sweep& sweep,
                         const fabric::Tables& tables) {
    require_readable("sample", 0, [&] { require_within_limits(*sweep.topology); });
    write_fabric_snapshot(
        [&](std::string_view piece) {
            for (const std::string_view part : split(piece, '\n')) sink(part);
        },
        {sweep.origin, sweep.uptime, sweep.topology, {}}, tables);
    sink("\n");
}

// Zeros at the end of a port's rises are left out, so the counters that seldom move come last.
std::vector<size_t> busiest_first(const std::vector<uint16_t>& fields) {
    std::vector<size_t> order(fields.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t place) {
        const mad::CounterField& field = mad::counter_fields()[fields[place]];
        return field.key.role() == Role::kTransmitWait ? 0 : field.group == mad::kTraffic ? 1 : 2;
    });
    return order;
}

}  // namespace

FabricRecorder::FabricRecorder(std::string folder, const std::string& host, RecordingSettings settings,
                               const std::string& port)
    : interval_(settings.interval), writer_(std::move(folder), host, settings, port) {}

void FabricRecorder::take_hardware(const fabric::Topology& topology, const fabric::Survey& survey,
                                   Nanoseconds uptime) {
    std::set<uint32_t> nodes;
    for (const auto& [node, hardware] : survey.nodes) nodes.insert(node);
    for (const auto& [end, signal] : survey.ports) nodes.insert(end.node);
    for (const fabric::Gap& gap : survey.gaps) nodes.insert(gap.where.node);
    // What a node no longer tells may no longer be true.
    for (const auto& [skip, topics] : survey.skipped) {
        if (hardware_lines_.contains(topology.nodes[skip.second].info.guid)) nodes.insert(skip.second);
    }
    for (const uint32_t node : nodes) {
        const mad::Guid guid = topology.nodes[node].info.guid;
        (hardware_lines_[guid] = Gzip().compress(hardware_line(topology, survey, node, uptime), true))
            .shrink_to_fit();
        unwritten_.insert(guid);
    }
}

std::string FabricRecorder::shapes_line(const fabric::Sweep& sweep, const std::vector<fabric::End>& ends) {
    std::map<Shape, std::vector<size_t>> changed;
    Shape shape;
    for (size_t number = 0; number < ends.size(); ++number) {
        const fabric::PortCounters none(ends[number]);
        const fabric::PortCounters* found = sweep.find(ends[number]);
        const fabric::PortCounters& port = found != nullptr ? *found : none;
        shape.fields = port.fields();
        shape.failure = port.failure;
        shape.is_unanswered = port.is_unanswered;
        shape.tick = port.tick;
        if (ports_[number].shape == nullptr || ports_[number].shape->first != shape)
            changed[shape].push_back(number);
    }
    if (changed.empty()) return "";
    Json list = Json::array();
    for (const auto& [fresh, numbers] : changed) {
        const auto& known = *shapes_.try_emplace(fresh, busiest_first(fresh.fields)).first;
        std::vector<uint16_t> fields;
        for (const size_t place : known.second) fields.push_back(known.first.fields[place]);
        Json json = Json::object();
        json.set("layout", layout_json(fields)).set("ports", numbers).set("tick", fresh.tick);
        if (!fresh.failure.empty()) json.set("error", fresh.failure);
        if (fresh.is_unanswered) json.set("silent", true);
        list.add(std::move(json));
        for (const size_t number : numbers) ports_[number] = {&known, std::vector<uint64_t>(fields.size())};
    }
    return Json::object().set("shapes", std::move(list)).text() + '\n';
}

std::string FabricRecorder::counters_line(const fabric::Sweep& sweep, const std::vector<fabric::End>& ends) {
    int64_t clock = whole_milliseconds(sweep.uptime);
    std::string line = cat('[', static_cast<int64_t>(sweep.origin.time * 1000), ',', clock);
    for (size_t number = 0; number < ends.size(); ++number) {
        Written& written = ports_[number];
        if (written.values.empty()) continue;
        const fabric::PortCounters& port = *sweep.find(ends[number]);
        const int64_t read = whole_milliseconds(port.uptime);
        rdmastat::append(line, ",[", read - std::exchange(clock, read));
        size_t needed = line.size();
        for (const size_t place : written.shape->second) {
            const uint64_t value = port.values()[place];
            const auto rise = static_cast<int64_t>(value - std::exchange(written.values[place], value));
            rdmastat::append(line, ',', rise);
            if (rise != 0) needed = line.size();
        }
        line.resize(needed);
        line += ']';
    }
    line += "]\n";
    return line;
}

std::string FabricRecorder::pack(const fabric::Sweep& sweep, const fabric::Tables& tables, bool starts_file) {
    Gzip gzip(Gzip::Content::kNumbers);
    std::string member;
    size_t unpacked = 0;
    const auto add = [&](std::string_view line) {
        require_readable("sample", unpacked += line.size(), [] {});
        member += gzip.compress(line, false);
    };
    if (starts_file) add(header_line(sweep, interval_));
    const std::vector<fabric::End> ends = sweep.topology->counting_ports();
    const std::pair fingerprints(fingerprint_of(*sweep.topology), fingerprint_of(tables));
    if (starts_file || fingerprints != fingerprints_) {
        fingerprints_ = fingerprints;
        ports_.assign(ends.size(), {});
        shapes_.clear();
        write_topology_line(add, sweep, tables);
    }
    const std::map<mad::Guid, uint32_t> nodes = nodes_by_guid(*sweep.topology);
    std::erase_if(hardware_lines_, [&](const auto& entry) { return !nodes.contains(entry.first); });
    for (const auto& [guid, packed] : hardware_lines_) {
        if (starts_file || unwritten_.contains(guid))
            add(gunzipped(packed, "a node's hardware", kMostFileBytes));
    }
    unwritten_.clear();
    add(shapes_line(sweep, ends));
    add(counters_line(sweep, ends));
    member += gzip.compress("", true);
    return member;
}

void FabricRecorder::append(const fabric::Sweep& sweep, const fabric::Tables& tables) {
    take_hardware(*sweep.topology, sweep.survey, sweep.uptime);
    const bool starts_file = writer_.begin_sample(sweep.origin, sweep.uptime);
    try {
        writer_.write(pack(sweep, tables, starts_file));
    } catch (const Error&) {
        // A copy of what a reader knows, to go back to, would take as much memory again.
        writer_.end_file();
        throw;
    }
}

}  // namespace rdmastat::files
