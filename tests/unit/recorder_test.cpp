#include "files/recording/recorder.h"

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "base/text.h"
#include "files/recording/recording_folder.h"
#include "tests/support/history.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;

TEST_F(History, TheRecorderOutlivesACleanUp) {
    RecordedHost node = host("a");
    node.run(3);
    std::filesystem::remove_all(folder);
    node.run(2);
    EXPECT_EQ(samples_of("a"), 2);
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
    now_is(6);
    EXPECT_EQ(causes(), "warning a mlx5_0 receives damaged packets: symbol_error +3, at 02:10:40\n");
}

TEST_F(History, TheRecorderKeepsToItsOwnFiles) {
    add_device("a", {{"symbol_error", 0}});
    const std::string other = files.write("history/other/20200101T000000Z-000001.jsonl.gz", "");
    ASSERT_EQ(view(cat("record ", folder, " count 2")), prints(""));
    const std::string own =
        files::hosts_and_fabrics_in({folder}).hosts.size() == 2 ? pick(view("-j check").out, "/host") : "";
    const std::string name(trim(own, "\""));
    const std::string foreign = files.write(cat("history/", name, "/20200101T000000Z-000001.txt"), "");
    EXPECT_EQ(samples_of(name), 3);
    {
        const files::Recorder first(folder, name, {10, 1e6});
        EXPECT_THAT(view("record " + folder), fails_with("another recorder is writing to"));
    }
    clock.pass(3h);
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
    EXPECT_EQ(read_file(files::hosts_and_fabrics_in({folder + "/other"}).hosts.front().folder + "/keep"),
              "16070400\n");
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

}  // namespace
}  // namespace rdmastat::test
