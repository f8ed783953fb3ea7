#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "commands/fabric/watch.h"
#include "commands/families.h"
#include "commands/recording.h"
#include "fabric/hardware/survey_schedule.h"
#include "files/recording/fabric_format.h"
#include "files/recording/fabric_recorder.h"
#include "host/sampler.h"

namespace rdmastat::commands {
namespace {

using namespace std::chrono_literals;

// Takes the samples of `fabric record`: the rounds of `fabric watch`, and what is read less often.
class FabricSampler {
public:
    FabricSampler(Context& context, const Arguments& arguments, Nanoseconds interval)
        : context_(context),
          arguments_(arguments),
          interval_(interval),
          session_(std::in_place, context, arguments, fabric::NameMap{}) {}

    // Gives what is wrong with a sample that was still worth keeping.
    std::string take(files::FabricRecorder& recorder) {
        if (!session_) session_.emplace(context_, arguments_, fabric::NameMap{});
        try {
            read(recorder);
        } catch (const Error&) {
            // The adapter may have been reset, and its device with it.
            sweep_.reset();
            session_.reset();
            throw;
        }
        recorder.append(*sweep_, tables_);
        const auto fault = sweep_->has_counters() ? std::nullopt : session_->source().local_fault();
        return fault ? fault->message : "";
    }

private:
    Nanoseconds uptime() const { return context_.machine.clock().uptime(); }

    void read(files::FabricRecorder& recorder) {
        // A description or a route can change while no link does, and what was silent may answer again.
        constexpr Nanoseconds kUsualRefresh = 30min;
        constexpr Nanoseconds kRefreshWithGaps = 5min;
        const bool is_refresh = !sweep_ || uptime() >= next_refresh_;
        const bool is_first = !sweep_;
        if (is_refresh) sweep_.reset();
        session_->live().window().reconsider_local_port();
        sweep_ = sweep_links(*session_, sweep_ ? &*sweep_ : nullptr);
        require_sight();

        fabric::Source& source = session_->source();
        const fabric::Topology& topology = *sweep_->topology;
        const size_t print = files::fingerprint_of(topology);
        const bool has_changed = std::exchange(fingerprint_, print) != print;
        if (is_refresh || has_changed) {
            tables_ = {};
            tables_ = source.read_tables(fabric::kManagers | fabric::kForwardingTables);
            const bool has_gaps = !topology.gaps.empty() || !tables_.forwarding_gaps.empty();
            // The subnet manager may not have rerouted yet.
            next_refresh_ = uptime() + (has_changed && !is_first ? 0min
                                        : has_gaps               ? kRefreshWithGaps
                                                                 : kUsualRefresh);
        } else {
            const size_t former = files::fingerprint_of(tables_);
            tables_.managers = source.read_tables(fabric::kManagers).managers;
            if (files::fingerprint_of(tables_) != former) next_refresh_ = uptime();
        }
        require_sight();
        survey(recorder);
    }

    // A fabric that cannot be seen from here must not be recorded as one that has gone.
    void require_sight() {
        if (!session_->live().window().was_cut_off() && !sweep_->topology->links().empty()) return;
        const std::optional<fabric::LocalFault> fault = session_->source().local_fault();
        throw Error(fault ? fault->message : "the local port has no link");
    }

    // What does not fit into half the interval waits for the next.
    void survey(files::FabricRecorder& recorder) {
        // As values, an optical cable takes a kilobyte.
        constexpr size_t kPortsAtOnce = 2000;
        const Nanoseconds deadline = uptime() + interval_ / 2;
        const fabric::Topology& topology = *sweep_->topology;
        const std::vector<uint32_t> nodes = schedule_.due(*sweep_, interval_);
        for (auto next = nodes.begin();
             next != nodes.end() && (next == nodes.begin() || uptime() < deadline);) {
            const auto first = next;
            std::vector<fabric::End> ports;
            for (; next != nodes.end() && ports.size() < kPortsAtOnce; ++next)
                std::ranges::copy(ports_to_survey(topology, *next), std::back_inserter(ports));
            std::ranges::sort(ports);
            const fabric::Survey survey = session_->source().read_survey(
                *sweep_, std::move(ports), fabric::kHardwareTopics | fabric::kCableTopics);
            if (session_->live().window().was_cut_off()) return;
            recorder.take_hardware(topology, survey, uptime());
            for (const uint32_t node : std::span(first, next)) schedule_.note_asked(*sweep_, node);
        }
    }

    Context& context_;
    const Arguments& arguments_;
    Nanoseconds interval_;
    std::optional<FabricSession> session_;
    std::optional<fabric::Sweep> sweep_;
    fabric::Tables tables_;
    size_t fingerprint_ = 0;
    Nanoseconds next_refresh_{};
    fabric::SurveySchedule schedule_;
};

void record_fabric(Context& context, const Arguments& arguments) {
    const Nanoseconds interval = arguments.get(kInterval).value_or(60s);
    FabricSampler sampler(context, arguments, interval);
    const auto via = std::ranges::find(arguments.given(), &kVia, &Arguments::Given::word);
    files::FabricRecorder recorder(*arguments.get(kRecordFolder), host::origin_of(context.machine).host,
                                   {in_seconds(interval), arguments.get(kKeep)},
                                   via != arguments.given().end() ? *via->value : "");
    keep_recording(context, arguments, interval, [&] { return sampler.take(recorder); });
}

constexpr Slot kFabricRecordSlots[] = {
    {&kRecordFolder, Use::kRequired, "Write to DIR/fabric@HOST. The hosts may record into DIR too."},
    {&kInterval, Use::kOptional, "The time between sweeps (60 s)."},
    {&kKeep, Use::kOptional, "Delete its files after this time (14d). The folder remembers it."},
    {&kCount},
    {&kVia}};

constexpr Command kFabricRecordCommands[] = {
    {{"fabric record", kFabricRecordSlots, &kFabric, "Keep a history of the fabric, for 'report' and 'from'.",
      "fabric record /var/lib/rdmastat", kEntersFabric, "rdmastat-fabric-files(8)"},
     record_fabric},
};

}  // namespace

std::span<const Command> fabric_record_commands() { return kFabricRecordCommands; }

}  // namespace rdmastat::commands
