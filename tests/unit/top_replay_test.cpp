// `top from` and `interval`, on made-up recordings.
#include "commands/host/top_replay.h"

#include <fcntl.h>

#include <filesystem>
#include <fstream>
#include <list>

#include "base/file.h"
#include "base/printable.h"
#include "base/text.h"
#include "cli/parser.h"
#include "commands/families.h"
#include "rdmastat/batch.h"
#include "tests/support/history.h"
#include "tests/support/recorded_fabric.h"

namespace rdmastat::test {
namespace {

using testing::ContainsRegex;

class TopFrom : public History {
protected:
    using Script = std::function<void(RecordedHost&, int number, size_t sample)>;

    void add_hosts(int count) {
        for (int number = 0; number < count; ++number) {
            RecordedHost& node = nodes.emplace_back(folder, cat("gpu0", nodes.size() + 1),
                                                    kStart + static_cast<double>(taken) * 10);
            node.jobs.assign(8, {"slurm:4242"});
        }
    }

    // All hosts take so many more samples, and the clock goes with them.
    void record(
        size_t samples, const Script& script = [](RecordedHost&, int, size_t) {}) {
        int number = 0;
        for (RecordedHost& node : nodes) {
            ++number;
            node.run(samples, [&](size_t sample) { script(node, number, taken + sample); });
        }
        now_is((taken += samples) - 1);
    }

    // The last host receives damaged packets from 02:20:10 to 02:30:00, and up to four others send them
    // again.
    const Script damage = [this](RecordedHost& node, int number, size_t sample) {
        const bool is_bad = sample > 60 && sample <= 120;
        node.gbps[6] = is_bad ? 82 : 136;
        const bool is_last = number == std::ssize(nodes);
        if (is_bad && is_last) node.counter(6, "port_rcv_errors") += 400;
        if (is_bad && !is_last && number <= 4) node.counter(6, "packet_seq_err") += 100;
    };

    void start(const std::string& words = "") {
        cli::Parser parser(commands::grammar());
        for (const std::string& word : split_words(cat("top from ", folder, words))) parser.feed(word);
        top.emplace(context, parser.finish().arguments);
    }

    // After these keys, as a terminal without colour shows it.
    std::string screen(std::string_view keys = "", size_t width = 80, size_t height = 24) {
        for (const char key : keys) top->press(static_cast<output::Key>(key));
        std::string text;
        for (const output::Line& line : top->draw({width, height, false})) {
            const std::string whole = join(line, "", &output::Span::text);
            text += clip(whole, width);
            text.resize(text.find_last_not_of(' ') + 1);
            text += '\n';
        }
        return text;
    }

    std::string followed() {
        top->read_on();
        return screen();
    }

    std::list<RecordedHost> nodes;
    size_t taken = 0;
    Descriptor nowhere{open("/dev/null", O_WRONLY | O_CLOEXEC)};
    output::Stream stream{nowhere.get(), "nowhere"};
    host::Machine machine{connector, clock, files.path("sys"), files.path("proc")};
    commands::Options options;
    commands::Context context{{machine, stream, stream, fabric_connector, false, files.path("etc")}, options};
    std::optional<commands::ReplayScreen> top;
};

TEST_F(TopFrom, TheCulpritComesFirstAsTheManualShows) {
    add_hosts(8);
    record(91, [&](RecordedHost& node, int number, size_t sample) {
        damage(node, number, sample);
        node.is_recording = number != 6 || sample < 85;
    });
    start();
    const std::string shown = screen("", 80, 18);
    EXPECT_TRUE(read_file(RDMASTAT_SOURCE_DIR "/man/rdmastat-report.8").find(shown) != std::string::npos)
        << "the manual lacks:\n"
        << shown;
    EXPECT_THAT(
        screen("e"),
        ContainsRegex("\n>gpu08 +CAUSE( +0){6} +!400 +0 .*\n gpu06 +SILENT.*\n gpu01 +hurt( +0){6} +100 "));
    EXPECT_THAT(screen("s"), ContainsRegex("by name.*\n.*\n.*\n>gpu01 "));

    start(" known " + files.write("known", "gpu08 mlx5_6\n"));
    EXPECT_THAT(screen(), AllOf(HasSubstr("nothing new, 1 known"), Not(ContainsRegex("CAUSE|damaged"))));
}

TEST_F(TopFrom, AHealthyClusterHasNoMark) {
    add_hosts(4);
    record(60);
    start();
    for (const char* keys : {"t", "e", "c"}) {
        EXPECT_THAT(screen(keys), HasSubstr("\n OK: no fault seen"));
        EXPECT_THAT(screen(), Not(ContainsRegex("CAUSE|SILENT|silent|hurt|!|down")));
    }
}

TEST_F(TopFrom, OnlyWaitingThatShowsMovesAHostUp) {
    add_hosts(3);
    record(30, [](RecordedHost& node, int number, size_t) {
        if (number > 1) node.counter(0, "port_xmit_wait") += number == 2 ? 100'000'000 : 3'000'000'000;
    });
    start();
    EXPECT_THAT(screen("c"), ContainsRegex(">gpu03 .*\n gpu01 .*\n gpu02 "));
}

TEST_F(TopFrom, FollowsTheFilesToTheVerdictOfReport) {
    add_hosts(3);
    record(30);
    start();
    // Through the fault, the next file, and the end of the room that the first period had.
    while (taken < 200) {
        record(35, damage);
        const std::string shown = (top->read_on(), screen("", 200, 40));
        const std::string answer = report().out;
        const std::vector<std::string_view> lines = split(answer, '\n');
        EXPECT_THAT(shown, AllOf(HasSubstr(" live "), HasSubstr(cat(lines[0])), HasSubstr(cat(lines[1]))));
        EXPECT_EQ(shown.find("CAUSE") != std::string::npos, taken > 61 && taken < 140) << taken << '\n'
                                                                                       << shown;
    }
    for (int round = 0; round < 4; ++round) {
        record(60);
        top->read_on();
    }
    EXPECT_THAT(screen(),
                AllOf(HasSubstr("03:24:00 live"), HasSubstr("to 03:24 UTC"), Not(HasSubstr("SILENT"))));
}

TEST_F(TopFrom, ACauseInTheFabricArrivesTooAndBlamesNoHost) {
    RecordedFabric network{folder, kStart, 16, 4};
    add_hosts(2);
    network.run(6);
    record(31);
    start();
    EXPECT_THAT(screen(), HasSubstr("OK: no fault seen"));
    for (uint64_t minute = 1; minute <= 5; ++minute) {
        network.set(network.end("leaf1", 6), "symbol_error", 900 * minute);
        network.run(1);
    }
    record(30);
    EXPECT_THAT(followed(), AllOf(HasSubstr("leaf1/6 receives damaged packets"), Not(HasSubstr("CAUSE"))));
}

TEST_F(TopFrom, ReadsOnlyWhatWasAppendedAndWaitsForHalfASample) {
    add_hosts(2);
    record(30);
    start();
    const std::string path = paths_of("gpu01").back();
    const size_t known = std::filesystem::file_size(path);
    record(1, [](RecordedHost& node, int number, size_t) { node.gbps[0] = number == 1 ? 0 : 136; });
    const std::string fresh = InputFile(path).read_all(1 << 20, InputFile::Content::kBytes).substr(known);
    std::ofstream(path) << std::string(known, 'x') << fresh.substr(0, 20);
    EXPECT_THAT(followed(), AllOf(HasSubstr("OK: no fault seen; "), ContainsRegex("gpu01 +1[0-9][0-9] ")));
    std::ofstream(path, std::ios::app) << fresh.substr(20);
    EXPECT_THAT(followed(), AllOf(HasSubstr("OK: no fault seen; "), ContainsRegex("gpu01 +0 ")));
}

TEST_F(TopFrom, HostsFallSilentComeBackAndJoin) {
    add_hosts(4);
    record(30);
    start();
    record(4, [](RecordedHost& node, int number, size_t) { node.is_recording = number != 3; });
    EXPECT_THAT(followed(),
                AllOf(HasSubstr("1 silent"), ContainsRegex(">gpu03 +SILENT +no samples since 02:14:50")));
    add_hosts(1);
    record(6, [](RecordedHost& node, int, size_t) { node.is_recording = true; });
    EXPECT_THAT(followed(), AllOf(HasSubstr("5 hosts"), Not(HasSubstr("SILENT"))));
    EXPECT_THAT(screen("bbbbbb"), ContainsRegex("gpu03 +SILENT +no samples since 02:14:50"));

    now_is(taken + 60);
    EXPECT_THAT(screen("l"), AllOf(HasSubstr("5 silent"), HasSubstr("UNKNOWN: ")));
    EXPECT_THAT(screen("b"), AllOf(HasSubstr("02:16:30 paused"), Not(ContainsRegex("SILENT"))));
}

TEST_F(TopFrom, AClockThatIsBehindIsNoSilence) {
    add_hosts(4);
    nodes.back().snapshot.origin.time -= 50;
    record(60);
    start();
    record(1);
    EXPECT_THAT(followed(), Not(HasSubstr("SILENT")));
}

TEST_F(TopFrom, StepsThroughTheHourWithoutItsFilesAndBeyondItWithOnlyThose) {
    add_hosts(2);
    record(800, damage);
    start(" interval 5m");
    int readings = 0;
    top->before_reading([&] { ++readings; });
    EXPECT_THAT(screen(std::string(10, 'b')), AllOf(HasSubstr("03:33:10 paused"), HasSubstr("OK: no fault")));
    EXPECT_EQ(readings, 0);
    EXPECT_THAT(screen(std::string(13, 'b') + 'e'),
                AllOf(HasSubstr("02:28:10 paused"), HasSubstr("CRITICAL: 1 cause"),
                      ContainsRegex(">gpu02 +CAUSE.* !12k ")));
    EXPECT_LE(readings, 3);
    EXPECT_THAT(screen("B"), AllOf(HasSubstr("02:15:00 paused"), HasSubstr("This is the first sample."),
                                   HasSubstr("Nothing at this time"), Not(HasSubstr("CAUSE"))));
    EXPECT_THAT(screen("N"), HasSubstr("04:23:10 live"));
}

TEST_F(TopFrom, StepsOverADayWithoutSamples) {
    add_hosts(2);
    record(20);
    for (RecordedHost& node : nodes) node.snapshot.origin.time += 86400;
    taken += 8640;
    record(20);
    start(" interval 5m");
    std::string shown;
    for (int steps = 0; steps < 30 && shown.find("2023-11-14 02:10") == std::string::npos; ++steps)
        shown = screen("b");
    EXPECT_THAT(shown, HasSubstr("2023-11-14 02:10"));
    EXPECT_THAT(screen(std::string(30, 'n')), AllOf(HasSubstr(" live "), HasSubstr("2023-11-15")));
}

TEST_F(TopFrom, EnterOpensTheHostAtThatTimeAndEscapeTakesItsTimeBack) {
    add_hosts(4);
    record(181, damage);
    start(" from 02:10 to 02:40 hosts gpu0[2-4]");
    EXPECT_THAT(screen(), AllOf(HasSubstr("02:10:10 paused"), HasSubstr("3 hosts")));
    EXPECT_THAT(screen("NNN\n"), AllOf(HasSubstr("gpu04  02:25:10"), ContainsRegex("mlx5_6/1 .*!400")));
    EXPECT_THAT(screen("N\x1b"), AllOf(HasSubstr("02:30:10 paused"), HasSubstr(">gpu04")));
    EXPECT_THAT(screen("NNN"), AllOf(HasSubstr("02:40:00 paused"), HasSubstr("This is the last sample.")));
    EXPECT_FALSE(top->wants_to_quit());
    screen("\nq");
    EXPECT_TRUE(top->wants_to_quit());
}

TEST_F(TopFrom, OneHostStepsBackToTheSameScreenWithoutItsFirstFileAndFollows) {
    add_hosts(1);
    record(300, [](RecordedHost& node, int, size_t) { ++node.counter(0, "symbol_error"); });
    start();
    const std::string earlier = screen("NNNNNNNNN");
    std::filesystem::remove(paths_of("gpu01").front());
    EXPECT_NE(screen("nnn"), earlier);
    EXPECT_EQ(screen("bbb"), earlier);
    EXPECT_THAT(screen("l"), HasSubstr("02:59:50"));
    record(70);
    EXPECT_THAT(followed(), AllOf(HasSubstr("03:11:30"), Not(HasSubstr("SILENT"))));
    now_is(taken + 5);
    EXPECT_THAT(followed(), HasSubstr("SILENT for "));
    EXPECT_THAT(context.problems(), testing::IsEmpty());
}

TEST_F(TopFrom, FillsEverySizeWithAnyNamesAndRails) {
    add_hosts(3);
    nodes.emplace_back(folder, "a-very-long-name-in-rack-17-\x1b[2J-0042.example.org", kStart);
    for (PortSample& port : nodes.front().snapshot.ports)
        port.link.device = cat("ibp", 24 + *port.ifindex, "s0");
    record(30, [](RecordedHost& node, int number, size_t sample) {
        if (number == 2 && sample > 20) node.info(3).state = "DOWN";
    });
    start();
    EXPECT_THAT(screen(), AllOf(ContainsRegex(">gpu02 +CAUSE( +[0-9]+){3} *!down "), HasSubstr("-0042 "),
                                Not(HasSubstr("\x1b"))));
    EXPECT_THAT(screen("", 50),
                ContainsRegex("Tenths of the line rate.*\n HOST +RAIL +5 *\n>gpu02 +CAUSE +4  4  4 !x  4 "));
    for (const char* keys : {"", "G", "\t", "G", "?"}) {
        for (const size_t height : {6U, 7U, 12U, 24U, 300U}) {
            for (const size_t width : {0U, 10U, 24U, 50U, 80U, 400U})
                EXPECT_EQ(std::ranges::count(screen(std::exchange(keys, ""), width, height), '\n'), height);
        }
    }
}

TEST_F(TopFrom, WatchAddsUpAnIntervalAndLosesNothingInIt) {
    add_hosts(1);
    record(76, [](RecordedHost& node, int, size_t sample) {
        if (sample == 5 || sample == 40 || sample == 70) node.counter(0, "symbol_error") += 7;
        // Between two ends of an interval, nobody would see the first of those errors.
        if (sample == 10) node.counter(0, "symbol_error") = 0;
        if (sample == 45) node.reboot();
    });
    const Result result = run(cat("-j watch from ", folder, " interval 5m mlx5_0"));
    EXPECT_EQ(column(as_array(result.out), "", "time"), "1699928100.0 1699928400.0 1699928550.0");
    for (const char* line : {"/1", "/2"})
        EXPECT_EQ(pick(as_array(result.out), cat(line, "/delta/symbol_error")), "7");
    EXPECT_THAT(pick(as_array(result.out), "/0/reset"), HasSubstr("symbol_error"));
    EXPECT_THAT(result.err, HasSubstr("the host rebooted at 02:17:30"));
    EXPECT_THAT(run(cat("watch from ", folder, " interval 5m mlx5_0 count 1")).out,
                ContainsRegex("\n02:15:00 mlx5_0/1 +13[3-9]\\.[0-9]+ .* 7\\+ "));
    EXPECT_EQ(run(cat("watch from ", folder, " interval 1")), run(cat("watch from ", folder)));
    EXPECT_THAT(run("top hosts gpu01"), fails_with("'hosts' needs 'from DIR'"));
}

}  // namespace
}  // namespace rdmastat::test
