#include <filesystem>

#include "base/text.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

class Snapshots : public SysfsTest {
protected:
    static constexpr uint64_t kLarge = (1ULL << 60) + 1;

    void SetUp() override {
        files.write("proc/sys/kernel/random/boot_id", "first\n");
        add_device("a", {{"port_xmit_data", kLarge}, {"symbol_error", 1}});
        ASSERT_EQ(view("snapshot " + saved), prints(""));
        set_counters("a", {{"port_xmit_data", kLarge + 5}});
        clock.pass(std::chrono::seconds(10));
    }

    Result diff_of(const std::string& text) { return view("-j diff " + files.write("edited.json", text)); }

    const std::string saved = files.path("saved.json");
};

TEST_F(Snapshots, DiffIsTheSameLiveAndFromTwoFiles) {
    const Result live = view("-j diff " + saved);
    EXPECT_EQ(pick(live.out, "/0/rate"), R"({"port_xmit_data":0.5,"symbol_error":0.0,"tx_bytes":2.0})");
    const std::string later = files.write("later.json", view("snapshot -").out);
    EXPECT_EQ(run(cat("-j diff ", saved, ' ', later)), live);
    EXPECT_EQ(kernel.connections(), 0U);
    EXPECT_THAT(run(cat("diff ", later, ' ', saved)), fails_with("name the earlier one first"));
    EXPECT_EQ(pick(run(cat("-j diff ", saved, ' ', saved)).out, "/0/rate"), "{}");
}

TEST_F(Snapshots, OneThatWentThroughAnEditorReadsTheSame) {
    const std::string text = read_file(saved);
    EXPECT_THAT(text, HasSubstr(cat('"', kLarge, '"')));
    EXPECT_EQ(diff_of("\xEF\xBB\xBF" + join(split(reformatted(text), '\n'), "\r\n")), diff_of(text));
}

TEST_F(Snapshots, ABadOneNamesTheFileAndTheCause) {
    const std::string text = read_file(saved);
    const std::pair<std::string, std::string> cases[] = {
        {"", "it is empty"},
        {text.substr(0, text.size() / 2), "it is truncated"},
        {"{\n]", "it is not valid JSON at line 2"},
        {"[1]", "it is not an rdmastat snapshot"},
        {std::string("{\0", 2), "the file holds NUL bytes"},
        {std::string(1000, '['), "its nesting is deeper than the limit of 32"},
        {replaced(text, "\"version\":1", "\"version\":2"), "its format version 2 is newer"},
        {replaced(text, "\"port\":1", "\"port\":1,\"port\":2"), "the key 'port' stands twice"},
        {replaced(text, "\"counters\"", "\"conters\""), ".ports[0].counters is missing"},
        {replaced(text, "\"symbol_error\":1", "\"symbol_error\":-1"),
         ".ports[0].counters.symbol_error is not a whole number"},
        {replaced(text, "\"symbol_error\":1", "\"symbol_error\":1e18"),
         ".ports[0].counters.symbol_error has been rounded"},
    };
    for (const auto& [bad, cause] : cases) EXPECT_THAT(diff_of(bad), fails_with("edited.json: " + cause));

    std::filesystem::resize_file(saved, 129 << 20);
    EXPECT_THAT(view("diff " + saved), fails_with("saved.json is larger than the limit of 128 MiB"));
}

TEST_F(Snapshots, ARebootOrAnotherHostIsSaid) {
    EXPECT_THAT(diff_of(replaced(read_file(saved), "\"host\":\"", "\"host\":\"other")),
                fails_with("from another host"));
    files.write("proc/sys/kernel/random/boot_id", "second\n");
    const Result result = view("diff " + saved);
    EXPECT_THAT(result, fails_with("rebooted"));
    EXPECT_EQ(result.out, "");
}

TEST_F(Snapshots, AnotherAdapterUnderTheSameNameIsNotSubtracted) {
    add_device("a");
    EXPECT_EQ(view("-j diff " + saved),
              (Result{0, "[]\n", "rdmastat: a/1 has appeared\nrdmastat: a/1 has gone\n"}));
}

TEST_F(Snapshots, SavingKeepsLinksAndPermissionsAndLeavesNoDraft) {
    namespace fs = std::filesystem;
    fs::permissions(saved, fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink(saved, files.path("link.json"));
    ASSERT_EQ(view("snapshot " + files.path("link.json")), prints(""));
    EXPECT_THAT(read_file(saved), HasSubstr(cat(kLarge + 5)));
    EXPECT_EQ(fs::status(saved).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_THAT(view("snapshot " + files.path("no/such.json")), fails_with("cannot write"));
    for (const auto& entry : fs::directory_iterator(files.root()))
        EXPECT_NE(entry.path().filename().string()[0], '.');
}

// These files were written by the first release, and must never be changed.
TEST_F(Snapshots, VersionOneOpensForEver) {
    const Result result = run("-j diff " RDMASTAT_SOURCE_DIR "/examples/before.json " RDMASTAT_SOURCE_DIR
                              "/examples/after.json");
    EXPECT_EQ(column(result.out, "", "ifname"), "rxe0 lab0 old0");
    EXPECT_EQ(pick(result.out, "/0/delta/tx_packets"), "1000");
    EXPECT_EQ(pick(result.out, "/1/delta/tx_bytes"), "3000000000");
    EXPECT_EQ(pick(result.out, "/1/delta/rx_prio3_pause"), "120");
    EXPECT_EQ(pick(result.out, "/2/saturated"), R"(["port_xmit_data"])");
}

TEST_F(Snapshots, RunPassesOnTheStatusAndReports) {
    const std::string raise = cat("echo 4 > ", folder_of("a"), "/ports/1/counters/symbol_error");
    const Result result = view(cat("run -- sh -c '", raise, "; exit 7'"));
    EXPECT_EQ(result.status, 7);
    EXPECT_THAT(result.err, HasSubstr("symbol_error  3"));
    EXPECT_EQ(view("run -- sh -c 'kill -TERM $$'").status, 143);
    EXPECT_THAT(view("run -- no-such-command"), fails_with("cannot run 'no-such-command'", 127));
    EXPECT_THAT(view("run output /dev/full -- true"), fails_with("No space left"));

    const std::string mark = files.path("ran");
    EXPECT_THAT(view(cat("run output /no/such/file -- touch ", mark)),
                fails_with("cannot write /no/such/file"));
    EXPECT_FALSE(std::filesystem::exists(mark));
}

TEST_F(Snapshots, ExplainTakesEverySpelling) {
    for (const char* name : {"port_xmit_discards", "PORTXMITDISCARDS", "port_xmit_discard"}) {
        EXPECT_THAT(run(cat("explain ", name)).out,
                    AllOf(HasSubstr("port_xmit_discards ("), HasSubstr("stops at 65535")));
    }
    EXPECT_EQ(pick(run("-j explain rx_prio3_pause_duration").out, "/0/unit"), "\"microseconds\"");
    EXPECT_THAT(run("explain").out, HasSubstr("cnpSent"));
    EXPECT_THAT(run("explain symbol_eror"), fails_with("did you mean symbol_error"));
}

}  // namespace
}  // namespace rdmastat::test
