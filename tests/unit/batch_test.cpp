#include "base/lines.h"
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

class Batch : public ProgramTest {
protected:
    Batch() {
        kernel.has_devices({"a", "b"});
        kernel.on(RDMA_NLDEV_CMD_STAT_GET, {message(counter_table({{"n", 1}}))});
    }

    Result run_file(const std::string& content, const std::string& options = "") {
        return run(options + " -b " + files.write("batch", content));
    }
};

TEST_F(Batch, FilesAsPeopleSaveThemGiveOneResult) {
    for (const char* content : {
             "show link a\nshow link b\n",
             "show link a\r\nshow link b\r\n",
             "show link a\rshow link b",
             "\xEF\xBB\xBF# it's a comment\n\n\tshow\tlink  a  # and another\n \nstatistic show link 'b'",
             "SHOW Link a\nshow \\\r\n  link b\n",
             "show link a, b\n",
         }) {
        EXPECT_EQ(run_file(content), prints("link a/1 n 1 \nlink b/1 n 1 \n")) << content;
    }
}

TEST_F(Batch, StopsAtTheFirstErrorUnlessForced) {
    const std::string content = "\r\nshow link nope\r\nshow link \"a\r\nshow link b\r\n";
    EXPECT_THAT(run_file(content), fails_with("batch:2: no such device"));
    EXPECT_EQ(run_file(content).out, "");
    EXPECT_THAT(run_file(content, "-force"), fails_with("batch:3: a quote is not closed"));
    EXPECT_EQ(run_file(content, "-f").out, "link b/1 n 1 \n");
}

TEST_F(Batch, OptionsBelongToTheirLine) {
    EXPECT_EQ(run_file("-p show link a\nshow link a\n"), prints("link a/1 \n    n 1 \nlink a/1 n 1 \n"));
}

TEST_F(Batch, WhatCannotBeReadIsNamed) {
    EXPECT_THAT(run_file(std::string("\xff\xfes\0h\0", 6)), fails_with("save it as UTF-8"));
    EXPECT_THAT(run_file(std::string(LineReader::kLongestLine + 1, 'x')), fails_with("limit of 1 MiB"));
    EXPECT_THAT(run_file("show \\"), fails_with("ends after a backslash"));
    EXPECT_THAT(run_file("-b other"), fails_with("another batch"));
    EXPECT_THAT(run("-b /nonexistent"), fails_with("cannot open /nonexistent"));
}

}  // namespace
}  // namespace rdmastat::test
