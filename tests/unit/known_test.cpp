// A week from cron, with a list of known faults.
#include <algorithm>

#include "base/text.h"
#include "tests/support/history.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;
using testing::StartsWith;

// The scripted clock stands at 2023-11-14.
class KnownOnHost : public SysfsTest {
protected:
    void SetUp() override {
        for (const char* device : {"a", "b", "c"}) {
            add_device(device, {{"symbol_error", 0}, {"port_rcv_errors", 0}, {"port_xmit_data", 5}});
            files.write(cat("sys/class/infiniband/", device, "/board_id"), "MT_1\n");
        }
    }
    Result check(const std::string& lines, const std::string& words = "interval 0") {
        return view(cat("check ", words, " known ", files.write("known", lines)));
    }
    // In which b counts so many errors.
    std::string an_hour(uint64_t errors) {
        view("snapshot " + files.path("before"));
        clock.pass(1h);
        set_counters("b", {{"symbol_error", total += errors}});
        return "since " + files.path("before");
    }
    std::string written(const std::string& words) {
        view(cat("check ", words, " write-known ", files.path("written")));
        const std::string text = read_file(files.path("written"));
        return text.substr(text.find('\n') + 1);
    }

    uint64_t total = 0;
};

TEST_F(KnownOnHost, AFaultIsCountedUntilItsDayHasPassed) {
    set_file("b", "state", "1: DOWN");
    EXPECT_THAT(check("b/1").out, AllOf(StartsWith("OK"), HasSubstr("b/1 is down, and its line covers any")));
    EXPECT_EQ(check("b/1 down until 2023-11-16 RMA-1\n"),
              prints("OK: nothing new, 1 known; 2 of 3 ports active\n"));
    EXPECT_THAT(check("b/1 until 2023-11-16 RMA-1\n", "interval 0 -d").out,
                HasSubstr("(known until 2023-11-16: RMA-1)"));
    EXPECT_EQ(pick(check("b down # soon", "interval 0 -j").out, "/notes/0/known"),
              R"({"remark":"soon","severity":"critical","until":null})");
    EXPECT_EQ(check("b/1", "interval 0 expect ports 3").status, 0);
    EXPECT_EQ(check("b/1", "interval 0 expect ports 4").status, 2) << "one more is lacking";
    clock.pass(96h);
    const Result late = check("b/1 until 2023-11-16 RMA-1\n");
    EXPECT_EQ(late.status, 2);
    EXPECT_THAT(late.out, HasSubstr("b/1 was known only until 2023-11-16"));
    set_file("b", "state", "4: ACTIVE");
    EXPECT_THAT(check("b/1 down until 2023-11-16\n").out,
                AllOf(StartsWith("OK"), HasSubstr("b/1 is mended")));
}

TEST_F(KnownOnHost, SteadyErrorsStayKnownThoughTheirCountRises) {
    const std::string limit = " threshold symbol_error=10";
    const std::string lines = written(an_hour(100) + limit);
    EXPECT_THAT(lines, testing::EndsWith(" b/1 symbol_error=100 symbol_error=100/h:warning\n"));
    for (const uint64_t errors : {80U, 150U, 120U, 190U})
        EXPECT_EQ(check(lines, an_hour(errors) + limit).status, 0);
    const Result worse = check(lines, an_hour(400) + limit);
    EXPECT_EQ(worse.status, 1);
    EXPECT_THAT(worse.out, HasSubstr("has grown worse: symbol_error=400/h"));
    EXPECT_EQ(check("b/1 symbol_error=1000", "interval 0" + limit).status, 0);
    EXPECT_EQ(check("b/1 symbol_error=400", "interval 0" + limit).status, 2);
    EXPECT_EQ(check("b/1 symbol_error=9000", an_hour(5)).status, 1) << "an old count excuses no rise";

    EXPECT_THAT(check("b/1 symbol_error=100/h", "interval 1").out, Not(HasSubstr("mended")));
    EXPECT_THAT(check("b/1 symbol_error=100/h", an_hour(0) + " ignore symbol_error").out,
                Not(HasSubstr("mended")));
    EXPECT_THAT(check("b/1 symbol_error=100/h", an_hour(0)).out, HasSubstr("b/1 is mended"));
}

TEST_F(KnownOnHost, AnotherFaultOfThePlaceIsNew) {
    set_file("b", "rate", "50 Gb/sec (2X EDR)");
    const std::string lines = written("interval 0");
    EXPECT_EQ(check(lines).status, 0);
    EXPECT_EQ(check(lines, an_hour(5)).status, 1);
    set_file("b", "rate", "25 Gb/sec (1X EDR)");
    EXPECT_EQ(check(lines).status, 1);
    set_file("b", "state", "1: DOWN");
    EXPECT_EQ(check(lines).status, 2);
}

TEST_F(KnownOnHost, ALineThatFitsNothingSilencesNothing) {
    set_file("b", "state", "1: DOWN");
    const std::string host = std::string(trim(pick(view("-j check interval 0").out, "/host"), "\""));
    EXPECT_EQ(check(host + " # all of it").status, 0);
    for (const std::string& line :
         {cat("b/2"), cat("bb"), cat("elsewhere b/1"), host + " bb", host + " RMA-1"}) {
        const Result result = check(line);
        EXPECT_EQ(result.status, 2) << line;
        EXPECT_THAT(result.out, HasSubstr(cat("nothing that was checked is called '", line, '\'')));
    }
    for (const char* line : {"b/1 until friday", "b/1 until -2h", "b/1 7.1.2027", "b/1 until 2027-02-30", "*",
                             "b/1 RMA-1 until 2027", "b/1 slow=fast", "b/1 pcie-lnik", "b/1 symbol_eror"})
        EXPECT_THAT(check(cat("# ours\n", line)), fails_with("known:2: ", 3)) << line;
}

TEST_F(KnownOnHost, TheFileIsTakenAsPeopleSaveIt) {
    set_file("b", "state", "1: DOWN");
    for (const char* text :
         {"\xEF\xBB\xBFPort,Until,Ticket\r\n\r\nB/1,2027-01-07,RMA-1\r\n", "\"b/1\";\"2027-01-07\";\"RMA-1\"",
          "  b/1:\tUNTIL\t2027-01-07\t# RMA-1", "Open tickets;;\r\nPort;Until;Remark\r\nb/1;2027-01-07;RMA-1",
          "b/1 [port-down] RMA-1 until 2027-01-07", "b/1\xC2\xA0until 2027-01-07 RMA-1"})
        EXPECT_EQ(pick(check(text, "interval 0 -j").out, "/notes/0/known"),
                  R"({"remark":"RMA-1","severity":"critical","until":"2027-01-07"})")
            << text;
}

TEST_F(KnownOnHost, ANewListKeepsDatesAndRemarksAndDropsWhatIsMended) {
    set_file("b", "state", "1: DOWN");
    const std::string old = files.write("old", "a/1 down\nb/1 until 2027-01-07 RMA-1\nleaf/2 slow=100\n");
    EXPECT_EQ(written("interval 0 known " + old), "b/1 down until 2027-01-07 # RMA-1\nleaf/2 slow=100\n");
    EXPECT_EQ(view(cat("check interval 0 known ", old, " write-known ", old)).status, 3);
    EXPECT_THAT(read_file(old), StartsWith("a/1 down"));
}

// h0 to h2 are on leaf/1 to 3, and h7 and h8 on pod.
class KnownInFabric : public ProgramTest {
protected:
    // As a topology file, without the cables that have one of these ends.
    std::string fabric(const std::string& name, const std::vector<std::string>& without = {},
                       const std::string& mode_of_h1 = "4xHDR") {
        const auto lacks = [&](const std::string& node) { return std::ranges::count(without, node) > 0; };
        std::string text;
        std::string hosts;
        const auto add_host = [&](const std::string& leaf, int port, int number) {
            const std::string host = cat('h', number);
            const std::string mode = number == 1 ? mode_of_h1 : "4xHDR";
            if (lacks(host)) return;
            append(text, '[', port, "] \"", host, "\"[1] # lid ", 10 + number, ' ', mode, '\n');
            append(hosts, "caguid=0xa", number, "\nCa 1 \"", host, "\" # \"", host, " mlx5_0\"\n[1] \"", leaf,
                   "\"[", port, "] # lid ", 10 + number, " lmc 0 ", mode, "\n\n");
        };
        text = "switchguid=0x51\nSwitch 8 \"leaf\" # \"leaf\" base port 0 lid 1 lmc 0\n";
        for (const int number : {0, 1, 2}) add_host("leaf", number + 1, number);
        if (!lacks("pod")) {
            text +=
                "[4] \"pod\"[1] # lid 2 4xHDR\n\nswitchguid=0x52\nSwitch 8 \"pod\" # \"pod\" base port 0 lid "
                "2 lmc 0\n[1] "
                "\"leaf\"[4] # lid 1 4xHDR\n";
            for (const int number : {7, 8}) add_host("pod", number - 5, number);
        }
        return files.write(name, cat(text, '\n', hosts));
    }
    Result check(const std::string& now, const std::string& words, const std::string& lines) {
        return run(cat("fabric check from ", now, ' ', words, " known ", files.write("known", lines)));
    }
    std::string written(const std::string& now, const std::string& words) {
        run(cat("fabric check from ", now, ' ', words, " write-known ", files.path("written")));
        const std::string text = read_file(files.path("written"));
        return text.substr(text.find('\n') + 1);
    }

    static std::string since(const std::string& path) { return "skip counter,ber since " + path; }

    const std::string whole = fabric("whole");
};

TEST_F(KnownInFabric, ADeadLinkIsNeitherRepeatedNorForgotten) {
    const std::string broken = fabric("broken", {"h1"});
    EXPECT_EQ(written(broken, since(whole)), "leaf/2 down\n");
    EXPECT_EQ(written(broken, "topology " + whole), "leaf/2 down\n");
    for (const char* line :
         {"leaf/2 down", "h1 mlx5_0/1", "h1", "h[1-1] down", "0x0000000000000051/2 down"}) {
        EXPECT_THAT(check(broken, since(whole), line).out, StartsWith("OK: nothing new, 1 known")) << line;
        EXPECT_EQ(check(broken, "topology " + whole, line).status, 0) << line;
    }
    for (const char* line : {"leaf", "leaf/3", "1/2", "leaf/2 slow=100", "* link-state"})
        EXPECT_EQ(check(broken, since(whole), line).status, 2) << line;

    // On the second day neither sample has it.
    EXPECT_THAT(check(broken, since(broken), "leaf/2 down until 2023-11-16").out,
                AllOf(StartsWith("OK: nothing new, 1 known"), Not(HasSubstr("mended"))));
    EXPECT_EQ(check(broken, "", "leaf/2 slow=100").status, 2) << "it was only slow";
    clock.pass(96h);
    EXPECT_EQ(check(broken, since(broken), "leaf/2 down until 2023-11-16").status, 2);
    EXPECT_EQ(check(broken, "", "h1 until 2023-11-16").status, 1);
    EXPECT_EQ(check(broken, "pod", "leaf/2 down until 2023-11-16").status, 0) << "it was not asked about";
    EXPECT_THAT(check(whole, since(broken), "leaf/2 down").out, HasSubstr("leaf/2 is mended"));
}

TEST_F(KnownInFabric, ADeadSwitchIsOneLine) {
    const std::string broken = fabric("broken", {"pod"});
    for (const std::string& words : {since(whole), "topology " + whole}) {
        EXPECT_EQ(written(broken, words), "pod down\n");
        EXPECT_EQ(check(broken, words, "pod down").status, 0);
        EXPECT_EQ(check(fabric("worse", {"pod", "h2"}), words, "pod down").status, 2);
    }
    const std::string lines = written(broken, "expect nodes 7");
    EXPECT_EQ(lines, "* expect=3\n");
    EXPECT_EQ(check(broken, "expect nodes 7", lines).status, 0);
    EXPECT_EQ(check(fabric("worse", {"pod", "h2"}), "expect nodes 7", lines).status, 2);
}

TEST_F(KnownInFabric, ASlowLinkIsOneFaultUnderAnyName) {
    const std::string slow = fabric("slow", {}, "2xHDR");
    const std::string lines = written(slow, since(whole));
    EXPECT_EQ(lines, "leaf/2 slow=100:warning\n");
    EXPECT_EQ(check(slow, "topology " + whole, lines).status, 0);
    EXPECT_THAT(check(slow, "skip link-width", lines).out, StartsWith("OK: nothing new, 1 known"));
    EXPECT_EQ(check(fabric("slower", {}, "1xHDR"), "", lines).status, 1);
    EXPECT_THAT(check(whole, "", lines).out, HasSubstr("leaf/2 is mended"));
}

using KnownInReport = History;

TEST_F(KnownInReport, AKnownCauseTakesItsVictimsAlongAndHidesNoOther) {
    for (int number = 1; number <= 4; ++number) {
        RecordedHost node = host(cat("gpu0", number));
        node.jobs.assign(8, {"slurm:4242"});
        node.run(91, [&](size_t sample) {
            if (number == 4) node.counter(6, "port_rcv_errors") += sample > 60 ? 4000 : 400;
            if (number < 3 && sample > 3) node.counter(6, "packet_seq_err") += 100;
            if (number == 2 && sample == 45) ++node.counter(1, "link_downed");
        });
    }
    now_is(91);
    const std::string path = files.path("known");
    EXPECT_EQ(report("to 02:15 write-known " + path).status, 1);
    EXPECT_THAT(read_file(path), testing::EndsWith("\ngpu04 mlx5_6/1 port_rcv_errors=144000/h:warning\n"));
    EXPECT_THAT(report("from 02:12 to 02:16 known " + path).out,
                AllOf(StartsWith("OK: nothing new, 1 known;"), Not(HasSubstr("gpu04 mlx5_6"))));
    EXPECT_THAT(report("to 02:15 job 4242 known " + path).out, HasSubstr("gpu04 mlx5_6 receives"));
    EXPECT_THAT(causes("to 02:19 known " + path), StartsWith("critical gpu02 mlx5_1 went down"));
    EXPECT_THAT(report("from 02:21 known " + path).out,
                AllOf(StartsWith("WARNING"), HasSubstr("has grown worse")));
    EXPECT_EQ(report("to 02:15 known " + files.write("rail", "mlx5_6/1\n")).status, 1) << "it names no host";
    EXPECT_THAT(report("to 02:15 known " + files.write("other", "gpu01 mlx5_0 down\n")).out,
                HasSubstr("gpu01 mlx5_0 is mended"));
}

}  // namespace
}  // namespace rdmastat::test
