// Whom `report` names. tests/incidents tries it on a model of synchronous jobs too.
#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "tests/support/history.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;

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

    EXPECT_EQ(causes("from 02:10 to 02:15"),
              "critical gpu77 mlx5_2 went down 3 times, 02:10:50 to 02:14:10\n"
              "critical gpu90 mlx5_0 went down, and stays down, since 02:12:00\n"
              "critical gpu120 fell silent while it worked, and rebooted, 02:12:20 to 02:12:30\n"
              "warning gpu42 mlx5_5: its PCIe link runs at Gen5 x8, below the Gen5 x16 that both ends allow, "
              "throughout\n"
              "warning gpu17 mlx5_3 receives damaged packets: symbol_error +720, packet_seq_err +9,612, "
              "02:11:10 to 02:13:00\n"
              "unknown gpu160 has no samples, since 02:11:20\n"
              "note gpu199: 20231114T021000Z-000001.jsonl.gz is cut off, at 02:14:50\n");
    EXPECT_EQ(report("from 02:10 to 02:11 ignore link_downed hosts gpu[40-80]").status, 1);
}

// A job on the first hosts, in which `script` may change a host before each sample.
class Incidents : public History {
protected:
    void record(int hosts, size_t samples, const std::function<void(RecordedHost&, int, size_t)>& script) {
        for (int number = 1; number <= hosts; ++number) {
            RecordedHost node = host(cat("gpu0", number));
            node.jobs.assign(8, {"slurm:4242"});
            node.run(samples, [&](size_t sample) { script(node, number, sample); });
        }
        now_is(samples);
    }

    static bool is_bad(size_t sample) { return sample > 60 && sample <= 120; }
};

TEST_F(Incidents, DamageIsTheCauseAndItsSendersAreVictimsAsTheManualShows) {
    record(8, 181, [](RecordedHost& node, int number, size_t sample) {
        node.gbps[6] = is_bad(sample) ? 82 : 136;
        if (is_bad(sample) && number == 8) node.counter(6, "port_rcv_errors") += 400;
        if (is_bad(sample) && number <= 4) node.counter(6, "packet_seq_err") += 100;
    });
    const std::string out = report("-j").out;
    EXPECT_EQ(column(out, "/findings", "host"), "gpu08 gpu01 gpu02 gpu03 gpu04");
    EXPECT_EQ(column(out, "/findings", "cause"), "null 0 0 0 0");
    const std::string manual = read_file(RDMASTAT_SOURCE_DIR "/man/rdmastat-report.8");
    for (const std::string& shown : {report("job 4242").out, report("by job").out,
                                     run(cat("watch from ", folder, "/gpu08 from 02:20 mlx5_6 count 2")).out})
        EXPECT_TRUE(manual.find(cat('\n', shown, ".Ed\n")) != std::string::npos) << "the manual lacks:\n"
                                                                                 << shown;
}

TEST_F(Incidents, ASlowJobOnACleanNetworkIsSaidToBeThat) {
    record(4, 181,
           [](RecordedHost& node, int, size_t sample) { node.gbps.assign(8, is_bad(sample) ? 60 : 136); });
    const Result result = report();
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(read_file(RDMASTAT_SOURCE_DIR "/man/rdmastat-report.8").find(result.out) != std::string::npos)
        << "the manual lacks:\n"
        << result.out;
    EXPECT_EQ(report("severity slow-job=warning").status, 1);
    EXPECT_EQ(report("severity link-down=critical"), result);
}

TEST_F(Incidents, TheOperatorChoosesTheSeverityOfACause) {
    record(4, 30, [](RecordedHost& node, int number, size_t sample) {
        if (number == 2 && sample == 9) ++node.counter(1, "link_downed");
        if (number > 2) node.info(3).pcie[0].now.width = 4;
    });
    EXPECT_EQ(report().status, 2);
    EXPECT_EQ(report("severity link-down=note").status, 1);
    EXPECT_EQ(report("severity link-down=note,pcie-link=note").status, 0);
    EXPECT_EQ(report("severity link-down=note,pcie-link=critical").status, 2);
    EXPECT_THAT(report("severity link-dwon=note"), fails_with("did you mean link-down", 3));
}

TEST_F(Incidents, MarksCountOnlyWhereTheySlowTheJob) {
    for (const double gbps : {136, 60}) {
        std::filesystem::remove_all(folder);
        record(4, 181, [&](RecordedHost& node, int, size_t sample) {
            node.gbps[2] = is_bad(sample) ? gbps : 136;
            node.counter(2, "np_ecn_marked_roce_packets") += is_bad(sample) ? 2'000'000U : 1000U;
        });
        EXPECT_EQ(causes(), gbps > 100 ? ""
                                       : "warning mlx5_2 on 4 hosts (gpu[01-04]) has 11% of its packets "
                                         "marked for congestion, 02:20:00 to 02:30:00\n");
    }
}

TEST_F(Incidents, ARailThatFailsEverywhereInMidJobIsOneCauseOfNoHost) {
    record(4, 73, [](RecordedHost& node, int, size_t sample) { node.gbps[2] = sample > 12 ? 0 : 136; });
    EXPECT_EQ(causes(),
              "warning mlx5_2 on 4 hosts (gpu[01-04]) fell to 0% of its traffic, while the other rails kept "
              "theirs, since 02:12:00\n");
    EXPECT_EQ(pick(report("-j").out, "/findings/0/host"), "null");
}

TEST_F(Incidents, ABadHalfHourIsNotAveragedAway) {
    record(5, 271, [](RecordedHost& node, int number, size_t sample) {
        if (number == 2) node.gbps[3] = sample > 90 && sample <= 120 ? 0 : 136;
        if (number == 3) node.gbps[4] = sample > 90 && sample <= 96 ? 0 : 136;
        if (number == 4) node.info(5).pcie[0].now.width = sample >= 30 && sample <= 78 ? 4 : 16;
        if (number == 1 && sample <= 150) node.info(7).state = sample < 150 ? "INIT" : "ACTIVE";
        if (number == 1 && sample <= 3) node.info(6).state = sample < 3 ? "INIT" : "ACTIVE";
    });
    EXPECT_EQ(causes(),
              "warning gpu01 mlx5_7: the port is stuck in INIT, until 02:34:50\n"
              "warning gpu04 mlx5_5: its PCIe link runs at Gen5 x4, below the Gen5 x16 that both ends allow, "
              "02:15:00 to 02:23:00\n"
              "warning gpu02 mlx5_3 fell to 0% of its traffic, while the other rails kept theirs, 02:25:00 "
              "to 02:30:00\n");
}

TEST_F(Incidents, ALimitOnARateHoldsForEachStretchAndARepeaterIsNamed) {
    record(1, 1100, [](RecordedHost& node, int, size_t sample) {
        if (sample == 10 || sample == 1000) node.counter(0, "symbol_error") += 150;
    });
    EXPECT_EQ(report("from 02:10 increase symbol_error=120/h").status, 1) << "the mean is under 100 an hour";
    EXPECT_EQ(report("from 02:10 increase symbol_error=200/h").status, 0);
    EXPECT_THAT(report("from 02:10").out,
                HasSubstr("gpu01 mlx5_0 was the cause 2 times: 02:11:40, 04:56:40\n"));
}

TEST_F(Incidents, PodsWithLabelsOfTheirOwnAreOneJob) {
    record(6, 121, [](RecordedHost& node, int number, size_t sample) {
        const bool runs = number <= 4 ? sample > 12 && sample < 60 : sample > 40 && sample < 110;
        node.jobs.assign(8, std::vector<std::string>(runs ? 1 : 0, cat("pod:", number)));
        node.gbps.assign(8, runs ? 136 : 0);
    });
    const std::string out = report("-j by job").out;
    EXPECT_EQ(pick(out, "/jobs/0/hosts"), R"(["gpu01","gpu02","gpu03","gpu04"])");
    EXPECT_EQ(pick(out, "/jobs/1/hosts"), R"(["gpu05","gpu06"])");
    EXPECT_EQ(pick(report("-j job pod:2").out, "/hosts"), "4");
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
        now_is(8);
        EXPECT_EQ(causes(), "");
    }
}

TEST_F(History, APortIsComparedWithItsLikeOnOtherHosts) {
    for (int number = 0; number < 12; ++number) {
        RecordedHost node = host(cat("gpu", number));
        node.jobs[0] = {"slurm:7"};
        for (size_t rail = 0; rail < 8 && number == 1; ++rail) node.info(rail).rate_gbps = 200;
        for (size_t rail = 0; rail < 8 && number == 2; ++rail) node.info(rail).firmware = "28.39.1002";
        if (number == 3) node.gbps.assign(8, 70);
        if (number == 4) node.snapshot.ports.pop_back();
        node.run(8);
    }
    now_is(8);
    EXPECT_EQ(
        causes(),
        "critical gpu4 has 7 links, and most like hosts 8, throughout\n"
        "warning gpu1 mlx5_[0-7] runs at 200 Gb/s, and on most hosts at 400, throughout\n"
        "warning gpu2 mlx5_[0-7] has firmware 28.39.1002, and most like cards 28.41.1000, throughout\n");
}

TEST_F(Incidents, LossCountsAgainstThePacketsAndAgainstWhatIsUsual) {
    record(6, 8, [](RecordedHost& node, int number, size_t) {
        for (size_t rail = 0; rail < 8; ++rail)
            node.counter(rail, "packet_seq_err") += number == 5 && rail == 1 ? 90'000U : 10U;
    });
    EXPECT_EQ(causes(),
              "warning gpu05 mlx5_1 loses packets: packet_seq_err +630,000, 02:10:10 to 02:11:10\n"
              "note background, too little to slow a job: packet_seq_err +3,290 on 47 ports\n");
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
    now_is(121);
    EXPECT_EQ(causes(), "");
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
    now_is(4);
    EXPECT_EQ(causes(),
              "critical gpu1 has 3 links, and most like hosts 8, throughout\n"
              "note gpu8 has 2 links, and most like hosts 8, throughout\n");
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
    clock.pass(1s);
    load(2'000'000'000, 1'900'000'000);
    EXPECT_EQ(pick(view("-j check since " + files.path("start")).out, "/notes"), "absent");
    load(2'000'000'000, 1'000'000'000);
    const Result check = view("check since " + files.path("start"));
    EXPECT_EQ(check.status, 0);
    EXPECT_THAT(check.out, HasSubstr("d/1: carries 50% of what its siblings do"));
    EXPECT_EQ(pick(view("-j diff " + files.path("start")).out, "/3/slow_rail"), "0.5");
}

}  // namespace
}  // namespace rdmastat::test
