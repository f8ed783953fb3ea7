// From the slow job to the cable: `report` on the recordings of the hosts and of their fabric.
#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "tests/support/history.h"
#include "tests/support/recorded_fabric.h"

namespace rdmastat::test {
namespace {

// Job 4242 runs on gpu0 to gpu7, which hang on leaf0 and leaf1. The hosts of the other two leaves are idle.
class OneAnswer : public History {
protected:
    using HostScript = std::function<void(RecordedHost&, int number, bool is_bad)>;

    static bool is_bad(size_t second) { return second > 600 && second <= 1200; }

    void record_hosts(const HostScript& script) {
        for (int number = 0; number < 12; ++number) {
            RecordedHost node = host(cat("gpu", number));
            node.snapshot.ports.resize(1);
            node.jobs = {std::vector<std::string>(number < 8 ? 1 : 0, "slurm:4242")};
            const std::string guid =
                hex(std::ranges::find(wired->nodes, cat("gpu", number, " mlx5_0"), &fabric::Node::description)
                        ->ports[1]
                        .guid,
                    16);
            node.info(0).port_guid =
                cat(guid.substr(0, 4), ':', guid.substr(4, 4), ':', guid.substr(8, 4), ':', guid.substr(12));
            node.run(181, [&](size_t sample) {
                node.gbps[0] = number < 8 ? 300 : 0;
                if (number < 8) script(node, number, is_bad(10 * sample));
            });
        }
        now_is(181);
    }

    // `script` is called before each sweep of the bad ten minutes.
    void record_fabric(const std::function<void(size_t minute)>& script) {
        for (size_t minute = 0; minute <= 30; ++minute) {
            if (is_bad(60 * minute)) script(minute);
            network.run(1);
        }
    }

    void add(std::string_view node, uint8_t port, std::string_view counter, uint64_t rise) {
        const fabric::End end = network.end(node, port);
        network.set(end, counter, network.value(end, counter) + rise);
    }

    static void slow_down(RecordedHost& node, int number, bool is_bad) {
        if (!is_bad) return;
        node.gbps[0] = 150;
        if (number < 3) node.counter(0, "packet_seq_err") += 500;
    }

    // Without the first line.
    std::string entries(const std::string& words = "job 4242") {
        const std::string out = report(words).out;
        return out.substr(out.find('\n') + 1);
    }

    RecordedFabric network{folder, kStart, 16, 4};
    std::shared_ptr<const fabric::Topology> wired = network.sweep.topology;
};

TEST_F(OneAnswer, AHealthyNightIsSilent) {
    record_fabric([&](size_t minute) {
        add("leaf0", 5, "port_rcv_switch_relay_errors", 3);
        if (minute == 12) add("leaf1", 6, "symbol_error", 1);
    });
    record_hosts([](RecordedHost&, int, bool) {});
    EXPECT_EQ(report("job 4242").status, 0);
    EXPECT_EQ(entries(), "background, too little to slow a job: symbol_error +1 on 1 port\n");
}

TEST_F(OneAnswer, AHostsCableIsNamedAsItWasThen) {
    record_fabric([&](size_t minute) {
        if (minute < 20) return;
        network.serials[network.end("gpu5", 1)] = network.serials[network.end("leaf1", 2)] = "NEW";
        for (const char* node : {"gpu5", "leaf1"}) network.survey(network.end(node, 0).node);
    });
    record_hosts([](RecordedHost& node, int number, bool is_bad) {
        slow_down(node, number, is_bad);
        if (is_bad && number == 5) node.counter(0, "port_rcv_errors") += 400;
    });
    EXPECT_EQ(entries(),
              "02:20:10 to 02:30:00  gpu5 mlx5_0 receives damaged packets: port_rcv_errors +24,000\n"
              "  link  to leaf1/2; cable serial MT1002\n"
              "  so    job 4242 ran at 50% on 8 hosts\n"
              "  and   3 senders retransmitted\n"
              "  next  Reseat its cable and clean both ends.\n");
    EXPECT_EQ(pick(report("-j job 4242").out, "/findings/0/cables/0/cable_serial"), "\"MT1002\"");
}

TEST_F(OneAnswer, DamageThatOnlyTheSwitchCountsIsStillOfTheHostsCable) {
    record_fabric([&](size_t) { add("leaf1", 2, "symbol_error", 900); });
    record_hosts(slow_down);
    EXPECT_EQ(
        entries(),
        "02:20:00 to 02:30:00  gpu5 mlx5_0 sends damaged packets: symbol_error +9,000 at the other end\n"
        "  link  to leaf1/2; cable serial MT1002\n"
        "  so    job 4242 ran at 50% on 8 hosts\n"
        "  and   3 senders retransmitted\n"
        "  next  Reseat its cable and clean both ends.\n");
}

TEST_F(OneAnswer, ABadUplinkIsTheCauseAndOneElsewhereIsKeptApart) {
    record_fabric([&](size_t) {
        add("leaf1", 6, "symbol_error", 900);
        add("leaf3", 5, "symbol_error", 500);
    });
    record_hosts(slow_down);
    const std::string shown = report("job 4242").out;
    EXPECT_TRUE(read_file(RDMASTAT_SOURCE_DIR "/man/rdmastat-report.8").find(cat('\n', shown, ".Ed\n")) !=
                std::string::npos)
        << "the manual lacks:\n"
        << shown;
    EXPECT_EQ(column(report("-j job 4242").out, "/findings", "host"), "null gpu0 gpu1 gpu2 null");
    EXPECT_THAT(causes(), HasSubstr("warning leaf3/5 receives damaged packets"))
        << "it is a cause for the cluster";
}

TEST_F(OneAnswer, AnUplinkThatIsLostIsCriticalOnlyIfAJobFeelsIt) {
    record_fabric([&](size_t minute) {
        if (minute == 11) network.unplug(network.end("leaf0", 5));
    });
    record_hosts([](RecordedHost&, int, bool) {});
    EXPECT_EQ(entries(),
              "since 02:20:00  leaf0/5 went down, and stays down\n"
              "  link  to spine0/1; cable serial MT5\n"
              "  next  Reseat its cable, and look at both ports.\n");
    EXPECT_EQ(report("job 4242").status, 1);
}

TEST_F(OneAnswer, AKnownUplinkIsMendedOnlyOnceItIsQuiet) {
    record_fabric([&](size_t minute) { add("leaf1", 6, "symbol_error", minute <= 15 ? 900 : 0); });
    record_hosts([](RecordedHost&, int, bool) {});
    for (const char* end : {"leaf1/6", "spine1/3"}) {
        const std::string known = "known " + files.write("known", cat(end, " symbol_error\n"));
        EXPECT_THAT(report(known).out,
                    AllOf(testing::StartsWith("OK: nothing new, 1 known"), Not(HasSubstr("mended"))));
        EXPECT_THAT(report("from 02:27 " + known).out, HasSubstr(cat(end, " is mended")));
    }
}

TEST_F(OneAnswer, ADeadLeafIsOneCause) {
    record_fabric([&](size_t minute) {
        if (minute == 11) network.remove("leaf1");
    });
    record_hosts([](RecordedHost& node, int number, bool is_bad) {
        if (is_bad && number >= 4) node.info(0).state = "DOWN";
        if (node.snapshot.origin.time > kStart + 600) node.gbps[0] = 0;
        if (node.snapshot.origin.time == kStart + 640 && number < 4)
            ++node.counter(0, "req_transport_retries_exceeded");
    });
    EXPECT_EQ(entries(),
              "since 02:20:00  leaf1 is gone from the fabric\n"
              "  so    job 4242 stopped sending at 02:20:00\n"
              "  and   4 ports on gpu[4-7] went down\n"
              "  and   4 peer ports ran out of retries from 02:20:40\n"
              "  next  Check its power and its own log. Leave its hosts' cables alone.\n");
}

TEST_F(OneAnswer, ASlowReceiverIsFoundFromTheSwitches) {
    record_fabric([&](size_t) {
        // At 400 Gb/s a tick is 8 bytes.
        constexpr auto kHalfTheTime = static_cast<uint64_t>(30 * 50e9 / 8);
        for (const auto& [node, port] :
             {std::pair<const char*, uint8_t>{"leaf1", 2}, {"gpu4", 1}, {"gpu6", 1}})
            add(node, port, "port_xmit_wait", kHalfTheTime);
    });
    record_hosts([](RecordedHost& node, int number, bool is_bad) {
        if (is_bad) node.gbps[0] = 150;
        if (is_bad && (number == 4 || number == 6)) node.counter(0, "port_xmit_wait") += 30'000'000'000;
    });
    EXPECT_EQ(
        entries(),
        "02:20:00 to 02:30:00  gpu5 mlx5_0 is the root of congestion: a slow receiver, 75% used; it holds "
        "back 2 senders and 400 Gb/s\n"
        "  link  to leaf1/2; cable serial MT1002\n"
        "  so    job 4242 ran at 50% on 8 hosts\n"
        "  and   2 ports had to wait up to 48% of the time\n"
        "  next  Check its PCIe link and its host's memory bandwidth. Its peers are only waiting for it.\n");
}

TEST_F(History, OnEthernetTheHostKnowsItsNeighbourAndItsModule) {
    RecordedHost node = host("a");
    const auto setup = std::make_shared<PortSetup>();
    setup->switch_ports = {{"eth3", "leaf03", "swp7"}};
    node.info(3).setup = setup;
    node.snapshot.ports[3].cables.emplace_back().signal.module.emplace().serial = "OLD";
    node.run(30, [&](size_t sample) {
        if (sample == 10) node.counter(3, "port_rcv_errors") += 4000;
        if (sample == 20) node.snapshot.ports[3].cables[0].signal.module->serial = "NEW";
    });
    now_is(30);
    EXPECT_THAT(report().out, HasSubstr("\n  link  to leaf03/swp7; cable serial OLD\n"));
}

TEST_F(OneAnswer, OneSnapshotIsEnoughForTheFarEnds) {
    std::filesystem::remove_all(folder);
    fabric::Sweep saved = network.sweep;
    saved.origin.time -= 86400;
    saved.survey.ports[network.end("leaf1", 2)].signal.module.emplace().serial = "MT2301";
    files.write("history/fabric.json", files::fabric_snapshot_text(saved));
    files.write("history/notes.txt", "The switch is leaf1.\n");
    record_hosts([](RecordedHost& node, int number, bool is_bad) {
        if (is_bad && number == 5) node.counter(0, "port_rcv_errors") += 400;
    });
    EXPECT_THAT(entries(),
                HasSubstr("  link  to leaf1/2; cable serial MT2301; as of 2023-11-13 02:10:00 UTC\n"));
}

TEST_F(OneAnswer, RecordingsThatLieBesideTheHostsFoldersHideNone) {
    namespace fs = std::filesystem;
    record_fabric([&](size_t) { add("leaf1", 2, "symbol_error", 900); });
    record_hosts(slow_down);
    const std::string expected = entries();
    const auto move_up = [&](const std::string& name) {
        for (const files::RecordingFile& file : files::recordings_in(cat(folder, '/', name)))
            fs::rename(cat(folder, '/', name, '/', file.samples_name()),
                       cat(folder, '/', file.samples_name()));
        fs::remove_all(cat(folder, '/', name));
    };
    move_up("fabric@admin");
    EXPECT_EQ(entries(), expected);
    for (const files::RecordingFile& file : files::recordings_in(folder))
        fs::remove(cat(folder, '/', file.samples_name()));
    move_up("gpu11");
    EXPECT_THAT(report().out, HasSubstr(" on 12 hosts"));
}

TEST_F(OneAnswer, AFabricRecorderThatStoppedIsABlindSpot) {
    network.run(12);
    record_hosts([](RecordedHost&, int, bool) {});
    EXPECT_EQ(causes("job 4242"), "unknown the fabric was not recorded, 02:21:00 to 02:40:00\n");
}

}  // namespace
}  // namespace rdmastat::test
