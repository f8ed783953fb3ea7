#include <regex>

#include "base/text.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

class TopologyFile : public FabricTest {
protected:
    Result compare(const std::string& text) {
        return run("fabric check only topology topology " + files.write("net", text));
    }
    std::string edited(const std::string& pattern, const std::string& replacement) {
        return std::regex_replace(run("fabric topology").out, std::regex(pattern), replacement);
    }
};

TEST_F(TopologyFile, IsReadAsPeopleSaveIt) {
    const std::string clean = run("fabric topology").out;
    for (const std::string& text :
         {edited("\n", "\r\n"), edited("\n", "\r"), edited("\n", " \n\n  "), edited("\t", " "),
          "\xEF\xBB\xBF" + clean, upper_case(clean), lower_case(clean), edited("\n$", ""),
          edited("\n[a-z]+=.*", ""), run("-j fabric topology").out})
        EXPECT_EQ(compare(text), prints("OK: no findings; 1 check on 4 nodes and 3 links\n")) << text;
}

TEST_F(TopologyFile, APlanMayHaveNamesAlone) {
    EXPECT_EQ(compare("Switch 8 \"leaf\"\n[1] \"h0\"[1]\n[2] \"h1\"[1]\n[3] \"h2\"[1]\nHca 1 \"h0\"\nHca 1 "
                      "\"h1\"\nHca 1 \"h2\"\n")
                  .status,
              0);
}

TEST_F(TopologyFile, DifferencesAreNamed) {
    EXPECT_THAT(compare(edited("4xHDR", "4xNDR")).out,
                HasSubstr("it runs at 4xHDR, and the file says 4xNDR"));
    EXPECT_THAT(compare(edited("0102", "0999")).out, HasSubstr("h1/1 (to leaf/2): it was replaced"));
    const std::string before = run("fabric topology").out;
    fabric.cable("h1", "leaf");
    fabric.cable("h9", "leaf");
    EXPECT_THAT(compare(before).out, AllOf(HasSubstr("leaf/4 (to h1/2): this link is not"),
                                           HasSubstr("h9/1 (to leaf/5): this node is not")));
}

TEST_F(TopologyFile, MistakesAreNamed) {
    const std::pair<std::string, std::string> cases[] = {
        {"", "has no nodes"},
        {"[1] \"a\"[1]", "net:1: a port stands before any node"},
        {"Switch 2 \"a\"\n[3] \"a\"[1]", "net:2: the node has no port 3"},
        {"Switch 2 \"a\"\n[1] \"b\"[1]", "cut short"},
        {"Switch 3 \"a\"\n[1] \"a\"[2]\n[3] \"a\"[2]", "another line says otherwise"},
        {"Ca 1 \"a\"\nCa 1 \"a\"", "stands twice"},
        {std::string("S\0w\0", 4), "UTF-16"},
    };
    for (const auto& [text, cause] : cases) EXPECT_THAT(compare(text), fails_with(cause, 3));
}

}  // namespace
}  // namespace rdmastat::test
