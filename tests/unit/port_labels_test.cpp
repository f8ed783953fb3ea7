#include <string>

#include "base/text.h"
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

class PortLabels : public ProgramTest {
protected:
    // One switch with h1 on port 3 and h2 on port 33, each port with what follows its number.
    std::string from(std::string_view head, std::string_view third = "", std::string_view other = "") {
        return " from " + files.write("dump", cat(head, "\n[3]", third, " \"h1\"[1]\n[33]", other,
                                                  " \"h2\"[1]\nCa 1 \"h1\"\nCa 1 \"h2\"\n"));
    }
    std::string quantum2() { return from("devid=0xd2f2\nSwitch 65 \"leaf\""); }
    std::string split_quantum() { return from("Switch 81 \"leaf\"", "(2)", "(17/1)"); }

    Result compare(const std::string& rows, const std::string& source, const std::string& options = "") {
        return run(cat(options, " fabric check only topology topology ",
                       files.write("plan", "from,to\n" + rows), source));
    }
};

TEST_F(PortLabels, TheModelOrTheFileTellsThem) {
    for (const char* head : {"devid=0xd2f2\nSwitch 65 \"s\"", "Switch 65 \"MF0;s:MQM9700/U1\"",
                             "Switch 64 \"Quantum-2 Mellanox Technologies\""})
        EXPECT_THAT(run("fabric links" + from(head)).out,
                    AllOf(HasSubstr("/3 [1/2/1] "), HasSubstr("/33 [1/17/1] ")));
    for (const char* head : {"devid=0xd2f2\nSwitch 129 \"s\"", "devid=0xd2f0\nSwitch 41 \"s\"",
                             "Switch 65 \"s\"", "devid=0xd2f2\nSwitch 65 \"MF0;s:MCS9500/L01/U1\""})
        EXPECT_THAT(run("fabric links" + from(head, "(3)", "(=x)")).out,
                    AllOf(HasSubstr("/33 "), Not(HasSubstr("["))));
    EXPECT_THAT(run("fabric links" + split_quantum()).out,
                AllOf(HasSubstr("leaf/3 [2] "), HasSubstr("leaf/33 [17/1] ")));
}

TEST_F(PortLabels, JsonKeepsTheNumber) {
    EXPECT_THAT(run("-j fabric links" + quantum2()).out,
                AllOf(HasSubstr("\"port\":33,"), HasSubstr("\"port_label\":\"1/17/1\"")));
    EXPECT_THAT(run("-j fabric port h2" + quantum2()).out,
                AllOf(HasSubstr("\"peer_port_label\":\"1/17/1\""), Not(HasSubstr("\"port_label\""))));
}

TEST_F(PortLabels, ThePageHasThem) {
    run("fabric report " + files.path("page.html") + split_quantum());
    EXPECT_THAT(read_file(files.path("page.html")), HasSubstr(R"("labels":["","","","2","",)"));
}

TEST_F(PortLabels, TheyOutliveSaving) {
    for (const char* words : {"fabric snapshot -", "fabric links --csv"}) {
        const std::string saved = files.write("saved", run(words + split_quantum()).out);
        EXPECT_THAT(run("fabric links from " + saved).out, HasSubstr("leaf/33 [17/1] ")) << words;
    }
}

TEST_F(PortLabels, ATargetMayHaveOne) {
    for (const char* target : {"leaf 1/17/1", "leaf/1/17/1", "leaf 17/1", "leaf IB1/17/01", "leaf 33"})
        EXPECT_THAT(run(cat("fabric port ", target, quantum2())).out, HasSubstr("h2/1")) << target;
    EXPECT_THAT(run("fabric port leaf 1/17/1" + split_quantum()).out, HasSubstr("h2/1"));
    EXPECT_THAT(run("fabric port leaf/1/33/1" + quantum2()),
                fails_with("leaf has no port '1/33/1'; its labels are such as 1/1/1"));
    EXPECT_THAT(run("fabric port leaf 1/33" + from("Switch 81 \"leaf\"")),
                fails_with("labels of leaf are not known"));
}

TEST_F(PortLabels, APlanMayHaveThem) {
    for (const char* rows :
         {"leaf/1/2/1,h1\nleaf/1/17/1,h2\n", "leaf/3,h1\nh2,leaf/17/1\n", "leaf/33 [1/17/1],h2\nleaf/3,h1\n"})
        EXPECT_EQ(compare(rows, quantum2()).status, 0) << rows;
    EXPECT_EQ(compare("leaf/2,h1\nleaf/17/1,h2\n", split_quantum()).status, 0);
    EXPECT_EQ(compare("leaf/3,h1\nleaf/33,h2\n", split_quantum()).status, 0);
    EXPECT_THAT(compare("leaf/1/2/1,h1\nleaf/1/17/2,h2\n", quantum2()).out,
                HasSubstr("move the cable at leaf/33 [1/17/1] to leaf/34 [1/17/2]"));
    EXPECT_THAT(compare("leaf/1/2/1,h1\nleaf/3,h2\n", quantum2()), fails_with("has port 3 of leaf twice", 3));
    EXPECT_THAT(compare("leaf/1/40/1,h1\n", quantum2()), fails_with("leaf has no port '1/40/1'", 3));
    EXPECT_THAT(run("fabric links from " + files.write("plan", "from,to\nleaf/1/17/2,h1\n")).out,
                HasSubstr("leaf/34 [1/17/2] "));
}

TEST_F(PortLabels, NoNumberIsMadeUpForASwitchThatIsMissing) {
    const std::string rows = "leaf/3,h1\nleaf/33,h2\nspine/1/9/2,h3\n";
    EXPECT_THAT(compare(rows, quantum2()).out, HasSubstr("spine"));
    EXPECT_THAT(compare(rows, quantum2(), "-j").out,
                HasSubstr("\"peer_port\":null,\"peer_port_label\":\"1/9/2\""));
}

}  // namespace
}  // namespace rdmastat::test
