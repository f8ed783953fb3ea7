#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "base/text.h"
#include "cli/times.h"
#include "files/host/snapshot_file.h"
#include "files/recording/playback.h"
#include "tests/support/recorded_cluster.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;

class History : public SysfsTest {
protected:
    // 2023-11-14 02:10 UTC, some hours before the scripted clock's now.
    static constexpr double kStart = 1699927800;

    History() {
        setenv("TZ", "UTC0", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
        tzset();
    }

    RecordedHost host(const std::string& name) { return {folder, name, kStart}; }
    Result report(const std::string& words = "") { return run(cat("report ", folder, ' ', words)); }

    // The table's rows without Gb/s and the share, and with one space between the columns.
    std::string rows(const std::string& words = "") {
        const std::string out = report("-j " + words).out;
        std::string text;
        for (size_t i = 0; pick(out, cat("/findings/", i)) != "absent"; ++i) {
            for (const char* key : {"severity", "host", "ifname", "message"})
                append(text, trim(pick(out, cat("/findings/", i, '/', key)), "\""), ' ');
            text.back() = '\n';
        }
        return text;
    }

    std::vector<std::string> paths_of(const std::string& name) {
        return files::paths_for({name, cat(folder, '/', name)}, {0, 2e9}, std::nullopt);
    }
    size_t samples_of(const std::string& name) {
        files::Playback playback(paths_of(name));
        size_t count = 0;
        while (playback.next()) ++count;
        return count;
    }

    std::string folder = files.path("history");
};

TEST_F(History, EachPlantedFaultOf200NodesIsNamedAndNoHealthyNode) {
    for (int number = 0; number < 200; ++number) {
        RecordedHost node = host(cat("gpu", number));
        if (number == 42) node.info(5).pcie[0].now.width = 8;
        if (number == 42) node.gbps[5] = 68;
        node.run(31, [&](size_t sample) {
            if (number == 17 && sample > 6 && sample <= 18) {
                node.counter(3, "symbol_error") += 60;
                node.counter(3, "packet_seq_err") += 801;
            }
            if (number == 77 && sample % 10 == 5) ++node.counter(2, "link_downed");
            if (number == 90 && sample == 12) {
                node.info(0).state = "DOWN";
                node.gbps[0] = 0;
            }
            if (number == 120 && sample == 15) node.reboot();
            if (number == 160 && sample == 9) node.is_recording = false;
        });
    }
    const std::string cut = paths_of("gpu199").back();
    std::filesystem::resize_file(cut, std::filesystem::file_size(cut) - 9);

    EXPECT_EQ(rows("from 02:10 to 02:15"),
              "critical gpu77 mlx5_2 down 3 times, last at 02:14:10\n"
              "critical gpu90 mlx5_0 down since 02:12:00\n"
              "critical gpu120 null rebooted at 02:12:30\n"
              "warning gpu17 mlx5_3 symbol_error +720, packet_seq_err +9612, from 02:11:00 to 02:13:00\n"
              "warning gpu42 mlx5_5 carries 50% of what its siblings do; PCIe Gen5 x8 of Gen5 x16\n"
              "unknown gpu160 null no samples after 02:11:20\n"
              "note gpu199 null 20231114T021000Z-000001.jsonl.gz is cut off after 02:14:50\n");
    EXPECT_EQ(report("from 02:10 to 02:11 ignore link_downed").status, 1);
    const std::string manual = read_file(RDMASTAT_SOURCE_DIR "/man/rdmastat-report.8");
    for (const std::string& shown : {report("from 02:10 to 02:15").out,
                                     run(cat("watch from ", folder, "/gpu17 from 02:11 mlx5_3 count 2")).out})
        EXPECT_TRUE(manual.find(cat('\n', shown, ".Ed\n")) != std::string::npos) << "the manual lacks:\n"
                                                                                 << shown;
}

TEST_F(History, AnIdleOrEvenlySlowClusterHasNoOddOne) {
    for (const std::vector<double>& loads : {std::vector<double>(8, 0),
                                             std::vector<double>(8, 20),
                                             {136, 136, 136, 136, 0, 0, 0, 0},
                                             {0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.01},
                                             {136, 136, 136, 136, 136, 136, 136, 3}}) {
        std::filesystem::remove_all(folder);
        for (int number = 0; number < 6; ++number) {
            RecordedHost node = host(cat("gpu", number));
            if (number > 0) node.gbps = loads;
            if (number == 0) node.gbps.assign(8, 0);
            node.run(8);
        }
        EXPECT_EQ(report().status, 0) << report();
    }
    EXPECT_THAT(rows(), testing::MatchesRegex("note null mlx5_7 carries 2% .*, on 5 hosts\n"));
}

TEST_F(History, APortIsComparedWithItsLikeOnOtherHosts) {
    for (int number = 0; number < 12; ++number) {
        RecordedHost node = host(cat("gpu", number));
        node.jobs[0] = {"slurm:7"};
        for (size_t rail = 0; rail < 8 && number == 1; ++rail) node.info(rail).rate_gbps = 200;
        for (size_t rail = 0; rail < 8 && number == 2; ++rail) node.info(rail).firmware = "28.39.1002";
        if (number == 3) node.gbps.assign(8, 70);
        if (number == 4) node.snapshot.ports.pop_back();
        node.run(8, [&](size_t) {
            for (size_t rail = 0; rail < 7; ++rail)
                node.counter(rail, "packet_seq_err") += number == 5 && rail == 1 ? 900 : 10;
            if (number == 6) node.counter(2, "np_cnp_sent") += 1'000'000;
        });
    }
    const std::string found = rows();
    for (const char* row :
         {"gpu1 mlx5_7 runs at 200 Gb/s, and on most hosts at 400", "firmware 28.39.1002, and on ",
          "warning gpu3 null its rails carry 5", "critical gpu4 null has 7 links, and most like hosts 8",
          "gpu5 mlx5_1 packet_seq_err +6300", "gpu6 mlx5_2 congested: 100000",
          "warning null null packet_seq_err rose on 83 ports, as a rule by 70"})
        EXPECT_THAT(found, HasSubstr(row));
    EXPECT_EQ(std::ranges::count(found, '\n'), 21);
    EXPECT_THAT(rows("increase packet_seq_err=2/s"), AllOf(HasSubstr("gpu5"), Not(HasSubstr("as a rule"))));
}

TEST_F(History, AJobsOtherHostsShowWhatOneHostCannot) {
    for (int number = 0; number < 16; ++number) {
        RecordedHost node = host(cat("gpu", number));
        node.jobs[0] = {number == 4 ? "slurm:8" : "slurm:7"};
        if (number == 1) std::fill_n(node.gbps.begin(), 4, 68);
        if (number == 2) std::fill_n(node.gbps.begin(), 3, 0);
        if (number == 3) node.gbps.assign(8, 0.1);
        if (number == 4) node.gbps[7] = 0;
        if (number == 5) node.snapshot.ports.resize(4);
        if (number == 6) node.snapshot.origin.time += 45;
        node.run(20, [&](size_t sample) {
            if (sample == 10) node.jobs[0].clear();
            if (number == 7 && sample == 9) node.is_recording = false;
            if (number == 8) node.info(1).state = sample < 5 ? "DOWN" : "ACTIVE";
            if (number == 9) node.info(1).rate_gbps = sample < 5 ? 100 : 400;
        });
    }
    EXPECT_EQ(column(report("-j").out, "/findings", "host"),
              "gpu5 gpu8 gpu1 gpu1 gpu1 gpu1 gpu2 gpu2 gpu2 gpu3 gpu9 gpu7 gpu4");
    EXPECT_THAT(rows(), AllOf(HasSubstr("note gpu4 mlx5_7 carries next to nothing"),
                              HasSubstr("down until 02:10:50")));
    EXPECT_THAT(rows("job 7"), HasSubstr("unknown gpu7 null no samples after 02:11:20"));
}

TEST_F(History, ABadHalfHourIsNotAveragedAway) {
    for (int number = 0; number < 5; ++number) {
        RecordedHost node = host(cat("gpu", number));
        node.jobs.assign(8, {"slurm:7"});
        node.run(271, [&](size_t sample) {
            if (number == 1) node.gbps[2] = sample > 60 && sample <= 120 ? 68 : 136;
            if (number == 2) node.gbps[3] = sample > 90 && sample <= 120 ? 0 : 136;
            if (number == 3) node.gbps[4] = sample > 90 && sample <= 96 ? 0 : 136;
            if (number == 4) node.info(5).pcie[0].now.width = sample >= 30 && sample <= 78 ? 4 : 16;
            if (number == 4) node.info(6).pcie[0].now.width = sample >= 240 ? 8 : 16;
            if (number == 0 && sample <= 150) node.info(7).state = sample < 150 ? "INIT" : "ACTIVE";
            if (number == 0 && sample <= 3) node.info(6).state = sample < 3 ? "INIT" : "ACTIVE";
        });
    }
    EXPECT_THAT(rows(),
                testing::MatchesRegex(
                    "warning gpu0 mlx5_7 the port is stuck in INIT from 02:10 to 02:34\n"
                    "warning gpu1 mlx5_2 carries (49|50|51)% of what its siblings do from 02:20 to 02:30\n"
                    "warning gpu2 mlx5_3 carries next to nothing, .* from 02:25 to 02:30\n"
                    "warning gpu4 mlx5_5 PCIe Gen5 x4 of Gen5 x16 from 02:15 to 02:23\n"
                    "warning gpu4 mlx5_6 PCIe Gen5 x8 of Gen5 x16 since 02:50\n"));
}

TEST_F(History, ARailThatFailsEverywhereInMidJobIsOneRow) {
    for (int number = 0; number < 4; ++number) {
        RecordedHost node = host(cat("gpu", number));
        node.jobs.assign(8, {"slurm:7"});
        node.run(73, [&](size_t sample) { node.gbps[2] = sample > 12 ? 0 : 136; });
    }
    EXPECT_THAT(rows(),
                testing::MatchesRegex(
                    "warning null mlx5_2 carries next to nothing, .*, on 4 hosts, from 02:12 to 02:22\n"));
}

TEST_F(History, JobsThatFollowEachOtherOrShareAHostRaiseNothing) {
    for (int number = 0; number < 16; ++number) {
        RecordedHost node = host(cat("gpu", number));
        node.run(121, [&](size_t sample) {
            const bool is_first = sample < 48;
            node.jobs.assign(8, {is_first ? "slurm:1" : "slurm:2"});
            node.gbps.assign(8, 136);
            const auto give = [&](size_t rail, std::vector<std::string> jobs, double gbps) {
                node.jobs[rail] = std::move(jobs);
                node.gbps[rail] = gbps;
            };
            for (size_t rail = 0; rail < 8 && is_first && number < 2; ++rail) give(rail, {}, 0);
            if (is_first && number == 2) give(7, {}, 0);
            if (is_first && number > 4) node.gbps[0] = 50;
            if (number == 3) give(7, {"slurm:3"}, 20);
            if (!is_first && number == 4) node.gbps[1] = 390;
        });
    }
    EXPECT_EQ(rows(), "");
}

TEST_F(History, AHostThatLacksMostOfItsRailsIsMissed) {
    for (int number = 0; number < 12; ++number) {
        RecordedHost node = host(cat(number < 9 ? "gpu" : "login", number));
        for (const size_t storage : {0U, 1U}) node.info(storage).board_id = "MT_0000000225";
        if (number < 8) node.jobs[2] = {"slurm:7"};
        if (number == 1) node.snapshot.ports.resize(3);
        if (number == 8) node.snapshot.ports.resize(2);
        for (size_t rail = 0; rail < 8 && number > 8; ++rail) node.info(rail).board_id = "MT_0000000111";
        if (number > 8) node.snapshot.ports.resize(1);
        node.jobs.resize(node.snapshot.ports.size());
        node.run(4);
    }
    EXPECT_EQ(rows(),
              "critical gpu1 null has 3 links, and most like hosts 8\n"
              "note gpu8 null has 2 links, and most like hosts 8\n");
}

TEST_F(History, ARebootShowsWhenTheHostFellSilent) {
    RecordedHost node = host("a");
    node.run(90, [&](size_t sample) {
        node.is_recording = sample <= 12 || sample >= 72;
        if (sample == 66) node.reboot();
    });
    EXPECT_EQ(rows(), "critical a null no samples from 02:12 to 02:22; rebooted at 02:21\n");
}

TEST_F(History, NoHostIsDroppedForItsFolder) {
    host("a").run(3);
    RecordedHost deeper(folder + "/rack2", "b", kStart);
    deeper.run(3, [&](size_t) { ++deeper.counter(0, "symbol_error"); });
    RecordedHost(folder + "/backup", "a", kStart).run(2);
    files.write("history/c/lock", "");
    EXPECT_EQ(rows(),
              "warning b mlx5_0 symbol_error +2, from 02:10:00 to 02:10:20\n"
              "unknown c null its recorder has written no sample\n");
}

TEST_F(History, TheRecorderOutlivesACleanUp) {
    RecordedHost node = host("a");
    node.run(3);
    std::filesystem::remove_all(folder);
    node.run(2);
    EXPECT_EQ(samples_of("a"), 2);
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
    EXPECT_EQ(rows(),
              "warning a mlx5_0 packet_seq_err +7, from 02:10:20 to 02:10:30\n"
              "warning a ib1 symbol_error +1, from 02:13:10 to 02:15:10\n"
              "warning a mlx5_2 removed and added again at 02:11:30\n"
              "warning a mlx5_3 ran at 100 of 400 Gb/s from 02:12:00 to 02:12:20\n"
              "unknown a null its clock was set back by 100.0 s at 02:11:40; no samples from 02:13:10 to "
              "02:15:10\n");
    EXPECT_EQ(rows("from 02:16"), "unknown a null no samples after 02:18:10\n") << "up to now";
    EXPECT_EQ(rows("from 02:16 to 02:18"), "");
    EXPECT_EQ(rows("from 02:14 to 02:18"), "unknown a null no samples before 02:15:10\n");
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
    EXPECT_THAT(rows(),
                AllOf(HasSubstr("unknown a mlx5_7 symbol_error +5"), HasSubstr("it hangs at 02:10:30")));
}

TEST_F(History, AJobHasItsOwnHostsAndTimes) {
    for (const char* name : {"a", "b", "c"}) {
        RecordedHost node = host(name);
        node.run(400, [&](size_t sample) {
            node.jobs[1].assign(name[0] != 'c' && sample >= 200 && sample < 260 ? 1 : 0, "slurm:42");
            if (sample == 100 || sample == 230 || sample == 300)
                ++node.counter(name[0] == 'a' ? 0 : 4, "symbol_error");
        });
    }
    EXPECT_EQ(rows("job 42"),
              "warning a mlx5_0 symbol_error +1, at 02:48\nwarning b mlx5_4 symbol_error +1, at 02:48\n");
    EXPECT_THAT(report("--csv job slurm:42").out, HasSubstr("a,mlx5_0,1,warning,13"));
    EXPECT_THAT(report("job 42 from 02:10 to 02:15"), fails_with("the job '42' in that period", 3));
    EXPECT_THAT(report("job 4"), fails_with("no recording has the job '4'", 3));
    EXPECT_THAT(report("from 2023-11-14 05:00 to 05:10"),
                fails_with("the last before it is of 2023-11-14 03:16:30", 3));

    const Result replay =
        run(cat("-j watch from ", folder, "/a from 2023-11-14 02:48:10 to 02:48:30 mlx5_0"));
    EXPECT_EQ(column(as_array(replay.out), "", "time"), "1699930100.0 1699930110.0");
    EXPECT_EQ(pick(as_array(replay.out), "/0/delta/symbol_error"), "1");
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
    EXPECT_THAT(rows(),
                testing::MatchesRegex("warning gpu2 mlx5_6 carries (29|30)% of what its siblings do\n"));
    EXPECT_THAT(report("from 2023-10-01 to 2023-10-02"), fails_with("no samples in that period", 3));
    files.write("history/after.json.gpu8", "bash: rdmastat: command not found\n");
    std::filesystem::remove(files.path("history/before.json.gpu0"));
    EXPECT_THAT(rows(), AllOf(HasSubstr("unknown after.json.gpu8"),
                              HasSubstr("unknown gpu0 null only one snapshot")));
    files.write("history/after.json.gpu9", "");
    files.write("history/b.gpu9", "");
    EXPECT_THAT(rows(), AllOf(HasSubstr("after.json.gpu9 is empty"), HasSubstr("b.gpu9 is empty")));
}

TEST_F(History, AFileThatEndsAnywhereLosesOnlyItsLastSample) {
    host("a").run(4);
    const std::string path = paths_of("a").front();
    const size_t size = std::filesystem::file_size(path);
    for (size_t cut = 1; cut < 200; cut += 7) {
        std::filesystem::resize_file(path, size - cut);
        EXPECT_EQ(samples_of("a"), 3) << cut;
    }
    std::filesystem::resize_file(path, size + 4096);
    host("a").run(2);
    EXPECT_EQ(samples_of("a"), 5) << "zeros at its end, as after a power cut, and then a new file";
}

TEST_F(History, AFullDiskSpoilsNothing) {
    RecordedHost node = host("a");
    node.run(3);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{std::filesystem::file_size(paths_of("a").front()) + 100, usual.rlim_max};
    const auto handler = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    node.counter(0, "symbol_error") = 3;
    EXPECT_THROW(node.run(1), Error);
    setrlimit(RLIMIT_FSIZE, &usual);
    static_cast<void>(signal(SIGXFSZ, handler));
    node.run(2);
    EXPECT_EQ(samples_of("a"), 5);
    EXPECT_EQ(rows(), "warning a mlx5_0 symbol_error +3, from 02:10:20 to 02:10:40\n");
}

TEST_F(History, TheRecorderKeepsToItsOwnFiles) {
    add_device("a", {{"symbol_error", 0}});
    const std::string other = files.write("history/other/20200101T000000Z-000001.jsonl.gz", "");
    ASSERT_EQ(view(cat("record ", folder, " count 2")), prints(""));
    const std::string own = files::hosts_in({folder}).size() == 2 ? pick(view("-j check").out, "/host") : "";
    const std::string name(trim(own, "\""));
    const std::string foreign = files.write(cat("history/", name, "/20200101T000000Z-000001.txt"), "");
    EXPECT_EQ(samples_of(name), 3);
    {
        const files::Recorder first(folder, name, {10, 1e6});
        EXPECT_THAT(view("record " + folder), fails_with("another recorder is writing to"));
    }
    clock.now += 3h;
    ASSERT_EQ(view(cat("record ", folder, " count 1 keep 1h")), prints(""));
    EXPECT_EQ(samples_of(name), 2);
    EXPECT_TRUE(exists(other) && exists(foreign));
    EXPECT_THAT(view(cat("record ", folder, " keep 14")), fails_with("with a unit"));
}

class Expiry : public History {
protected:
    static constexpr double kDay = 86400;

    // One run of a recorder, so many days after the host's boot, with a clock that may be wrong by days.
    void record(double days, std::optional<double> keep = std::nullopt, double wrong_by = 0) {
        snapshot.origin.time = kStart + (days + wrong_by) * kDay;
        const auto uptime = std::chrono::seconds(static_cast<int64_t>((days - booted) * kDay));
        files::Recorder(folder, snapshot.origin.host, {10, keep, false}).append(snapshot, {}, uptime);
    }
    size_t files_of(const std::string& name = "a") {
        return files::recordings_in(cat(folder, '/', name)).size();
    }

    Snapshot snapshot{{"a", "first", 0}, {}};
    double booted = 0;
};

TEST_F(Expiry, AWrongClockDeletesNothingAndKeepsNothingForEver) {
    for (const double days : {1, 5, 10}) record(days);
    for (const double wrong_by : {365, 365, 6, -3650}) record(10.5, std::nullopt, wrong_by);
    EXPECT_EQ(files_of(), 7);
    snapshot.origin.boot_id = "second";
    booted = 10.9;
    record(11, std::nullopt, 400);
    record(12, std::nullopt, 400);
    EXPECT_EQ(files_of(), 9);
    record(17);
    EXPECT_EQ(files_of(), 9) << "the first is over 14 days old";
    record(40, std::nullopt, -3650);
    EXPECT_EQ(files_of(), 1);
}

TEST_F(Expiry, WithoutTheWordAFolderIsKeptAsBefore) {
    for (const double days : {1, 10, 29}) record(days, 30 * kDay);
    record(30);
    EXPECT_EQ(files_of(), 4);
    // As the first release left it.
    std::filesystem::remove(folder + "/a/keep");
    record(30.5);
    EXPECT_EQ(files_of(), 5);
    record(32);
    EXPECT_EQ(files_of(), 5) << "it keeps the 30 days that it had";
    record(33, 5 * kDay);
    EXPECT_EQ(files_of(), 5);
    EXPECT_THAT(view(cat("record ", folder, " keep 6M")), fails_with("may be minutes or months"));
    add_device("a", {{"symbol_error", 0}});
    ASSERT_EQ(view(cat("record ", folder, "/other count 1 keep 6months")), prints(""));
    EXPECT_EQ(read_file(files::hosts_in({folder + "/other"}).front().folder + "/keep"), "16070400\n");
}

TEST_F(Expiry, AnotherHostsFilesStay) {
    record(1);
    std::filesystem::create_directory_symlink("a", folder + "/b");
    snapshot.origin.host = "b";
    EXPECT_THAT([&] { record(30); },
                testing::ThrowsMessage<Error>(HasSubstr("a link to the recordings of 'a'")));
    std::filesystem::remove(folder + "/b");
    std::filesystem::rename(folder + "/a", folder + "/b");
    record(30, kDay);
    EXPECT_EQ(files_of("b"), 2);
}

TEST_F(Expiry, TheRecorderFollowsTheHostsName) {
    files::Recorder recorder(folder, "localhost", {10, std::nullopt, false});
    for (const char* name : {"localhost", "gpu07", "gpu07"}) {
        snapshot.origin.host = name;
        recorder.append(snapshot, {}, 1s);
    }
    EXPECT_EQ(samples_of("localhost"), 1);
    EXPECT_EQ(samples_of("gpu07"), 2);
    EXPECT_NO_THROW(files::Recorder(folder, "localhost", {10, std::nullopt}))
        << "another node may have that name now";
}

TEST_F(History, CheckAndDiffNameASlowRail) {
    const auto load = [&](uint64_t words, uint64_t of_last) {
        for (const char* device : {"a", "b", "c", "d"})
            set_counters(device, {{"port_xmit_data", device[0] == 'd' ? of_last : words},
                                  {"port_rcv_data", 1ULL << 33}});
    };
    for (const char* device : {"a", "b", "c", "d"}) add_device(device, {{"symbol_error", 0}});
    load(0, 0);
    view("snapshot " + files.path("start"));
    clock.now += 1s;
    load(2'000'000'000, 1'900'000'000);
    EXPECT_EQ(pick(view("-j check since " + files.path("start")).out, "/notes"), "absent");
    load(2'000'000'000, 1'000'000'000);
    const Result check = view("check since " + files.path("start"));
    EXPECT_EQ(check.status, 0);
    EXPECT_THAT(check.out, HasSubstr("d/1: carries 50% of what its siblings do"));
    EXPECT_EQ(pick(view("-j diff " + files.path("start")).out, "/3/slow_rail"), "0.5");
}

TEST_F(History, TimesAreTakenAsPeopleTypeThem) {
    const auto period = [](const std::string& from, const std::optional<std::string>& to = std::nullopt) {
        const cli::Times times = cli::resolve_times(cli::parse_time(from), to, kStart);
        return std::pair(*times.from - kStart, times.to.value_or(kStart) - kStart);
    };
    for (const char* text : {"00:10",
                             "0:10:00",
                             "-2h",
                             "-120m",
                             "2 hours ago",
                             "Today 00:10",
                             "2023-11-14 00:10",
                             "2023-11-14T00:10:00Z",
                             "1699920600",
                             "@1699920600",
                             "2023-11-14T01:10:00+01:00",
                             "2023-11-13 19:10 -0500",
                             "2023-11-14 00:10 UTC",
                             "2023-11-14T00:10:00.482",
                             "2023/11/14 00:10",
                             "Nov 14 00:10",
                             "14 Nov 12:10am",
                             "Tue Nov 14 00:10:00 UTC 2023",
                             "12:10 AM",
                             "-1h60m",
                             "1 hour 60 min ago"})
        EXPECT_EQ(period(text).first, -7200) << text;
    EXPECT_EQ(period("-1w").first, -7 * 86400);
    EXPECT_EQ(period("Dec 14 02:10").first, -335 * 86400);
    EXPECT_EQ(period("23:10", "00:10"), std::pair(-10800.0, -7200.0));
    EXPECT_EQ(period("02:00", "02:40"), std::pair(-600.0, 1800.0));
    EXPECT_EQ(period("yesterday 02:10", "02:20"), std::pair(-86400.0, -85800.0));
    for (const char* text : {"25:00", "0210", "2023-02-30", "soon", "-", "-1h30", "11/12 02:10", "Feb 29",
                             "13:10pm", "2023-11-14 02:10 CET"})
        EXPECT_THROW(period(text), Error) << text;
    EXPECT_THROW(period("-1h", "-2h"), Error);
}

}  // namespace
}  // namespace rdmastat::test
