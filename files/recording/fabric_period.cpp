#include "files/recording/fabric_period.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "fabric/compare/comparison.h"
#include "files/recording/fabric_format.h"
#include "files/recording/recording_choice.h"

namespace rdmastat::files {
namespace {

uint64_t capped_sum(uint64_t a, uint64_t b, uint16_t field) {
    const uint64_t most = mad::counter_fields()[field].maximum();
    return a > most - b ? most : a + b;
}

// What one end sends, the other receives.
std::vector<std::optional<size_t>> opposite_fields() {
    const std::span<const mad::CounterField> fields = mad::counter_fields();
    std::vector<std::optional<size_t>> opposite(fields.size());
    for (size_t sent = 0; sent < fields.size(); ++sent) {
        std::string name = fields[sent].key.name;
        const size_t place = name.find("xmit");
        if (fields[sent].group != mad::kTraffic || place == std::string::npos) continue;
        name.replace(place, 4, "rcv");
        for (size_t received = 0; received < fields.size(); ++received) {
            if (fields[received].key.name != name || fields[received].bits != fields[sent].bits) continue;
            opposite[sent] = received;
            opposite[received] = sent;
        }
    }
    return opposite;
}

// Only the rises are this end's own, so it is done for a period alone, and where both samples have that
// cable.
void share_traffic(fabric::Sweep& start, fabric::Sweep& end) {
    const std::vector<std::optional<size_t>> opposite = opposite_fields();
    const auto take_from_peer = [&](fabric::Sweep& sweep, fabric::End side) {
        const fabric::PortCounters& peer = *sweep.find(*sweep.topology->port(side).peer);
        fabric::PortCounters& port =
            *std::ranges::lower_bound(sweep.ports, side, {}, &fabric::PortCounters::end);
        for (size_t i = 0; i < peer.fields().size(); ++i) {
            if (const std::optional<size_t> field = opposite[peer.fields()[i]])
                port.set(*field, peer.values()[i]);
        }
        port.shrink();
    };
    const fabric::NodeIndex nodes(*start.topology);
    for (const fabric::PortCounters& port : end.ports) {
        if (!end.has_traffic_at_peer(port)) continue;
        const std::optional<fabric::End> same = nodes.find(*end.topology, port.end);
        const fabric::PortCounters* then = same ? start.find(*same) : nullptr;
        if (then == nullptr || !start.has_traffic_at_peer(*then) ||
            start.topology->port(*same).peer != nodes.find(*end.topology, *end.topology->port(port.end).peer))
            continue;
        take_from_peer(start, *same);
        take_from_peer(end, port.end);
    }
}

// A reading less itself would show a bad cable as clean. Without the first, its rates are since the last
// clear.
void drop_unrepeated_counts(fabric::Sweep& start, const fabric::Sweep& end) {
    const fabric::NodeIndex nodes(*start.topology);
    for (const auto& [side, now] : end.survey.ports) {
        const std::optional<fabric::End> same = nodes.find(*end.topology, side);
        const auto then = same ? start.survey.ports.find(*same) : start.survey.ports.end();
        if (then != start.survey.ports.end() && then->second.uptime == now.uptime)
            then->second.signal.counts = {};
    }
}

}  // namespace

std::optional<HostFiles> fabric_recording_at(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code unknown;
    if (is_fabric_recording(path) && fs::is_regular_file(path, unknown)) {
        HostFiles one{path, fs::absolute(path, unknown).parent_path()};
        list_recordings(one);
        std::erase_if(one.recordings, [&](const RecordingFile& file) {
            return file.samples_name() != fs::path(path).filename();
        });
        return one.recordings.empty() ? std::nullopt : std::optional(std::move(one));
    }
    if (path == "-" || !fs::is_directory(path, unknown)) return std::nullopt;
    std::vector<HostFiles> fabrics = fabrics_in({path});
    if (fabrics.empty()) return std::nullopt;
    const std::vector<std::string> problems = fabrics.front().problems;
    std::erase_if(fabrics, [](const HostFiles& one) { return one.recordings.empty(); });
    if (fabrics.empty()) throw Error(problems.front());
    if (fabrics.size() > 1)
        throw Error(cat(path, " has ", fabrics.size(),
                        " recordings of a fabric; name one: ", join(fabrics, ", ", &HostFiles::folder)));
    fabrics.front().name = path;
    return std::move(fabrics.front());
}

fabric::SavedFabric last_sample_of(const HostFiles& recording) {
    // The last file may have no whole sample yet.
    const double end = last_time_of(recording);
    FabricPlayback playback = play_fabric(recording, {end, end + 1});
    while (playback.next()) {
    }
    std::optional<fabric::SavedFabric> last = playback.take_last();
    for (const SampleFiles::Damage& damage : playback.take_damage()) {
        if (!damage.is_cut_off || !last) throw Error(damage.message);
    }
    if (!last) throw Error(recording.name + " has no sample");
    last->name = recording.name;
    return std::move(*last);
}

FabricPeriod::FabricPeriod(const FabricSample& first)
    : first_(first.fabric.sweep), first_tables_(first.fabric.tables) {
    // Two samples of one topology are what ibdiagnet's file has, which cannot tell that nothing has changed.
    first_.topology = std::make_shared<fabric::Topology>(*first_.topology);
    add(first.fabric.sweep);
}

void FabricPeriod::add(const fabric::Sweep& sweep) {
    if (std::exchange(topology_, sweep.topology) != sweep.topology) {
        by_node_.assign(topology_->nodes.size(), nullptr);
        for (const auto& [guid, node] : nodes_by_guid(*topology_)) {
            by_node_[node] = &tracks_[guid];
            by_node_[node]->resize(std::max(by_node_[node]->size(), topology_->nodes[node].ports.size()));
        }
    }
    for (const fabric::PortCounters& port : sweep.ports) {
        if (port.empty() || by_node_[port.end.node] == nullptr) continue;
        auto& [last, lost] = (*by_node_[port.end.node])[port.end.port];
        for (size_t now = 0, then = 0; now < port.fields().size() && then < last.fields().size();) {
            const uint16_t field = port.fields()[now];
            const uint16_t former = last.fields()[then];
            if (field == former && port.values()[now] < last.values()[then] &&
                mad::counter_fields()[field].key.kind() != Kind::kGauge)
                lost[field] = capped_sum(lost[field], last.values()[then], field);
            if (field <= former) ++now;
            if (field >= former) ++then;
        }
        last = port;
    }
}

size_t FabricPeriod::cleared_ports() const {
    size_t count = 0;
    for (const auto& [guid, ports] : tracks_)
        count += static_cast<size_t>(
            std::ranges::count_if(ports, [](const Track& port) { return !port.lost.empty(); }));
    return count;
}

fabric::SavedFabric FabricPeriod::finish(fabric::SavedFabric last) && {
    for (fabric::PortCounters& port : last.sweep.ports) {
        if (by_node_[port.end.node] == nullptr) continue;
        const std::map<uint16_t, uint64_t>& lost = (*by_node_[port.end.node])[port.end.port].lost;
        for (size_t i = 0; i < port.fields().size(); ++i) {
            if (const auto found = lost.find(port.fields()[i]); found != lost.end())
                port.replace(i, capped_sum(port.values()[i], found->second, found->first));
        }
    }
    tracks_.clear();
    share_traffic(first_, last.sweep);
    drop_unrepeated_counts(first_, last.sweep);
    last.earlier = std::move(first_);
    last.earlier_tables = std::move(first_tables_);
    return last;
}

}  // namespace rdmastat::files
