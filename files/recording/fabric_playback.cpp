#include "files/recording/fabric_playback.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "files/fabric/fabric_file.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/fabric/fabric_snapshot_tables.h"
#include "files/limits.h"
#include "files/recording/fabric_format.h"
#include "files/recording/number_list.h"
#include "files/recording/recording_choice.h"
#include "files/snapshot_parts.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using fabric::PortCounters;

// In milliseconds: an uptime whose nanoseconds can still be added to another's.
constexpr int64_t kLongestUptime = 4'000'000'000'000;

// Room for a switch with 255 optical cables, and for the numbers of all ports.
constexpr size_t kMostLineValues = 2 * kMostPorts;

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

// The last line has the counters.
double time_of_sample(std::string_view text) {
    text = trim(text);
    NumberList list(text.substr(text.rfind('\n') + 1));
    list.expect('[');
    return static_cast<double>(list.number(0, kLatestSampleTime)) / 1000;
}

struct FileHeader {
    Uptime start;
    double interval;
};

FileHeader header_in(std::string_view line) {
    const JsonInput header = JsonInput::parse(line, kMostLineValues);
    if (header.text_at("format") != kFabricRecordingFormat) throw Error("it is no recording of a fabric");
    const double interval = interval_in(header, kFabricRecordingVersion);
    return {{{header.at("host").text(), header.text_at("boot_id"), header.at("time").real()},
             header.at("uptime").real()},
            interval};
}

std::optional<FileHeader> header_of(const std::string& path) {
    constexpr size_t kLongestHeader = 4096;
    try {
        std::string bytes;
        InputFile(path).read_more(bytes);
        std::string_view unread = bytes;
        std::string text;
        Gunzip().unpack(unread, text, kLongestHeader);
        return header_in(text.substr(0, text.find('\n')));
    } catch (const Error&) {
        return std::nullopt;
    }
}

// For the same nodes in another topology.
fabric::Survey renumbered(fabric::Survey old, const fabric::Topology& then, const fabric::Topology& now,
                          const std::map<mad::Guid, uint32_t>& nodes) {
    const auto same = [&](End end) -> std::optional<End> {
        const auto found = nodes.find(then.node(end).info.guid);
        if (found == nodes.end() || end.port > now.nodes[found->second].info.ports) return std::nullopt;
        return End{found->second, end.port};
    };
    fabric::Survey survey;
    for (auto& [node, hardware] : old.nodes) {
        if (const std::optional<End> end = same({node, 0})) survey.nodes[end->node] = std::move(hardware);
    }
    while (!old.ports.empty()) {
        auto entry = old.ports.extract(old.ports.begin());
        const std::optional<End> end = same(entry.key());
        if (!end) continue;
        entry.key() = *end;
        survey.ports.insert(std::move(entry));
    }
    for (fabric::Gap& gap : old.gaps) {
        if (const std::optional<End> end = same(gap.where))
            survey.gaps.push_back({*end, std::move(gap.message)});
    }
    return survey;
}

}  // namespace

FabricPlayback::FabricPlayback(std::vector<SampleFiles::File> files, Period period, fabric::NameMap names)
    : files_(std::move(files), kMostFileBytes), period_(period), names_(std::move(names)) {}

bool FabricPlayback::next() {
    if (!advance()) return false;
    was_given_ = true;
    const std::optional<fabric::Sweep>& before = sample_.before;
    const fabric::Sweep& now = sample_.fabric.sweep;
    sample_.gap.reset();
    if (before && is_gap(now.origin.time - before->origin.time, sample_.interval))
        sample_.gap = {before->origin.time, now.origin.time};
    return true;
}

bool FabricPlayback::advance() {
    bool has_new = false;
    while (std::exchange(has_unused_text_, false) || files_.next()) {
        try {
            // Before the time, which a later version may keep elsewhere.
            std::string_view text = files_.text();
            const auto header = files_.has_begun() ? std::nullopt : std::optional(header_in(take_line(text)));
            const double time = time_of_sample(text) - files_.file().clock_lead;
            if (time > period_.to) {
                files_.skip_file();
                continue;
            }
            if (has_new && time > period_.from) return has_unused_text_ = true;
            fabric::Sweep& sweep = sample_.fabric.sweep;
            if (std::exchange(was_given_, false)) {
                fabric::Sweep& before = sample_.before ? *sample_.before : sample_.before.emplace();
                std::tie(before.origin, before.uptime, before.topology, before.ports) =
                    std::tie(sweep.origin, sweep.uptime, sweep.topology, sweep.ports);
                sample_.surveyed.clear();
            }
            if (header)
                std::tie(sweep.origin, sample_.interval) = std::tie(header->start.origin, header->interval);
            has_new = is_intact_ = false;
            take_sample(text, time);
            has_new = is_intact_ = true;
            if (time > period_.from) break;
        } catch (const Error& error) {
            files_.reject(error.what());
        }
    }
    return has_new;
}

void FabricPlayback::take_sample(std::string_view text, double time) {
    const bool starts_file = !files_.has_begun();
    const auto is_topology = [](std::string_view line) { return line.starts_with(R"({"format")"); };
    if (starts_file && !is_topology(text)) throw Error("it does not start with a topology");
    if (is_topology(text)) take_topology(take_line(text));

    std::map<size_t, mad::Guid> unrepeated;
    for (const auto& [guid, node] : surveyed_) {
        if (starts_file) unrepeated.emplace(node.hash, guid);
    }
    bool has_shapes = false;
    while (text.starts_with('{')) {
        const std::string_view line = take_line(text);
        const size_t hash = std::hash<std::string_view>{}(line);
        if (unrepeated.erase(hash) > 0) continue;
        const JsonInput object = JsonInput::parse(line, kMostLineValues);
        if (const std::optional<JsonInput> shapes = object.find("shapes")) {
            if (std::exchange(has_shapes, true)) shapes->reject("stands twice in a sample");
            take_shapes(*shapes);
        } else if (object.find("guid")) {
            take_hardware(object, hash);
        }
    }
    // Or else what is known at some time would depend on where the reading began.
    for (const auto& [hash, guid] : unrepeated) {
        if (surveyed_[guid].hash != hash) continue;
        forget_hardware(nodes_.at(guid));
        surveyed_.erase(guid);
    }
    take_counters(text);
    advance_uptimes();
    sample_.fabric.sweep.origin.time = time;
    files_.accept(time);
}

void FabricPlayback::take_topology(std::string_view line) {
    fabric::SavedFabric saved = parse_fabric_snapshot(line, "in it");
    complete_fabric(saved, names_);
    fabric::Sweep& sweep = sample_.fabric.sweep;
    if (const size_t print = fingerprint_of(saved.topology());
        std::exchange(topology_fingerprint_, print) != print || !sweep.topology) {
        nodes_ = nodes_by_guid(saved.topology());
        if (sweep.topology)
            sweep.survey = renumbered(std::move(sweep.survey), *sweep.topology, saved.topology(), nodes_);
        std::erase_if(surveyed_, [&](const auto& entry) { return !nodes_.contains(entry.first); });
        sample_.surveyed.clear();
        sweep.topology = saved.sweep.topology;
        ends_ = sweep.topology->counting_ports();
    }
    sample_.fabric.tables = std::move(saved.tables);
    sweep.ports.clear();
    shapes_.clear();
}

void FabricPlayback::forget_hardware(uint32_t node) {
    fabric::Survey& survey = sample_.fabric.sweep.survey;
    survey.nodes.erase(node);
    survey.ports.erase(survey.ports.lower_bound({node, 0}), survey.ports.lower_bound({node + 1, 0}));
    std::erase_if(survey.gaps, [&](const fabric::Gap& gap) { return gap.where.node == node; });
}

void FabricPlayback::take_hardware(const JsonInput& line, size_t hash) {
    const auto found = nodes_.find(guid_in(line.at("guid")));
    if (found == nodes_.end()) line.at("guid").reject("is of no node in the topology");
    const auto [guid, node] = *found;
    forget_hardware(node);
    // If the line is wrong, the next file still finds that there is something to forget.
    Surveyed& known = surveyed_[guid];
    known = {~hash, std::nullopt, known.uptime};
    add_hardware_line(line, sample_.fabric.topology(), node, sample_.fabric.sweep.survey);
    if (const fabric::Hardware* hardware = sample_.fabric.sweep.survey.hardware_of(node);
        hardware != nullptr && hardware->general.uptime)
        known.booted = in_seconds(uptime_in(line)) - *hardware->general.uptime;
    known.hash = hash;
    sample_.surveyed.push_back(node);
}

// An uptime that lagged behind, or fell by the error of a new reading, would be taken for a reboot.
void FabricPlayback::advance_uptimes() {
    constexpr double kMostError = 60;
    fabric::Sweep& sweep = sample_.fabric.sweep;
    for (auto& [guid, known] : surveyed_) {
        if (!known.booted) continue;
        const double uptime = std::clamp<double>(in_seconds(sweep.uptime) - *known.booted, 0, UINT32_MAX);
        if (uptime > known.uptime || uptime < known.uptime - kMostError) known.uptime = uptime;
        sweep.survey.nodes[nodes_.at(guid)].general.uptime = static_cast<uint32_t>(known.uptime);
    }
}

void FabricPlayback::take_shapes(const JsonInput& list) {
    // A reason is copied for each of its ports.
    constexpr size_t kLongestReason = 1000;
    std::vector<std::shared_ptr<const Shape>> fresh(ends_.size());
    for (const JsonInput& item : list.items()) {
        const CounterLayout layout = layout_in(item.at("layout"));
        Shape shape{PortCounters({}), {}};
        shape.at_zero.failure = item.text_at("error").value_or("").substr(0, kLongestReason);
        if (const std::optional<JsonInput> flag = item.find("silent"))
            shape.at_zero.is_unanswered = flag->flag();
        if (const std::optional<JsonInput> tick = item.find("tick"))
            shape.at_zero.tick = static_cast<uint8_t>(tick->whole(UINT8_MAX));
        for (const std::optional<size_t> field : layout) {
            if (field) shape.at_zero.set(*field, 0);
        }
        const std::vector<uint16_t>& fields = shape.at_zero.fields();
        for (const std::optional<size_t> field : layout) {
            const auto found = field ? std::ranges::find(fields, *field) : fields.end();
            shape.places.push_back(found != fields.end() ? std::optional<size_t>(found - fields.begin())
                                                         : std::nullopt);
        }
        const auto shared = std::make_shared<const Shape>(std::move(shape));
        for (const JsonInput& number : item.at("ports").items()) {
            if (number.whole() >= ends_.size()) number.reject("is no port of the topology");
            fresh[number.whole()] = shared;
        }
    }
    std::vector<PortCounters>& ports = sample_.fabric.sweep.ports;
    std::vector<PortCounters> old_ports = std::exchange(ports, {});
    const auto old_shapes = std::exchange(shapes_, {});
    ports.reserve(ends_.size());
    for (size_t number = 0, old = 0; number < ends_.size(); ++number) {
        const bool was_there = old < old_ports.size() && old_ports[old].end == ends_[number];
        if (const auto& shape = fresh[number];
            shape && !(shape->places.empty() && shape->at_zero.failure.empty())) {
            ports.emplace_back(shape->at_zero).end = ends_[number];
            shapes_.push_back(shape);
        } else if (!shape && was_there) {
            ports.push_back(std::move(old_ports[old]));
            shapes_.push_back(old_shapes[old]);
        }
        if (was_there) ++old;
    }
}

void FabricPlayback::take_counters(std::string_view line) {
    const std::span<const mad::CounterField> fields = mad::counter_fields();
    fabric::Sweep& sweep = sample_.fabric.sweep;
    NumberList list(line);
    list.expect('[');
    list.number(0, kLatestSampleTime);
    list.expect(',');
    int64_t clock = list.number(0, kLongestUptime);
    sweep.uptime = std::chrono::milliseconds(clock);
    for (size_t i = 0; i < sweep.ports.size(); ++i) {
        if (shapes_[i]->places.empty()) continue;
        PortCounters& port = sweep.ports[i];
        list.expect(',');
        list.expect('[');
        clock += list.number(-clock, kLongestUptime - clock);
        port.uptime = std::chrono::milliseconds(clock);
        for (const std::optional<size_t> place : shapes_[i]->places) {
            if (!list.take(',')) break;
            const auto rise = static_cast<uint64_t>(list.number(INT64_MIN, INT64_MAX));
            if (!place) continue;
            const uint64_t value = port.values()[*place] + rise;
            if (value > fields[port.fields()[*place]].maximum()) throw Error("a counter is past its width");
            port.replace(*place, value);
        }
        list.expect(']');
    }
    list.expect(']');
}

std::optional<fabric::SavedFabric> FabricPlayback::take_last() {
    if (!std::exchange(is_intact_, false)) return std::nullopt;
    return std::move(sample_.fabric);
}

FabricPlayback play_fabric(const HostFiles& recording, Period period, fabric::NameMap names) {
    return {FileChoice(recording, period, std::nullopt).files(), period, std::move(names)};
}

double interval_of_fabric(const HostFiles& recording) {
    for (size_t i = recording.recordings.size(); i-- > 0;) {
        if (const auto header = header_of(cat(recording.folder, '/', recording.recordings[i].samples_name())))
            return header->interval;
    }
    return 0;
}

std::optional<Uptime> start_of_fabric_file(const std::string& path) {
    const std::optional<FileHeader> header = header_of(path);
    return header ? std::optional(header->start) : std::nullopt;
}

std::optional<double> end_of_fabric_file(const std::string& path) {
    std::optional<double> end;
    for (SampleFiles files({{path}}, kMostFileBytes); files.next();) {
        try {
            end = time_of_sample(files.text());
        } catch (const Error&) {
            break;
        }
    }
    return end;
}

}  // namespace rdmastat::files
