#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "base/text.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/recording/fabric_format.h"
#include "files/recording/fabric_playback.h"
#include "tests/support/history.h"
#include "tests/support/json.h"
#include "tests/support/recorded_fabric.h"
#include "tests/support/scripted_mellanox.h"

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

    // With the clock at the last sample. The words follow `from DIR`.
    Result ask(const std::string& command, const std::string& words = "") {
        clock.pass(
            std::chrono::seconds(static_cast<int64_t>(made.sweep.origin.time - 60 - clock.calendar_time())));
        return run(cat(command, " from ", folder, ' ', words));
    }

    RecordedFabric made{folder, kStart};
};

std::string counters_text(const fabric::Sweep& sweep) {
    std::string text;
    for (const fabric::PortCounters& port : sweep.ports) {
        append(text, sweep.topology->name_of(port.end), ' ', port.failure, port.is_unanswered ? '?' : ' ',
               join(port.fields(), ","), ' ', join(port.values(), ","), ' ', port.tick.value_or(255), '\n');
    }
    return text;
}

TEST_F(FabricRecording, EachSampleIsReadAsItWasWritten) {
    const fabric::End port = made.end("leaf1", 3);
    const fabric::PortCounters answering = *made.sweep.find(port);
    const auto its = [&] { return std::ranges::find(made.sweep.ports, port, &fabric::PortCounters::end); };
    std::vector<std::string> written;
    for (int sample = 0; sample < 40; ++sample) {
        if (sample == 1) its()->tick = 3;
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
    for (size_t number = 0, tables = 0; number < written.size(); ++number) {
        ASSERT_TRUE(playback.next());
        const files::FabricSample& sample = playback.sample();
        EXPECT_EQ(counters_text(sample.fabric.sweep), written[number]) << number;
        EXPECT_EQ(sample.before ? counters_text(*sample.before) : "", number > 0 ? written[number - 1] : "");
        EXPECT_EQ(sample.before && sample.before->topology != sample.fabric.sweep.topology, number == 7)
            << number;
        const size_t print = files::fingerprint_of(sample.fabric.tables);
        EXPECT_EQ(std::exchange(tables, print) != print, number == 0 || number == 9) << number;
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
    made.recorder.take_hardware(topology, silent, made.sweep.uptime);
    made.run(1);
    EXPECT_EQ(serial_at(36, "leaf1", 1), "none");
}

TEST_F(FabricRecording, ItIsNoHost) {
    host("admin").run(7);
    now_is(7);
    EXPECT_EQ(files::hosts_and_fabrics_in({folder}).hosts.size(), 1)
        << "the fabric's recorder has only its lock so far";
    made.run(2);
    EXPECT_EQ(files::hosts_and_fabrics_in({folder}).hosts.size(), 1);
    EXPECT_EQ(view("watch from " + folder).status, 0);
    std::filesystem::rename(folder + "/fabric@admin", folder + "/night");
    EXPECT_EQ(files::hosts_and_fabrics_in({folder}).hosts.size(), 1);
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

TEST_F(FabricRecording, AHealthyNightIsSilent) {
    for (int sample = 0; sample < 70; ++sample) {
        made.survey_those_due();
        made.run(1);
    }
    for (const char* words :
         {"", "at 02:40", "from 02:11 to 03:19", "from 02:30 to 02:35", "from 02:15 to 03:15", "from -5m"}) {
        const Result result = ask("fabric check all skip partition", words);
        EXPECT_EQ(result.status, 0) << words << '\n' << result.out << result.err;
    }
}

TEST_F(FabricRecording, APeriodAddsUpWhatAClearWouldHide) {
    const fabric::End port = made.end("spine0", 1);
    for (const uint64_t value : {0U, 0U, 500U, 0U, 7U, 7U}) {
        made.set(port, "symbol_error", value);
        made.run(1);
    }
    EXPECT_THAT(ask("fabric counters spine0 1", "from 02:10").out,
                testing::ContainsRegex("symbol_error +507 "));
    EXPECT_THAT(ask("fabric counters spine0 1", "from 02:10").err, HasSubstr("1 port were cleared"));
    EXPECT_THAT(ask("fabric counters spine0 1", "from 2023-11-14 02:13 to 02:15").out,
                testing::ContainsRegex("symbol_error +7 "));
    EXPECT_EQ(pick(ask("-j fabric counters spine0 1", "at 02:12:30").out, "/0/counters/symbol_error"), "500");
    EXPECT_THAT(ask("fabric check", "from 02:10 to 02:13").out, HasSubstr("spine0/1"));
    EXPECT_EQ(ask("fabric check", "from 02:14").status, 0);
    EXPECT_EQ(run(cat("fabric check --from ", folder, " --from -2m")).status, 1);
}

TEST_F(FabricRecording, TheFarEndOfALinkHasItsTrafficOverAPeriod) {
    made.run(3);
    const std::string near = ask("-j fabric counters leaf0 1", "from 02:10").out;
    const std::string far = ask("-j fabric counters gpu0", "from 02:10").out;
    ASSERT_NE(pick(near, "/0/delta/tx_bytes"), "absent") << near;
    EXPECT_EQ(pick(far, "/0/delta/rx_bytes"), pick(near, "/0/delta/tx_bytes"));
    EXPECT_NE(pick(far, "/0/delta/tx_bytes"), pick(near, "/0/delta/tx_bytes"));
}

TEST_F(FabricRecording, EveryCommandThatReadsAFileTakesIt) {
    made.run(3);
    made.serials[made.end("leaf1", 1)] = "NEW";
    made.survey(made.end("leaf1", 1).node);
    made.unplug(made.end("leaf0", 3));
    made.run(3);
    EXPECT_THAT(ask("fabric cables leaf1 1", "at 02:11").out, Not(HasSubstr("NEW")));
    EXPECT_THAT(ask("fabric cables leaf1 1", "at 02:14").out, HasSubstr("NEW"));
    EXPECT_THAT(ask("fabric links down", "at 02:11").out, Not(HasSubstr("leaf0")));
    EXPECT_THAT(ask("fabric links down").out, HasSubstr("leaf0"));
    EXPECT_THAT(run(cat("fabric diff ", folder, " from 02:11")).out, HasSubstr("leaf0/3"));
    const std::string timeline = ask("fabric watch target leaf0/3 busiest 0", "from 02:10").out;
    EXPECT_THAT(timeline, testing::ContainsRegex("02:13:00 +leaf0/3 .*DOWN"));
    EXPECT_THAT(ask("fabric watch target leaf2", "from 02:10").out, Not(HasSubstr("leaf0")));
    for (const char* command :
         {"nodes", "topology", "inventory", "port leaf0 1", "routes leaf0", "trace gpu0 gpu7",
          "paths gpu[0-7]", "snapshot -", "counters busiest 2", "congestion"})
        EXPECT_EQ(ask(cat("fabric ", command), "at 02:12").status, 0) << command;
    EXPECT_EQ(ask("fabric paths gpu[0-7]", "from 02:10 to 02:12").status, 0);
    EXPECT_THAT(ask("fabric paths gpu[0-7]", "at 02:12").out,
                AllOf(HasSubstr("routes cross"), Not(HasSubstr("not read"))));
    EXPECT_THAT(run(cat("fabric nodes from ", path_of(0))).out, HasSubstr("gpu7"));
}

TEST_F(FabricRecording, ALongPeriodHidesNoShortCongestion) {
    made.run(11);
    for (const uint64_t seconds : {20U, 30U, 20U}) {
        // At 400 Gb/s a tick is 8 bytes.
        for (const fabric::End end : {made.end("leaf1", 2), made.end("gpu2", 1)})
            made.set(end, "port_xmit_wait", made.value(end, "port_xmit_wait") + seconds * 50'000'000'000 / 8);
        made.run(1);
    }
    made.run(30);
    EXPECT_THAT(ask("fabric congestion", "at 02:21").out,
                testing::StartsWith("leaf1/2 to gpu3 mlx5_0/1: a slow receiver"));
    EXPECT_THAT(ask("fabric congestion", "from 02:10").out,
                testing::MatchesRegex(
                    "2023-11-14 02:10 to 02:20 UTC\nNo congestion [^\n]*\n"
                    "2023-11-14 02:20:00 to 02:23:00 UTC\nleaf1/2 to gpu3 mlx5_0/1: a slow receiver.*"
                    "2023-11-14 02:23 to 02:53 UTC\nNo congestion [^\n]*\n"));
    const std::string json = ask("fabric congestion", "from 02:20 to 02:23 -j").out;
    EXPECT_EQ(pick(json, "/roots/0/kind"), "\"slow-receiver\"");
    EXPECT_EQ(std::stod(pick(json, "/time")), minute(12)) << "the costliest";
}

TEST_F(FabricRecording, APortThatDidNotAnswerMayHideARoot) {
    made.run(2);
    fabric::PortCounters& port =
        *std::ranges::find(made.sweep.ports, made.end("leaf1", 3), &fabric::PortCounters::end);
    port = fabric::PortCounters(port.end);
    port.failure = "no answer";
    made.run(1);
    const Result result = ask("fabric congestion");
    EXPECT_THAT(result.err, AllOf(HasSubstr("no answer\n"), HasSubstr("a root may hide at leaf1/3"),
                                  Not(HasSubstr("saturated"))));
    EXPECT_EQ(result.status, 1);
}

TEST_F(FabricRecording, APeriodTellsWhatDiscoveryMissedBesideItsCongestion) {
    made.run(11);
    EXPECT_EQ(ask("fabric congestion", "from 02:10").status, 0);
    const fabric::End port = made.end("leaf1", 3);
    made.new_topology().gaps.push_back({port, "NodeInfo gets no answer"});
    made.run(2);
    const Result result = ask("fabric congestion", "from 02:10");
    EXPECT_THAT(result.err, HasSubstr("NodeInfo gets no answer"));
    EXPECT_EQ(result.status, 1);
}

TEST_F(FabricRecording, AKnownDeadLinkHasItsFlapAtTheOtherEnd) {
    made.run(2);
    made.unplug(made.end("gpu2", 1));
    made.run(2);
    const auto status_with = [&](const char* line) {
        return ask("fabric check", "from 02:10 known " + files.write("known", line)).status;
    };
    EXPECT_EQ(status_with("gpu2 mlx5_0/1 down"), 0);
    EXPECT_EQ(status_with("gpu3 mlx5_0/1 down"), 2);
}

TEST_F(FabricRecording, ATimeThatWasNotRecordedIsNoOk) {
    made.run(3);
    made.pause(3600);
    made.run(3);
    EXPECT_THAT(ask("fabric links", "at 02:40"), fails_with("the last before it is of 2023-11-14 02:12:00"));
    EXPECT_THAT(ask("fabric links", "at 01:00"), fails_with("has no sample that old"));
    EXPECT_THAT(ask("fabric counters", "from 02:30 to 02:50"), fails_with("has no sample of that period"));
    EXPECT_THAT(ask("fabric counters", "from 02:11:10 to 02:11:20"), fails_with("only one sample"));
    for (const char* words : {"from 01:00", "from 02:40", "from 02:10 to 02:50"}) {
        const Result result = ask("fabric check", words);
        EXPECT_EQ(result.status, 3) << words;
        EXPECT_THAT(result.out, HasSubstr("no samples from"));
    }
    EXPECT_EQ(ask("fabric check", "from 02:10").status, 0) << "the counters went on in between";
    made.pause(3600);
    EXPECT_EQ(ask("fabric check").status, 3) << "the recorder has stopped";
    EXPECT_EQ(ask("fabric check", "known " + files.write("known", "* recording\n")).status, 3);
    EXPECT_EQ(ask("fabric links").status, 0);
}

TEST_F(FabricRecording, WhatCannotBeReadIsNamed) {
    EXPECT_THAT(ask("fabric links"), fails_with("has no recording"));
    made.run(2);
    EXPECT_THAT(ask("fabric counters", "at 02:11 from 02:10"), fails_with("does not go with 'at'"));
    const std::string plain = files.write("plain", files::fabric_snapshot_text(made.sweep));
    EXPECT_THAT(run(cat("fabric links from ", plain, " at 02:10")),
                fails_with("is no recording of a fabric"));
    const std::string text = files::gunzipped(read_file(path_of(0)), "", 1 << 20);
    const auto with = [&](std::string_view old, std::string_view fresh) {
        std::string changed = text.substr(0, text.find("]\n") + 2);
        changed.replace(changed.find(old), old.size(), fresh);
        files.write(cat("history/fabric@admin/", recording().recordings[0].samples_name()),
                    files::Gzip().compress(changed, true));
        return ask("fabric links");
    };
    EXPECT_THAT(with("\"version\":1", "\"version\":2"), fails_with("upgrade rdmastat"));
    EXPECT_THAT(with("]]\n", "],[0]]\n"), fails_with("does not fit"));
    EXPECT_THAT(with("\"ports\":[0,", "\"ports\":[9999,"), fails_with("is no port of the topology"));
    EXPECT_EQ(with("symbol_error", "later_counter").status, 0);
    RecordedFabric other(folder + "/rack", kStart);
    other.run(1);
    EXPECT_THAT(ask("fabric links"), fails_with("has 2 recordings of a fabric; name one"));
}

class FabricRecorderRun : public FabricTest {
protected:
    size_t queries_of(const std::string& words) {
        fabric.history.clear();
        EXPECT_EQ(run(words).status, 0) << words;
        return fabric.history.size();
    }

    ScriptedMellanox chips{fabric};
    std::string folder = files.path("history");
};

TEST_F(FabricRecorderRun, ItIsAsGentleAsWatch) {
    fabric.cable("leaf", "spine");
    const auto added_by_an_hour = [&](const std::string& command) {
        return queries_of(command + " count 61") - queries_of(command + " count 1");
    };
    const size_t once = queries_of("fabric snapshot - cables tables");
    EXPECT_LE(added_by_an_hour("fabric record " + folder), added_by_an_hour("fabric watch 60") + 3 * once);
}

TEST_F(FabricRecorderRun, ItsLastSampleServesAsASnapshot) {
    fabric.node("h0").is_master = true;
    ASSERT_EQ(run(cat("fabric record ", folder, " count 2")), prints(""));
    EXPECT_EQ(run("fabric links from " + folder).out, run("fabric links").out);
    EXPECT_EQ(run("fabric cables from " + folder).out, run("fabric cables").out);
    clock.pass(std::chrono::minutes(1));
    const Result since = run("fabric check since " + folder);
    EXPECT_EQ(since.status, 0) << since.out;
    EXPECT_EQ(run("fabric counters since " + folder).err, "");
}

TEST_F(FabricRecorderRun, AFabricThatCannotBeSeenIsNotRecordedAsGone) {
    const Nanoseconds start = clock.uptime();
    chips.tamper = [&](Exchange& exchange) {
        exchange.is_lost = clock.uptime() - start > std::chrono::seconds(100) &&
                           clock.uptime() - start < std::chrono::seconds(400);
    };
    EXPECT_THAT(run(cat("fabric record ", folder, " count 9")).err, HasSubstr("recording again"));
    size_t samples = 0;
    for (auto playback = files::play_fabric(files::fabrics_in({folder}).at(0), {0, 1e11}); playback.next();
         ++samples)
        EXPECT_EQ(playback.sample().fabric.topology().links().size(), 3);
    EXPECT_THAT(samples, testing::AllOf(testing::Ge(4), testing::Le(6)));
}

TEST_F(FabricRecording, EachNodeIsSurveyedOnceAnHourAndAfterAFlap) {
    using namespace std::chrono_literals;
    fabric::SurveySchedule schedule;
    std::map<uint32_t, int> turns;
    const auto round = [&] {
        std::vector<uint32_t> nodes = schedule.due(made.sweep, 60s);
        for (const uint32_t node : nodes) {
            schedule.note_asked(made.sweep, node);
            ++turns[node];
        }
        made.pause(60);
        return nodes;
    };
    EXPECT_EQ(round().size(), 14);
    for (int sample = 0; sample < 120; ++sample) EXPECT_LE(round().size(), 1);
    for (const auto& [node, count] : turns) EXPECT_THAT(count, testing::AnyOf(3, 4)) << node;
    made.set(made.end("leaf2", 1), "link_downed", 1);
    EXPECT_EQ(round().at(0), made.end("leaf2", 1).node);
}

}  // namespace
}  // namespace rdmastat::test
