#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "base/text.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/recording/fabric_playback.h"
#include "tests/support/history.h"
#include "tests/support/recorded_fabric.h"

namespace rdmastat::test {
namespace {

class FabricRecording : public History {
protected:
    static double minute(double number) { return kStart + 60 * number; }

    files::HostFiles recording() const { return files::fabrics_in({folder}).at(0); }
    files::FabricPlayback play(double from = 0, double to = 1e6) const {
        return files::play_fabric(recording(), {minute(from), minute(to)});
    }
    std::string path_of(size_t file) const {
        return cat(recording().folder, '/', recording().recordings.at(file).samples_name());
    }

    // The minutes of the samples.
    std::string minutes(double from = 0, double to = 1e6) const {
        std::vector<std::string> all;
        for (files::FabricPlayback playback = play(from, to); playback.next();)
            all.push_back(compact((playback.sample().time() - kStart) / 60));
        return join(all, " ");
    }

    std::string serial_at(double when, const std::string& node, uint8_t port) const {
        files::FabricPlayback playback = play(when, when);
        if (!playback.next()) return "no sample";
        const fabric::Sweep& sweep = playback.sample().fabric.sweep;
        for (const auto& [end, signal] : sweep.survey.ports) {
            if (sweep.topology->node(end).name() == node && end.port == port)
                return *signal.signal.module->serial;
        }
        return "none";
    }

    RecordedFabric made{folder, kStart};
};

std::string counters_text(const fabric::Sweep& sweep) {
    std::string text;
    for (const fabric::PortCounters& port : sweep.ports) {
        append(text, sweep.topology->name_of(port.end), ' ', port.failure, port.is_unanswered ? '?' : ' ',
               join(port.fields(), ","), ' ', join(port.values(), ","), '\n');
    }
    return text;
}

TEST_F(FabricRecording, EachSampleIsReadAsItWasWritten) {
    const fabric::End port = made.end("leaf1", 3);
    const fabric::PortCounters answering = *made.sweep.find(port);
    const auto its = [&] { return std::ranges::find(made.sweep.ports, port, &fabric::PortCounters::end); };
    std::vector<std::string> written;
    for (int sample = 0; sample < 40; ++sample) {
        if (sample == 2) made.set(port, "symbol_error", UINT64_MAX);
        if (sample == 3) made.set(port, "symbol_error", 1);
        if (sample == 4) (*its() = fabric::PortCounters(port)).failure = "no answer";
        if (sample == 5) its()->is_unanswered = true;
        if (sample == 6) *its() = answering;
        if (sample == 7) made.unplug(port);
        if (sample == 8) made.sweep.ports.erase(its());
        if (sample == 9) made.tables.forwarding->at(0)->ports[1] = 4;
        if (sample == 10) made.new_topology();
        written.push_back(counters_text(made.sweep));
        made.run(1);
    }
    ASSERT_EQ(recording().recordings.size(), 2);
    files::FabricPlayback playback = play();
    for (size_t number = 0; number < written.size(); ++number) {
        ASSERT_TRUE(playback.next());
        const files::FabricSample& sample = playback.sample();
        EXPECT_EQ(counters_text(sample.fabric.sweep), written[number]) << number;
        EXPECT_EQ(sample.before ? counters_text(*sample.before) : "", number > 0 ? written[number - 1] : "");
        EXPECT_EQ(sample.has_new_topology, number == 0 || number == 7) << number;
        EXPECT_EQ(sample.has_new_tables, number == 0 || number == 9) << number;
        EXPECT_EQ(sample.surveyed.size(), number == 0 ? 14 : 0) << number;
        EXPECT_EQ(sample.fabric.sweep.survey.ports.size(), 32);
        EXPECT_FALSE(sample.gap);
    }
    EXPECT_FALSE(playback.next());
    EXPECT_THAT(playback.take_damage(), testing::IsEmpty());
    const fabric::SavedFabric& last = playback.sample().fabric;
    EXPECT_EQ(files::fabric_snapshot_text({{}, {}, last.sweep.topology, {}}, last.tables),
              files::fabric_snapshot_text({{}, {}, made.sweep.topology, {}}, made.tables));
}

TEST_F(FabricRecording, APeriodStartsWithTheSampleBeforeIt) {
    made.run(35);
    made.pause(600);
    made.run(2);
    EXPECT_EQ(minutes(2.5, 5), "2 3 4 5");
    EXPECT_EQ(minutes(29.9, 31), "29 30 31");
    EXPECT_EQ(minutes(30, 30), "30");
    EXPECT_EQ(minutes(-5, 1), "0 1");
    EXPECT_EQ(minutes(-5, -1), "");
    files::FabricPlayback playback = play(40);
    ASSERT_TRUE(playback.next() && playback.next());
    EXPECT_EQ(playback.sample().gap->from, minute(34));
    EXPECT_EQ(playback.sample().gap->to, minute(45));
}

TEST_F(FabricRecording, ACableIsTheOneThatWasLastRead) {
    const std::string first = cat("MT", 1000 * made.end("leaf1", 1).node + 1);
    made.run(3);
    made.serials[made.end("leaf1", 1)] = "NEW";
    made.survey(made.end("leaf1", 1).node);
    made.run(3);
    // The switches get other numbers.
    fabric::Topology& topology = made.new_topology();
    topology.nodes[0].description = "zebra";
    topology.sort();
    made.run(30);
    EXPECT_EQ(serial_at(2.9, "leaf1", 1), first);
    for (const double when : {3, 7, 33}) EXPECT_EQ(serial_at(when, "leaf1", 1), "NEW") << when;

    fabric::Survey silent;
    silent.skipped[{fabric::SkipReason::kSilence, made.end("leaf1", 1).node}] = fabric::kModules;
    made.recorder.take_hardware(topology, silent);
    made.run(1);
    EXPECT_EQ(serial_at(36, "leaf1", 1), "none");
}

TEST_F(FabricRecording, ItIsNoHost) {
    host("admin").run(7);
    now_is(7);
    const Result alone = report();
    EXPECT_EQ(alone.status, 0) << "the fabric's recorder has only its lock so far";
    made.run(2);
    EXPECT_EQ(files::hosts_in({folder}).size(), 1);
    EXPECT_EQ(view("watch from " + folder).status, 0);
    std::filesystem::rename(folder + "/fabric@admin", folder + "/night");
    EXPECT_EQ(files::hosts_in({folder}).size(), 1);
    EXPECT_EQ(minutes(), "0 1");
    EXPECT_THAT(view("watch from " + folder + "/night"), fails_with("only the fabric"));
}

TEST_F(FabricRecording, EachFabricOfAHostHasItsOwnLock) {
    EXPECT_THAT(
        [&] {
            files::FabricRecorder(folder, "admin", {60, std::nullopt});
        },
        testing::ThrowsMessage<Error>(HasSubstr("another recorder is writing to")));
    const files::FabricRecorder second(folder, "admin", {60, std::nullopt}, "mlx5_1/1");
    EXPECT_EQ(files::fabrics_in({folder}).at(1).name, "fabric@admin@mlx5_1-1");
}

TEST_F(FabricRecording, ACutLosesOneSample) {
    made.run(32);
    std::filesystem::resize_file(path_of(0), std::filesystem::file_size(path_of(0)) - 20);
    EXPECT_EQ(minutes(27), "27 28 30 31");
    files::FabricPlayback playback = play();
    while (playback.next()) {
    }
    const std::vector<files::SampleFiles::Damage> damage = playback.take_damage();
    ASSERT_EQ(damage.size(), 1);
    EXPECT_TRUE(damage[0].is_cut_off);
    EXPECT_EQ(damage[0].time, minute(28));
}

TEST_F(FabricRecording, AFullDiskSpoilsNothing) {
    made.run(2);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{100, usual.rlim_max};
    const auto handler = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    made.serials[made.end("leaf1", 1)] = "NEW";
    made.survey(made.end("leaf1", 1).node);
    for (int attempt = 0; attempt < 3; ++attempt) EXPECT_THROW(made.run(1), Error);
    setrlimit(RLIMIT_FSIZE, &usual);
    static_cast<void>(signal(SIGXFSZ, handler));
    const std::string written = counters_text(made.sweep);
    made.run(1);
    EXPECT_EQ(minutes(), "0 1 2");
    EXPECT_EQ(recording().recordings.size(), 2);
    EXPECT_EQ(serial_at(2, "leaf1", 1), "NEW");
    files::FabricPlayback playback = play(2);
    ASSERT_TRUE(playback.next());
    EXPECT_EQ(counters_text(playback.sample().fabric.sweep), written);
}

TEST_F(FabricRecording, OldFilesGoByTheClockThatNobodySets) {
    made.run(1);
    made.sweep.origin.time += 400 * 86400;
    made.run(1);
    EXPECT_EQ(recording().recordings.size(), 2);
    made.pause(15 * 86400);
    made.run(1);
    EXPECT_EQ(recording().recordings.size(), 1);
}

}  // namespace
}  // namespace rdmastat::test
