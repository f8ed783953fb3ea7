#include "base/saving.h"

#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <filesystem>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "tests/support/program.h"

// What needs root or a mount is in tests/lab/cases/saving.sh.
namespace rdmastat::test {
namespace {

class Saving : public testing::Test {
protected:
    static Descriptor opened(const std::string& path, int flags) {
        return Descriptor(open(path.c_str(), flags | O_CLOEXEC));
    }

    static auto is_refused(const std::string& words) {
        return testing::ThrowsMessage<SystemError>(HasSubstr(words));
    }

    // As on a disk that has room for so many bytes of each file.
    static void save_within(rlim_t bytes, const std::string& path, const std::string& text) {
        struct Limited {
            rlimit usual{};
            ~Limited() { setrlimit(RLIMIT_FSIZE, &usual); }
        } limited;
        getrlimit(RLIMIT_FSIZE, &limited.usual);
        const rlimit low{bytes, limited.usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &low);
        save_file(path, text);
    }

    std::vector<std::string> names() const { return Folder(files.root()).names(); }

    Scratch files;
    const std::string file = files.write("file", "old\n");
    const std::string other = files.path("other");
};

TEST_F(Saving, AReaderKeepsTheOldTextAndNoDraftStays) {
    const Descriptor reader = opened(file, O_RDONLY);
    require_savable(file);
    require_savable(other);
    EXPECT_EQ(read_file(file), "old\n");
    save_file(file, "new\n");
    EXPECT_EQ(read_attribute(reader), "old");
    EXPECT_EQ(read_file(file), "new\n");
    EXPECT_THAT(names(), testing::ElementsAre("file"));
}

TEST_F(Saving, PermissionsStayAndANewFileFollowsTheUmask) {
    std::filesystem::permissions(file, std::filesystem::perms{0604});
    const mode_t usual = umask(027);
    save_file(file, "new");
    save_file(other, "new");
    umask(usual);
    EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms{0604});
    EXPECT_EQ(std::filesystem::status(other).permissions(), std::filesystem::perms{0640});
}

TEST_F(Saving, ExtendedAttributesStay) {
    if (setxattr(file.c_str(), "user.label", "x", 1, 0) != 0) GTEST_SKIP() << "the file system has none";
    save_file(file, "new");
    char value = 0;
    EXPECT_EQ(getxattr(file.c_str(), "user.label", &value, 1), 1);
    EXPECT_EQ(value, 'x');
}

TEST_F(Saving, LinksAreFollowedEvenToAFileThatIsYetToBeMade) {
    std::filesystem::create_directory(files.path("store"));
    std::filesystem::create_symlink("today", files.path("store/latest"));
    std::filesystem::create_symlink("store/latest", other);
    for (const char* text : {"first", "second"}) {
        save_file(other, text);
        EXPECT_EQ(read_file(files.path("store/today")), text);
        EXPECT_TRUE(std::filesystem::is_symlink(other));
        EXPECT_TRUE(std::filesystem::is_symlink(files.path("store/latest")));
    }
}

TEST_F(Saving, EveryHardLinkSeesTheNewText) {
    std::filesystem::create_hard_link(file, other);
    for (const char* text : {"a longer text", "short", ""}) {
        save_file(file, text);
        EXPECT_EQ(read_file(other), text);
    }
}

TEST_F(Saving, TextThatDoesNotFitLeavesTheOldFileWhole) {
    const auto save = [&] { save_within(10, file, std::string(100, 'x')); };
    EXPECT_THAT(save, is_refused("File too large"));
    EXPECT_EQ(read_file(file), "old\n");
    EXPECT_THAT(names(), testing::ElementsAre("file"));

    std::filesystem::create_hard_link(file, other);
    EXPECT_THAT(save, is_refused("File too large"));
    EXPECT_EQ(read_file(file), "old\n");
}

TEST_F(Saving, ANamedDescriptorIsWrittenOnFromWhereItStands) {
    const Descriptor job = opened(file, O_WRONLY | O_TRUNC);
    std::filesystem::create_symlink(cat("/proc/self/fd/", job.get()), other);
    write_all(job.get(), "before ", file);
    save_file(other, "report ");
    write_all(job.get(), "after", file);
    EXPECT_EQ(read_file(file), "before report after");
    EXPECT_TRUE(std::filesystem::is_symlink(other));
}

TEST_F(Saving, AFileThatIsOnlyHeldOpenIsReplaced) {
    const Descriptor lock = opened(file, O_RDWR);
    save_file(file, "x");
    EXPECT_EQ(read_file(file), "x");
}

TEST_F(Saving, APipeStaysAPipe) {
    ASSERT_EQ(mkfifo(other.c_str(), 0600), 0);
    const Descriptor reader = opened(other, O_RDONLY | O_NONBLOCK);
    save_file(other, "x");
    char text = 0;
    EXPECT_EQ(read(reader.get(), &text, 1), 1);
    EXPECT_EQ(text, 'x');
    EXPECT_TRUE(std::filesystem::is_fifo(other));
}

TEST_F(Saving, AWrongPathIsRefusedBeforeTheWork) {
    std::filesystem::create_symlink("other", other);
    EXPECT_THAT([&] { require_savable(other); }, is_refused("Too many levels"));
    EXPECT_THAT([&] { require_savable(files.root()); }, is_refused("Is a directory"));
    EXPECT_THAT([&] { require_savable(files.path("no/file")); }, is_refused("no/file: No such file"));
}

}  // namespace
}  // namespace rdmastat::test
