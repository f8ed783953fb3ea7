#include <gmock/gmock.h>

#include "base/error.h"
#include "base/folder.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "commands/families.h"
#include "commands/options.h"
#include "rdmastat/batch.h"
#include "tests/support/property.h"
#include "tests/support/scratch.h"

namespace rdmastat::test {
namespace {

using cli::Invocation;
using testing::HasSubstr;

Invocation parse(const std::vector<std::string>& words) {
    cli::Parser parser(commands::grammar());
    for (const std::string& word : words) parser.feed(word);
    return parser.finish();
}

Invocation parse(std::string_view line) { return parse(split_words(line)); }

commands::Options options_in(std::string_view line) { return commands::options_of(parse(line).options); }

std::string mistake_in(std::string_view line) {
    try {
        parse(line);
        return "";
    } catch (const Error& error) {
        return error.what();
    }
}

// Scripts depend on these, so no new word may take one over.
TEST(Grammar, AbbreviationsKeepTheirMeaning) {
    const std::pair<const char*, const char*> meanings[] = {
        {"s", "show"},
        {"l", "list"},
        {"m", "mr"},
        {"mo", "mode"},
        {"mo s", "mode supported"},
        {"s m", "show mr"},
        {"se l a o x", "set"},
        {"u l a o", "unset"},
        {"q", "qp"},
        {"q s", "qp show"},
        {"q l", "qp list"},
        {"q m", "qp mode"},
        {"q se l a a o", "qp set"},
        {"q b l a l 1", "qp bind"},
        {"q u l a c 1", "qp unbind"},
        {"st", ""},
        {"stat s l a", "show"},
    };
    for (const auto& [line, path] : meanings) EXPECT_EQ(parse(line).path, path) << line;
}

// New rows, in front of all old ones.
TEST(Grammar, ANewWordGetsOnlyTheAbbreviationsThatAreFree) {
    static constexpr cli::Word kSinceEver{{.keyword = "since-ever"}}, kIndex{{.keyword = "index"}},
        kJet{{.keyword = "jet"}};
    static constexpr cli::Command kNew[] = {{"shine", {}}, {"shield", {}}, {"heat", {}}};
    cli::Grammar grammar = commands::grammar();
    for (const cli::Command& command : kNew) grammar.commands.insert(grammar.commands.begin(), &command);
    const auto check = std::ranges::find(grammar.commands, "check", &cli::Command::path);
    std::vector<cli::Slot> slots{{&kSinceEver}, {&kIndex}};
    std::ranges::copy((*check)->slots, std::back_inserter(slots));
    const cli::Command longer{"check", slots};
    *check = &longer;
    std::vector<cli::Option> options{{0, &kJet}};
    std::ranges::copy(grammar.options, std::back_inserter(options));
    grammar.options = options;

    const auto meaning = [&](std::string_view line) {
        cli::Parser parser(grammar);
        for (const std::string& word : split_words(line)) parser.feed(word);
        const Invocation& invocation = parser.finish();
        std::string words = invocation.path;
        for (const auto& given : invocation.arguments.given()) append(words, ' ', given.word->keyword);
        for (const auto& given : invocation.options.given()) append(words, " --", given.word->keyword);
        return words;
    };
    EXPECT_EQ(meaning("sh --j"), "show --json");
    EXPECT_EQ(meaning("shin --je"), "shine --jet");
    EXPECT_EQ(meaning("he"), " --help");
    EXPECT_EQ(meaning("check in 1"), "check interval");
    EXPECT_EQ(meaning("check SINCE a ind since-"), "check since index since-ever");
    EXPECT_THAT([&] { meaning("shi"); },
                testing::ThrowsMessage<Error>(HasSubstr("'shi' may be shield or shine")));
}

TEST(Grammar, WordsThatExcludeEachOtherAreRefusedInEitherOrder) {
    const std::array<const char*, 3> pairs[] = {
        {"check", "interval 1", "since a"},          {"cables", "60", "since a"},
        {"fabric check", "interval 1", "since a"},   {"fabric check", "only ber", "all"},
        {"fabric report a.html", "only ber", "all"}, {"fabric counters", "interval 1", "since a"},
        {"fabric cables", "interval 1", "since a"},  {"fabric cables", "interval 1", "from a"},
        {"fabric paths a", "interval 1", "since a"}, {"fabric paths a", "interval 1", "from a"},
        {"fabric nodes", "via a", "from a"},         {"fabric topology", "slurm", "dot"},
        {"fabric topology", "slurm", "-j"},          {"fabric topology", "graphviz", "-j"},
        {"congestion", "enable", "--sysfs a"},       {"watch", "-j", "--csv"}};
    for (const auto& [command, one, other] : pairs) {
        EXPECT_EQ(mistake_in(cat(command, ' ', one)) + mistake_in(cat(command, ' ', other)), "");
        EXPECT_THAT(mistake_in(cat(command, ' ', one, ' ', other)), HasSubstr("choose one of")) << command;
        EXPECT_THAT(mistake_in(cat(command, ' ', other, ' ', one)), HasSubstr("choose one of")) << command;
    }
    EXPECT_EQ(mistake_in("fabric check from a interval 0"), "");
    EXPECT_THAT(cli::help_text(commands::grammar(), "fabric nodes"), HasSubstr("Not with from."));
    EXPECT_THAT(cli::help_text(commands::grammar(), "fabric ping"), testing::Not(HasSubstr("Not with")));
}

TEST(Grammar, AKeywordWithDashesIsNoAbbreviationOfAnOption) {
    const Invocation invocation = parse("report a --job 42");
    EXPECT_EQ(invocation.arguments.given().back().word->keyword, "job");
    EXPECT_TRUE(invocation.options.empty());
}

TEST(Grammar, OptionsMayBeBundledOrLongAndStandAnywhere) {
    for (const char* line :
         {"-jp show", "show -j -p", "--json show --pretty", "-json -pretty", "--js --p", "-pj"}) {
        const output::Format format = options_in(line).format;
        EXPECT_TRUE(format.json && format.pretty && !format.oneline) << line;
    }
    for (const char* line : {"-fb x", "-force -batch x", "--batch=x -f", "-fbx"}) {
        EXPECT_EQ(options_in(line).batch, "x") << line;
        EXPECT_TRUE(options_in(line).force) << line;
    }
    EXPECT_FALSE(options_in("set link a optional-counters -j").format.json);
}

TEST(Grammar, MistakesNameTheWordAndWhatFits) {
    EXPECT_THAT(mistake_in("qp frob"),
                HasSubstr("'frob'; expected show, list, bind, unbind, mode, set or help"));
    EXPECT_THAT(mistake_in("show link a extra"), HasSubstr("'extra'"));
    EXPECT_THAT(mistake_in("qp show cntn 4-1"), HasSubstr("runs backwards"));
    EXPECT_THAT(mistake_in("qp show cntn 4294967296"), HasSubstr("not a number"));
    EXPECT_THAT(mistake_in("qp show qp-type xx"), HasSubstr("unknown QP type 'xx'"));
    EXPECT_THAT(mistake_in("qp set link a"), HasSubstr("needs auto type|pid"));
    EXPECT_THAT(mistake_in("set link a optional-counters x,+y"), HasSubstr("mixes"));
    EXPECT_THAT(mistake_in("-x"), HasSubstr("unknown option '-x'"));
    EXPECT_THAT(mistake_in("--jobs 0"), HasSubstr("from 1 to"));
}

TEST(Grammar, HelpFollowsEveryCommandAndDescribesIt) {
    for (const cli::Command* command : commands::grammar().commands) {
        EXPECT_TRUE(options_in(cat(command->path, " help")).help) << command->path;
        if (command->topic == nullptr) continue;
        const std::string help = cli::help_text(commands::grammar(), command->path);
        EXPECT_THAT(help, testing::AllOf(HasSubstr(cat(command->example)),
                                         HasSubstr(cat(command->manual.empty() ? command->topic->manual
                                                                               : command->manual))));
        EXPECT_EQ(mistake_in(command->example), "") << command->example;
        for (const std::string_view line : split(help, '\n')) EXPECT_LE(line.size(), 80U) << line;
        for (const cli::Slot& slot : command->slots)
            EXPECT_FALSE(slot.summary.empty() && slot.word->summary.empty())
                << command->path << ": " << slot.word->keyword;
    }
    EXPECT_TRUE(options_in("qp bind link help").help);
}

// A line of the manual that starts with the program's name is an example.
TEST(Grammar, TheManualsExamplesParse) {
    size_t examples = 0;
    std::string manual;
    for (const std::string& name : Folder(RDMASTAT_SOURCE_DIR "/man").names())
        manual += read_file(RDMASTAT_SOURCE_DIR "/man/" + name);
    for (const std::string_view line : split(manual, '\n')) {
        if (!line.starts_with("$ rdmastat ") && !line.starts_with("# rdmastat ")) continue;
        const std::string_view words =
            line.substr(0, line.find_first_of("|>")).substr(std::size("$ rdmastat") - 1);
        EXPECT_EQ(mistake_in(words), "") << line;
        ++examples;
    }
    EXPECT_GE(examples, 10U);
}

TEST(GrammarProperty, AnyWordsGiveACommandOrAnError) {
    check_property([] {
        cli::Parser parser(commands::grammar());
        for (int count = *rc::gen::inRange(0, 8); count > 0; --count) {
            std::vector<std::string_view> words = parser.next_keywords();
            words.insert(words.end(), {"a/1", "1-4", "", "-", "--", "-j", ","});
            parser.feed(*rc::gen::inRange(0, 9) == 0 ? *rc::gen::arbitrary<std::string>()
                                                     : std::string(*rc::gen::elementOf(words)));
        }
        try {
            const Invocation& invocation = parser.finish();
            RC_ASSERT(invocation.command != nullptr || invocation.options.has(cli::kHelp) ||
                      invocation.options.has(cli::kVersion));
        } catch (const Error& error) {
            RC_ASSERT(*error.what() != '\0');
        }
    });
}

TEST(GrammarProperty, AnOptionChangesNothingElseWhereverItStands) {
    check_property([] {
        const char* line = *rc::gen::element("qp show link a cntn 1-4 pid 7", "qp set link a auto pid on",
                                             "mo su link a", "show mr mrn 1");
        std::vector<std::string> words = split_words(line);
        words.insert(words.begin() + *rc::gen::inRange<ptrdiff_t>(0, std::ssize(words) + 1), "-j");
        const Invocation invocation = parse(words);
        RC_ASSERT(commands::options_of(invocation.options).format.json);
        RC_ASSERT(invocation.path == parse(line).path);
    });
}

}  // namespace
}  // namespace rdmastat::test
