#include "base/process/last_words.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "commands/families.h"
#include "output/top/view.h"
#include "rdmastat/batch.h"
#include "rdmastat/iproute2.h"
#include "tests/support/sysfs.h"

// What people type before they have read the manual.
namespace rdmastat::test {
namespace {

// The line with every word written out, or its mistake.
std::string spelled_out(std::string_view line) {
    cli::Parser parser(commands::grammar());
    for (const std::string& word : split_words(line)) parser.feed(word);
    try {
        std::string text = parser.finish().path;
        for (const auto& [word, value] : parser.so_far().arguments.given())
            append(text, ' ', trim(cat(word->keyword, ' ', value.value_or(""))));
        return text;
    } catch (const Error& error) {
        return error.what();
    }
}

TEST(TypedLines, ValuesMayStandBareAndKeywordsMayLookLikeOptions) {
    const std::pair<const char*, const char*> meanings[] = {
        {"watch 1 5", "watch interval 1 count 5"},
        {"watch mlx5_0 500ms", "watch link mlx5_0 interval 500ms"},
        {"watch interval 2 5", "watch interval 2 count 5"},
        {"watch i 2", "watch interval 2"},
        {"port mlx5_0/1 mlx5_1", "port link mlx5_0/1 link mlx5_1"},
        {"top mlx5_* .5", "top link mlx5_* interval .5"},
        {"check mlx5_*", "check link mlx5_*"},
        {"check 0", "check interval 0"},
        {"watch --interval 1 --count=2", "watch interval 1 count 2"},
        {"--interval 1 watch", "watch interval 1"},
        {"check --expect-rate 400G --dev a", "check expect rate 400G link a"},
        {"fabric check --threshold-file f", "fabric check threshold-file f"},
        {"run -- ls --interval 1", "run -- ls -- --interval -- 1"},
    };
    for (const auto& [line, meaning] : meanings) EXPECT_EQ(spelled_out(line), meaning);
}

TEST(TypedLines, AMistakeSaysWhatWasProbablyMeant) {
    const std::pair<const char*, const char*> mistakes[] = {
        {"wacth", "did you mean 'watch'?"},
        {"fabric chekc", "did you mean 'check'?"},
        {"watch intreval 1", "did you mean 'interval'?"},
        {"watch --intreval 1", "did you mean --interval?"},
        {"--jsno", "did you mean --json?"},
        {"check rate 400", "did you mean 'expect rate'?"},
        {"run sleep 1", "write -- in front of COMMAND"},
        {"watch interval 1 interval 2", "unexpected word 'interval'"},
        {"check count 5", "unexpected word 'count'"},
        {"watch 1 5 7", "unexpected word '7'"},
        {"watch 5x", "interval: '5x' is not a time"},
        {"watch 1 --interval 2", "'interval' is given twice"},
        {"watch --interval", "'interval' needs TIME"},
        {"--interval 1 show", "'show' does not take --interval"},
        {"show --timeout 1", "'show' does not take --timeout"},
        {"check expect rate 400M", "not a number of Gb/s"},
    };
    for (const auto& [line, words] : mistakes) EXPECT_THAT(spelled_out(line), HasSubstr(words));
}

TEST(TypedLines, TimesTakeUnits) {
    for (const char* text : {"120", "120s", "2m", "2min", "2 MIN", "120000ms"})
        EXPECT_TRUE(cli::parse_interval(text) == std::chrono::minutes(2)) << text;
    for (const char* text : {"", "m", "-1", "1ms", "2d", "1m30s", "1,5", "nan"})
        EXPECT_THROW(cli::parse_interval(text), Error) << text;
}

using Habits = SysfsTest;

TEST_F(Habits, RatesTakeUnits) {
    add_device("a", {{"symbol_error", 0}});
    for (const char* rate : {"100", "100G", "100Gb/s", "0.1T"})
        EXPECT_EQ(view(cat("check expect rate ", rate)).status, 0) << rate;
    for (const char* rate : {"400G", "0.4T"})
        EXPECT_EQ(view(cat("check expect rate ", rate)).status, 2) << rate;
}

TEST_F(Habits, VersionAndHelpAreWordsToo) {
    EXPECT_THAT(run("version").out, testing::MatchesRegex("rdmastat [0-9.]+\n"));
    EXPECT_THAT(run("check --help").out,
                AllOf(HasSubstr("Fewer active links"), HasSubstr("rdmastat-check(8)")));
    EXPECT_EQ(run("help check"), run("check --help"));
    EXPECT_THAT(run("fabric -h").out, AllOf(HasSubstr("fabric trace"), HasSubstr("rdmastat-fabric(8)")));
}

TEST_F(Habits, HelpStartsWithWhatIsUsedMost) {
    EXPECT_THAT(run("watch --help").out, HasSubstr("Words:\n  [link] DEV"));
    EXPECT_THAT(run("report --help").out, testing::StartsWith("Usage: rdmastat report [DIR]... [WORDS]\n"));
    EXPECT_THAT(run("fabric check --help").out, HasSubstr("[target] TARGET"));
    EXPECT_THAT(run("fabric report --help").out, testing::Not(HasSubstr("TARGET")));
}

TEST_F(Habits, TheOverviewIsOneScreenWithEveryCommand) {
    const std::string help = run("-h").out;
    EXPECT_LE(std::ranges::count(help, '\n'), 23);
    for (const std::string_view line : split(help, '\n')) EXPECT_LE(line.size(), 80U) << line;
    for (const cli::Command* command : commands::grammar().commands) {
        if (command->topic == nullptr) continue;
        EXPECT_THAT(help, HasSubstr(cat(split(command->path, ' ').back())));
        EXPECT_EQ(run(cat(command->topic->example, " --help")).status, 0) << command->topic->example;
    }
}

TEST(Handover, TakesTheObjectsOfIproute2AndThoseItMayGain) {
    for (const char* line : {"link", "-j -p dev", "-dd res show qp", "sys", "s", "l", "monitor", "link help"})
        EXPECT_TRUE(is_for_iproute2(split_words(line))) << line;
    for (const char* line :
         {"", "-V", "st", "-j statistic show link", "-b link", "check", "--interval 1 watch"})
        EXPECT_FALSE(is_for_iproute2(split_words(line))) << line;
}

TEST(TopKeys, AQuestionMarkShowsThemUntilTheNextKey) {
    output::TopView view;
    const auto text_after = [&](output::Key key) {
        view.press(key);
        return join(view.draw({}, {80, 24, false}), "\n",
                    [](const output::Line& line) { return join(line, "", &output::Span::text); });
    };
    EXPECT_THAT(text_after(output::Key::kOther), HasSubstr("? keys"));
    EXPECT_THAT(text_after(output::Key{'?'}), HasSubstr("Reverse the order"));
    EXPECT_THAT(text_after(output::Key::kOther), HasSubstr("Reverse the order")) << "as after a resize";
    for (const size_t height : {5U, 24U}) EXPECT_EQ(view.draw({}, {80, height, false}).size(), height);
    EXPECT_THAT(text_after(output::Key{'r'}), AllOf(HasSubstr("by name"), Not(HasSubstr("reversed"))));
    view.press(output::Key{'?'});
    view.press(output::Key{'q'});
    EXPECT_TRUE(view.wants_to_quit());
}

TEST(LastWordsDeathTest, AnExceptionThatNothingCatchesGivesAMessageAndAStatus) {
    const auto fail = [](const auto& exception) {
        fail_instead_of_aborting("program", 3);
        try {
            throw exception;
        } catch (...) {
            std::terminate();
        }
    };
    EXPECT_EXIT(fail(std::bad_alloc()), testing::ExitedWithCode(3), "program: out of memory");
    EXPECT_EXIT(fail(std::logic_error("why")), testing::ExitedWithCode(3), "program: why");
}

}  // namespace
}  // namespace rdmastat::test
