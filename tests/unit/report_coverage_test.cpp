// What `report` has seen of its hosts, and what it has not.
#include <filesystem>

#include "base/text.h"
#include "files/host/snapshot_file.h"
#include "tests/support/history.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;

TEST_F(History, ARebootShowsWhenTheHostFellSilent) {
    RecordedHost node = host("a");
    node.run(90, [&](size_t sample) {
        node.is_recording = sample <= 12 || sample >= 72;
        if (sample == 66) node.reboot();
    });
    now_is(90);
    EXPECT_EQ(causes(), "critical a fell silent while it worked, and rebooted, 02:12:00 to 02:21:00\n");
}

TEST_F(History, AnIdleHostMayReboot) {
    RecordedHost node = host("a");
    node.gbps.assign(8, 0);
    node.run(30, [&](size_t sample) {
        if (sample == 15) node.reboot();
    });
    now_is(30);
    EXPECT_THAT(causes(), testing::StartsWith("note a rebooted while it was idle"));
    EXPECT_EQ(report().status, 0);
}

TEST_F(History, NoHostIsDroppedForItsFolder) {
    host("a").run(3);
    RecordedHost deeper(folder + "/rack2", "b", kStart);
    deeper.run(3, [&](size_t) { ++deeper.counter(0, "symbol_error"); });
    RecordedHost(folder + "/backup", "a", kStart).run(2);
    files.write("history/c/lock", "");
    now_is(3);
    EXPECT_EQ(causes(),
              cat("warning b mlx5_0 receives damaged packets: symbol_error +2, 02:10:10 to 02:10:20\n",
                  "unknown a: ", folder, "/backup/a was not read, since ", folder, "/a has the same name\n",
                  "unknown c: ", folder, "/c has no recording\n"));
}

TEST_F(History, RecordersThatHaveStoppedAreNoOk) {
    for (const char* name : {"a", "b", "c"}) host(name).run(12);
    now_is(12);
    EXPECT_EQ(report().status, 0);
    clock.pass(5 * 24h);
    EXPECT_EQ(causes(), "unknown each of a,b,c has no samples, since 02:11:50\n");
    EXPECT_EQ(report("from 2023-11-14 02:10 to 02:11").status, 0) << "that period was seen";
}

TEST_F(History, AHostThatHasBeenSilentForDaysIsMissed) {
    RecordedHost(folder, "old", kStart - 3 * 86400).run(3);
    for (const char* name : {"a", "b", "c"}) host(name).run(12);
    now_is(12);
    EXPECT_THAT(causes(), testing::MatchesRegex("unknown old has no samples, since [^\n]*\n"));
    EXPECT_EQ(report("hosts a,b,c").status, 0);
}

TEST_F(History, HalfAFileIsNoOk) {
    for (const char* name : {"a", "b", "c"}) host(name).run(40);
    now_is(40);
    const std::string path = paths_of("b").front();
    std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
    EXPECT_THAT(causes(), HasSubstr("unknown b has no samples, since 02:1"));
}

TEST_F(History, TheDefaultPeriodIsTheLastHourOfAnArchiveToo) {
    host("a").run(451);
    std::filesystem::remove(folder + "/a/lock");
    clock.pass(100 * 24h);
    EXPECT_EQ(report(), prints("OK: no fault seen; 8 ports on 1 host, 2023-11-14 02:25 to 03:25 UTC\n"));
}

TEST_F(History, SnapshotsOfAnotherTimeDoNotStretchThePeriod) {
    for (const char* name : {"a", "b", "c"}) host(name).run(61);
    const auto take_snapshot = [&](const char* name, double days) {
        RecordedHost node(files.path("elsewhere"), name, kStart + days * 86400);
        node.run(1);
        files.write(cat("history/", name, ".json"), files::snapshot_text(node.snapshot, false));
    };
    for (const char* name : {"a", "b", "c"}) std::filesystem::remove(cat(folder, '/', name, "/lock"));
    now_is(61);
    clock.pass(100 * 24h);
    take_snapshot("late", 99);
    EXPECT_EQ(causes(), "note late has samples only after this period: it is new, or its clock is ahead\n");
    take_snapshot("early", -9);
    EXPECT_THAT(causes(), testing::StartsWith("unknown early has no samples, since 2023-11-05"));
}

TEST_F(History, HostsNarrowsAReportAndMissesThoseWithoutRecordings) {
    for (int number = 1; number <= 4; ++number) {
        RecordedHost node = host(cat("gpu0", number, ".example.org"));
        node.run(8, [&](size_t) { node.counter(0, "symbol_error") += number == 4 ? 100U : 0U; });
    }
    now_is(8);
    EXPECT_EQ(report().status, 1);
    EXPECT_EQ(pick(report("-j hosts GPU[01-03]").out, "/hosts"), "3");
    EXPECT_EQ(report("hosts gpu[01-03]").status, 0);
    EXPECT_EQ(causes("hosts gpu[01-03,05]"), "unknown gpu05: no recordings were found\n");
    EXPECT_THAT(report("hosts cpu1"), fails_with("no recordings of cpu1", 3));
}

TEST_F(History, WhatHappenedToAPortStaysWithItWhenNamesChangePlaces) {
    RecordedHost node = host("a");
    node.run(30, [&](size_t sample) {
        node.info(2).state = sample == 10 ? "DOWN" : "ACTIVE";
        if (sample == 20) std::swap(node.snapshot.ports[2].link.device, node.snapshot.ports[5].link.device);
    });
    now_is(30);
    EXPECT_THAT(causes(), HasSubstr("a mlx5_5 went down once"));
}

TEST_F(History, WrapsRenamesReloadsClockStepsAndGapsAreFollowed) {
    RecordedHost node = host("a");
    node.counter(0, "packet_seq_err") = UINT32_MAX - 2;
    node.run(60, [&](size_t sample) {
        if (sample == 3) node.counter(0, "packet_seq_err") = 4;
        if (sample == 6) node.snapshot.ports[1].link.device = "ib1";
        if (sample == 9) {
            node.snapshot.ports[2].ifindex = 20;
            for (Reading& reading : node.snapshot.ports[2].readings) reading.value = 0;
        }
        node.info(3).rate_gbps = sample >= 12 && sample <= 14 ? 100 : 400;
        if (sample == 20) node.snapshot.origin.time -= 100;
        node.is_recording = sample < 30 || sample > 40;
        if (sample == 35) ++node.counter(1, "symbol_error");
    });
    now_is(50);
    EXPECT_EQ(causes(),
              "warning a mlx5_2 was removed and added again, at 02:11:30\n"
              "warning a mlx5_3: it runs at 100 Gb/s, below the 400 Gb/s that it had at the start, 02:12:00 "
              "to 02:12:20\n"
              "warning a ib1 receives damaged packets: symbol_error +1, 02:13:10 to 02:15:10\n"
              "unknown a has no samples, 02:13:10 to 02:15:10\n"
              "note background, too little to slow a job: packet_seq_err +7 on 1 port\n"
              "note a had its clock set back by 100.0 s, at 02:11:40\n");
    now_is(100);
    EXPECT_EQ(causes("from 02:16"), "unknown a has no samples, since 02:18:10\n") << "up to now";
    EXPECT_EQ(causes("from 02:16 to 02:18"), "");
    EXPECT_EQ(causes("from 02:14 to 02:18"), "unknown a has no samples, 02:14:00 to 02:15:10\n");
}

TEST_F(History, APortThatFailsForAWhileLosesNoErrors) {
    RecordedHost node = host("a");
    node.run(3);
    const PortSample well = node.snapshot.ports.back();
    {
        node.is_recording = false;
        node.run(1);
        Snapshot failed = node.snapshot;
        failed.ports.back().readings.clear();
        failed.ports.back().failure = "it hangs";
        files::Recorder(folder, "a", {10, 1e6, false}).append(failed, node.jobs, well.uptime + 10s);
    }
    node.is_recording = true;
    node.counter(7, "symbol_error") = 5;
    node.run(2);
    now_is(6);
    EXPECT_EQ(causes(), "warning a mlx5_7 receives damaged packets: symbol_error +5, at 02:10:40\n");
}

TEST_F(History, AJobHasItsOwnHostsAndTimes) {
    for (const char* name : {"a", "b", "c"}) {
        RecordedHost node = host(name);
        node.run(400, [&](size_t sample) {
            node.jobs[1].assign(name[0] != 'c' && sample >= 200 && sample < 260 ? 1 : 0, "slurm:42");
            if (sample == 100 || sample == 230 || sample == 300)
                node.counter(name[0] == 'a' ? 0 : 4, "symbol_error") += 500;
        });
    }
    EXPECT_EQ(causes("job 42"),
              "warning a mlx5_0 receives damaged packets: symbol_error +500, at 02:48:20\n"
              "warning b mlx5_4 receives damaged packets: symbol_error +500, at 02:48:20\n");
    EXPECT_THAT(report("--csv job slurm:42").out, HasSubstr("a,mlx5_0,1,warning,13"));
    EXPECT_THAT(report("job 42 from 02:10 to 02:15"), fails_with("the job '42' in that period", 3));
    EXPECT_THAT(report("job 4"), fails_with("no recording has the job '4'", 3));
    EXPECT_THAT(report("from 2023-11-14 05:00 to 05:10"),
                fails_with("the last before it is of 2023-11-14 03:16:30", 3));

    const Result replay =
        run(cat("-j watch from ", folder, "/a from 2023-11-14 02:48:10 to 02:48:30 mlx5_0"));
    EXPECT_EQ(column(as_array(replay.out), "", "time"), "1699930100.0 1699930110.0");
    EXPECT_EQ(pick(as_array(replay.out), "/0/delta/symbol_error"), "500");
    EXPECT_THAT(run(cat("watch from ", folder, "/a mlx9")), fails_with("no sample of that period has"));
    EXPECT_THAT(run("watch from " + folder), fails_with("has 3 hosts; name one"));
}

TEST_F(History, AFolderOfPlainSnapshotsServesToo) {
    for (int number = 0; number < 4; ++number) {
        RecordedHost node = host(cat("gpu", number));
        node.is_recording = false;
        if (number == 2) node.gbps[6] = 40;
        for (const char* name : {"before", "after"}) {
            node.run(30);
            files.write(cat("history/", name, ".json.gpu", number),
                        files::snapshot_text(node.snapshot, number == 1));
        }
    }
    files.write("history/notes.txt", "Gathered with clush.\n");
    EXPECT_EQ(causes(), "note gpu2 mlx5_6 carries 29% of what its siblings do\n");
    EXPECT_THAT(report("from 2023-10-01 to 2023-10-02"), fails_with("no samples in that period", 3));
    files.write("history/after.json.gpu8", "bash: rdmastat: command not found\n");
    std::filesystem::remove(files.path("history/before.json.gpu0"));
    EXPECT_THAT(causes(),
                AllOf(HasSubstr("unknown after.json.gpu8"), HasSubstr("unknown gpu0 has only one snapshot")));
    files.write("history/after.json.gpu9", "");
    files.write("history/b.gpu9", "");
    EXPECT_THAT(causes(), AllOf(HasSubstr("after.json.gpu9 is empty"), HasSubstr("b.gpu9 is empty")));
}

}  // namespace
}  // namespace rdmastat::test
