// Single QPs: binding those of a job, their rows in `ps`, and pairing those of many hosts.
#include <arpa/inet.h>

#include <map>
#include <set>

#include "base/text.h"
#include "output/host/own_count.h"
#include "tests/support/json.h"
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

// Devices a and b, on a kernel that keeps counter sets. Processes 10 and 11 are job 42, and 20 is job 43.
class JobQps : public ProgramTest {
protected:
    struct Qp {
        uint32_t device = 0;
        uint32_t pid = 10;
        uint32_t remote = 0;
        uint32_t psn = 0;
        uint8_t state = 3;
    };

    JobQps() {
        for (const int pid : {10, 11, 20}) {
            files.write(cat("proc/", pid, "/comm"), "solver\n");
            files.write(cat("proc/", pid, "/cgroup"),
                        cat("0::/slurmstepd.scope/job_", pid < 20 ? 42 : 43, "/step_0\n"));
        }
        kernel.has_devices({"a", "b"});
        kernel.on(RDMA_NLDEV_CMD_RES_CM_ID_GET, {done()});
        kernel.on(RDMA_NLDEV_CMD_RES_QP_GET,
                  [this](const SentRequest& request) { return list_qps(request); });
        kernel.on(RDMA_NLDEV_CMD_STAT_GET, [this](const SentRequest& request) { return list_sets(request); });
        kernel.on(RDMA_NLDEV_CMD_STAT_SET, [this](const SentRequest& request) {
            const uint32_t qp = request.number(RDMA_NLDEV_ATTR_RES_LQPN);
            if (refusals.contains(qp)) return Datagrams{refusal(refusals[qp])};
            set_of[qp] = request.has(RDMA_NLDEV_ATTR_STAT_COUNTER_ID)
                             ? request.number(RDMA_NLDEV_ATTR_STAT_COUNTER_ID)
                             : next_set_++;
            return Datagrams{message(u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, set_of[qp]))};
        });
        kernel.on(RDMA_NLDEV_CMD_STAT_DEL, [this](const SentRequest& request) {
            set_of.erase(request.number(RDMA_NLDEV_ATTR_RES_LQPN));
            return Datagrams{message("")};
        });
    }

    std::string of_rows(const std::string& key, const std::string& words = "") {
        return column(run("-j ps by qp " + words).out, "", key);
    }

    using Sets = std::map<uint32_t, uint32_t>;

    std::map<uint32_t, Qp> qps;
    Sets set_of;
    std::map<uint32_t, Counters> counted;
    std::map<uint32_t, int> refusals;

private:
    Datagrams list_qps(const SentRequest& request) const {
        Datagrams reply;
        for (const auto& [number, qp] : qps) {
            if (qp.device != request.number(RDMA_NLDEV_ATTR_DEV_INDEX)) continue;
            const std::string entry =
                u32(RDMA_NLDEV_ATTR_PORT_INDEX, 1) + u32(RDMA_NLDEV_ATTR_RES_LQPN, number) +
                u32(RDMA_NLDEV_ATTR_RES_PID, qp.pid) + u8(RDMA_NLDEV_ATTR_RES_TYPE, 2) +
                u8(RDMA_NLDEV_ATTR_RES_STATE, qp.state) + u32(RDMA_NLDEV_ATTR_RES_RQPN, qp.remote) +
                u32(RDMA_NLDEV_ATTR_RES_SQ_PSN, qp.psn) + u32(RDMA_NLDEV_ATTR_RES_RQ_PSN, 0);
            reply.push_back(
                message(attribute(RDMA_NLDEV_ATTR_RES_QP, attribute(RDMA_NLDEV_ATTR_RES_QP_ENTRY, entry))));
        }
        reply.push_back(done());
        return reply;
    }

    Datagrams list_sets(const SentRequest& request) {
        if (request.has(RDMA_NLDEV_ATTR_STAT_MODE)) return {message(u32(RDMA_NLDEV_ATTR_STAT_MODE, 0))};
        std::map<uint32_t, std::vector<uint32_t>> sets;
        for (const auto& [qp, id] : set_of) {
            if (qps.at(qp).device == request.number(RDMA_NLDEV_ATTR_DEV_INDEX)) sets[id].push_back(qp);
        }
        if (!request.is_dump) {
            const uint32_t id = request.number(RDMA_NLDEV_ATTR_STAT_COUNTER_ID);
            return {sets.contains(id) ? message(counter_set_entry(id, sets[id], {}).substr(4))
                                      : refusal(ENOENT)};
        }
        Datagrams reply;
        for (const auto& [id, members] : sets)
            reply.push_back(message(
                attribute(RDMA_NLDEV_ATTR_STAT_COUNTER, counter_set_entry(id, members, counted[id]))));
        reply.push_back(done());
        return reply;
    }

    uint32_t next_set_ = 4;
};

TEST_F(JobQps, AJobIsBoundAndUnboundOnEveryLinkAndItsNeighbourIsLeftAlone) {
    qps = {{1, {0, 10}}, {2, {0, 11}}, {3, {0, 20}}, {4, {1, 10}}};
    EXPECT_EQ(run("qp bind job 42"),
              prints("a/1: 2 QPs bound to counter set 4\nb/1: 1 QP bound to counter set 5\n"));
    EXPECT_EQ(run("qp bind pid 20").status, 0);
    EXPECT_EQ(set_of, (Sets{{1, 4}, {2, 4}, {3, 6}, {4, 5}}));

    qps[5] = {0, 10};
    EXPECT_THAT(run("qp bind job slurm:42").out,
                HasSubstr("a/1: 1 QP bound to counter set 7, 2 QPs already bound"));
    EXPECT_THAT(run("qp bind job 42 each"), fails_with("first run 'qp unbind job 42'"));
    EXPECT_EQ(run("qp unbind job 42 each").status, 0);
    EXPECT_EQ(set_of, (Sets{{3, 6}}));
    EXPECT_EQ(run("qp unbind job 42"), prints("It has no bound QP on these links.\n"));
    EXPECT_THAT(run("qp bind job 4"), fails_with("job 4 has no QPs"));
    EXPECT_THAT(run("qp unbind link a"), fails_with("needs job ID, pid PID or cntn N"));
}

TEST_F(JobQps, TooFewSetsAreKnownBeforeTheFirstChange) {
    qps[1000] = {0, 10};
    qps[1001] = {1, 20};
    set_of[1001] = 900;
    for (uint32_t qp = 1; qp <= 252; ++qp) qps[qp] = {1, 10};
    EXPECT_THAT(run("qp bind job 42 each"),
                fails_with("needs 252 counter sets, and the adapter has at most 251 left"));
    EXPECT_THAT(kernel.requests(RDMA_NLDEV_CMD_STAT_SET), testing::IsEmpty());
    qps.erase(1);
    EXPECT_EQ(run("qp bind job 42 each").status, 0);
    EXPECT_EQ(set_of.size(), 253U);
}

TEST_F(JobQps, AFailureOnOneLinkUndoesAllButAQpThatHasGoneIsNone) {
    qps = {{1, {0, 10}}, {2, {1, 10}}, {3, {1, 10}}};
    refusals[3] = ENOMEM;
    EXPECT_THAT(run("qp bind job 42 each"),
                AllOf(fails_with("b/1: cannot bind QP 3"), fails_with("nothing was bound")));
    EXPECT_THAT(run("qp bind link b/1 pid 10"), fails_with("nothing was bound"));
    EXPECT_EQ(set_of, Sets{});
    refusals[3] = ENOENT;
    EXPECT_EQ(run("qp bind job 42").status, 0);
    EXPECT_EQ(set_of.size(), 2U);
}

TEST_F(JobQps, NoSetGrowsTooLargeToBeRead) {
    for (uint32_t qp = 1; qp <= 2001; ++qp) qps[qp] = {};
    EXPECT_EQ(run("qp bind job 42"), prints("a/1: 2001 QPs bound to counter sets 4-5\n"));
}

TEST_F(JobQps, TheWorstComeFirstAndAStillQpIsOnlyIdle) {
    for (uint32_t qp = 1; qp <= 6; ++qp) {
        qps[qp] = {.pid = qp == 6 ? 20U : 10U, .remote = 100 + qp};
        set_of[qp] = qp;
        counted[qp] = {{"packet_seq_err", qp == 1 ? 500U : 0U}};
    }
    clock.meanwhile.emplace_back([&] {
        qps[2].psn = qps[3].psn = 7;
        counted[3][0].value = 2;
        counted[4][0].value = 9;
        qps[5].state = 6;
    });
    const std::string json = run("-j ps job 42 by qp interval 2").out;
    EXPECT_EQ(column(json, "", "lqpn"), "5 4 3 2 1");
    EXPECT_EQ(pick(json, "/2/progress") + pick(json, "/4/progress"), R"("moving""idle")");
    EXPECT_EQ(pick(json, "/1/rate/packet_seq_err"), "4.5");
    EXPECT_EQ(of_rows("lqpn", "job 42"), "5 1 4 3 2");
    EXPECT_EQ(of_rows("progress", "pid 20"), "null");
    EXPECT_EQ(column(run("-j ps job 43").out, "", "pid"), "20");
}

TEST_F(JobQps, FrozenPsnsSayNothing) {
    qps[1] = {.remote = 2};
    kernel.on(RDMA_NLDEV_CMD_STAT_GET_STATUS, {message(status_table({{"cnpHandled", 0, true}}))});
    EXPECT_EQ(of_rows("progress", "interval 1"), "null");
    EXPECT_EQ(of_rows("sq_psn"), "null");
}

TEST_F(JobQps, ASharedSetIsShownOnceAndBlamesNoSingleQp) {
    qps = {{1, {}}, {2, {.pid = 11}}};
    set_of = {{1, 4}, {2, 4}};
    counted[4] = {{"packet_seq_err", 9}};
    EXPECT_THAT(run("ps by qp").out,
                AllOf(HasSubstr("all 2 QPs of set 4 together"), HasSubstr("qp bind job 42 each")));
    EXPECT_EQ(pick(run("-j ps by qp").out, "/1/counters"), "absent");
    EXPECT_THAT(run("watch qp pid 11 count 1").out, testing::ContainsRegex(" 4 +1-2 +10-11 "));
}

TEST_F(JobQps, CountersThatNoSetFillsAreAbsentExceptWhereRdmaStatisticShowsThem) {
    qps[1] = {};
    set_of[1] = 4;
    counted[4] = {{"np_cnp_sent", 0}, {"rp_cnp_handled", 0}, {"packet_seq_err", 0}};
    EXPECT_EQ(pick(run("-j ps").out, "/0/counters"), R"({"packet_seq_err":0})");
    EXPECT_EQ(pick(run("-j watch qp count 1").out, "/delta"), R"({"packet_seq_err":0})");
    EXPECT_THAT(run("watch qp count 1 counters np_*").err, HasSubstr("cc_*"));
    EXPECT_THAT(run("ps").out, HasSubstr("cc_*"));
    EXPECT_THAT(run("qp show").out, HasSubstr("np_cnp_sent 0 rp_cnp_handled 0"));
    counted[4].push_back({"cc_rx_cnp_pkts", 0});
    EXPECT_THAT(run("ps").out, Not(HasSubstr("cc_*")));
}

TEST_F(JobQps, Mlx5sDumpGivesThePeerOnlyWhereItsRemoteQpAgrees) {
    const auto dump = [](char qp, size_t start, char remote, bool has_gid) {
        std::string segment(start + 0x100, '\0');
        segment[1] = static_cast<char>(segment.size() / 4);
        segment[11] = qp;
        segment[start + 0x17] = remote;
        segment[start + 0x1f] = 22;
        if (has_gid) inet_pton(AF_INET6, "::ffff:192.0.2.9", &segment[start + 0x28]);
        return attribute(RDMA_NLDEV_ATTR_RES_QP_ENTRY,
                         attribute(RDMA_NLDEV_ATTR_RES_RAW, std::string("\0\1\xff\xfe", 4) + segment));
    };
    qps = {{1, {.remote = 7}}, {2, {.remote = 8}}, {3, {.remote = 9}}};
    files.write("sys/class/infiniband/a/ports/1/lid", "0x15\n");
    kernel.on(RDMA_NLDEV_CMD_RES_QP_GET_RAW,
              {message(attribute(RDMA_NLDEV_ATTR_RES_QP,
                                 dump(1, 16, 7, false) + dump(2, 40, 8, true) + dump(3, 16, 5, true))),
               done()});
    EXPECT_EQ(of_rows("peer_address"), "lid 22 192.0.2.9 null");
    EXPECT_EQ(pick(run("-j ps by qp").out, "/0/addresses"), R"(["lid 21"])");
}

class QpPairing : public ProgramTest {
protected:
    static std::string list_of(const std::string& host, int number, int remote,
                               const std::string& more = "") {
        return cat(R"([{"host":")", host,
                   R"(","ifname":"mlx5_2","port":1,"type":"RC","state":"RTS","time":5,"lqpn":)", number,
                   R"(,"rqpn":)", remote, more, "}]");
    }
    static std::string psns(int send, int receive, const std::string& progress = "idle") {
        return cat(R"(,"sq_psn":)", send, R"(,"rq_psn":)", receive, R"(,"progress":")", progress, '"');
    }
    static std::string in_job(int id) { return cat(R"(,"job":"slurm:)", id, '"'); }

    Result paired(const std::string& text, const std::string& words = "") {
        return run(cat("ps ", words, " from ", files.write("lists", text)));
    }

    // For each QP its peer's host, or how many are tied, or a dash.
    std::string peers(const std::vector<std::string>& lists) {
        const std::string json = paired(join(lists, "\n"), "-j").out;
        std::string result;
        for (size_t i = 0; i < lists.size(); ++i) {
            const std::string host = pick(json, cat('/', i, "/peer/host"));
            const std::string tied = pick(json, cat('/', i, "/tie/count"));
            result += host != "absent" ? trim(host, "\"") : tied != "absent" ? std::string_view(tied) : "-";
        }
        return result;
    }
};

TEST_F(QpPairing, TroubleGetsBothEndsAndAnIdleQpNone) {
    const std::string resends =
        R"(,"bound":true,"cntn":4,"set_qps":1,"counters":{"packet_seq_err":9},"seconds":2,"delta":{"packet_seq_err":8})";
    const Result result =
        paired(list_of("gpu17", 9, 4711, psns(1, 2)) + '\n' + list_of("gpu03", 4711, 9, resends));
    EXPECT_THAT(result.out,
                testing::StartsWith("gpu03 mlx5_2/1 to gpu17 mlx5_2/1: 1 QP retransmitting\n\nFROM"));
    EXPECT_THAT(result.out, testing::ContainsRegex("packet_seq_err +8 +4/s"));
}

TEST_F(QpPairing, LikeNumbersAreATieUntilTheJobOrRestingPsnsDecide) {
    const auto four = [&](const std::string& a, const std::string& b, const std::string& c,
                          const std::string& d) {
        return peers(
            {list_of("a", 1, 2, a), list_of("b", 2, 1, b), list_of("c", 1, 2, c), list_of("d", 2, 1, d)});
    };
    EXPECT_EQ(four("", "", "", ""), "2222");
    EXPECT_EQ(four(in_job(1), in_job(2), in_job(2), in_job(1)), "dcba");
    EXPECT_EQ(four(psns(5, 6), psns(6, 5), psns(7, 8), psns(8, 7)), "badc");
    EXPECT_EQ(four(psns(5, 6), psns(6, 5), psns(0, 0), psns(0, 0)), "badc");
    EXPECT_EQ(four(psns(5, 6, "moving"), psns(6, 5, "moving"), psns(7, 8, "moving"), psns(9, 9, "moving")),
              "2222");
    EXPECT_EQ(four(psns(5, 6, ""), psns(6, 5, ""), psns(7, 8, ""), psns(8, 7, "")), "badc");
    EXPECT_EQ(four(psns(5, 6, ""), psns(6, 5, ""), psns(7, 8, ""), psns(9, 9, "")), "2222");
    // Packets of a are lost, so it is ahead of its peer, and agrees with the peer of another.
    EXPECT_EQ(four(psns(9, 1), psns(1, 4), psns(9, 1), psns(1, 9)), "2222");
    EXPECT_EQ(peers({list_of("a", 1, 2, in_job(1)), list_of("b", 2, 1, in_job(2))}), "--");
    EXPECT_THAT(
        paired(join(std::vector{list_of("a", 1, 2), list_of("b", 2, 1), list_of("c", 2, 1)}, "\n")).out,
        AllOf(HasSubstr("(a tie)"), HasSubstr("is b mlx5_2/1 or c mlx5_2/1"),
              HasSubstr("fits other QPs as well")));
}

TEST_F(QpPairing, AnAddressDecidesAndOneThatIsNotListedPairsWithNobody) {
    const auto at = [](int own, int peer) {
        return cat(R"(,"addresses":["lid )", own, "\"]",
                   peer == 0 ? "" : cat(R"(,"peer_address":"lid )", peer, '"'));
    };
    EXPECT_EQ(
        peers({list_of("a", 1, 1, at(1, 3)), list_of("b", 1, 1, at(2, 2)), list_of("c", 1, 1, at(3, 0))}),
        "cba");
    EXPECT_EQ(peers({list_of("a", 1, 2, at(1, 9)), list_of("b", 2, 1, at(2, 0))}), "--");
    EXPECT_EQ(
        peers({list_of("a", 1, 2, at(1, 2)), list_of("b", 2, 1, at(2, 1)), list_of("c", 2, 1, at(2, 1))}),
        "211");
}

TEST_F(QpPairing, AQpWithItsOwnNumberForAPeerMayBeConnectedToItself) {
    EXPECT_EQ(peers({list_of("a", 1, 1, psns(5, 5)), list_of("b", 1, 1, psns(5, 5))}), "22");
    EXPECT_EQ(
        peers({list_of("a", 1, 1, psns(900000, 5, "moving")), list_of("b", 1, 1, psns(9, 900100, "moving"))}),
        "ba");
    EXPECT_EQ(peers({list_of("a", 1, 1, psns(5, 6))}), "-");
}

TEST_F(QpPairing, EveryWayToGatherGivesTheSame) {
    const std::string a = list_of("gpu03", 1, 2);
    const std::string b = list_of("gpu17", 2, 1);
    const Result clean = paired(a + '\n' + b);
    const std::string rule = "---------------\n";
    for (const std::string& text : {
             cat("gpu17: ", list_of("localhost", 2, 1), "\ngpu03: ", list_of("localhost", 1, 2),
                 "\ngpu20: []\n"),
             cat("\xEF\xBB\xBF[me@login ~]$ clush -a rdmastat -j ps by qp\r\n\r\ngpu03: ", a,
                 "\r\ngpu17: ", b, "\r\n"),
             cat(rule, "gpu03\n", rule, a, '\n', rule, "gpu17\n", rule, b, '\n', rule, "gpu[20-21] (2)\n",
                 rule, "[]\n"),
             cat("[1] 02:10:00 [SUCCESS] gpu03\n", a,
                 "\nStderr: Authorised use only\n[2] 02:10:00 [SUCCESS] gpu17\n", b),
             cat("[WARNING]: Host gpu03 uses the Python at /usr/bin/python3\ngpu03 | CHANGED | rc=0 >>\n", a,
                 "\ngpu17 | CHANGED | rc=0 >>\n", b),
             cat(" 0: ", a, "\n 1: ", b),
             cat("[1,0]<stdout>:", a, "\n[1,1]<stdout>:", b),
             cat("gpu03: Warning: Permanently added 'gpu03' to the list of known hosts.\ngpu03: ", a,
                 "\ngpu17: ", b),
             cat("[", std::string(2 << 20, ' '), a.substr(1), '\n', b),
             cat("gpu03: [\ngpu17: [\ngpu03:   ", a.substr(1), "\ngpu17:   ", b.substr(1)),
             cat(reformatted(a), '\n', reformatted(b)),
         })
        EXPECT_EQ(paired(text), clean) << text;
    files.write("folder/gpu03", a);
    files.write("folder/gpu17", b);
    EXPECT_EQ(run("ps from " + files.path("folder")), clean);
    EXPECT_EQ(run(cat("ps from ", files.path("folder"), " by qp")), clean);
    EXPECT_EQ(run(cat("ps from ", files.path("folder/gpu17"), ' ', files.path("folder/gpu03"))), clean);
}

TEST_F(QpPairing, WhatIsMissingOrWrongIsSaid) {
    const std::string a = list_of("a", 1, 2);
    const Result result =
        paired("a: " + a + "\nb: ssh: connect to host b port 22: No route to host\nc: [{\n");
    EXPECT_THAT(result, AllOf(fails_with("b: ssh: connect"), fails_with("c: its list breaks off")));
    EXPECT_THAT(result.out, HasSubstr("(not listed)"));
    EXPECT_THAT(paired("a: rdmastat: mlx5_1: it hangs\na: " + a), fails_with("a: rdmastat: mlx5_1"));
    EXPECT_THAT(paired(cat(a, '\n', list_of("b", 2, 1).substr(9))), fails_with("its list lacks its start"));
    EXPECT_THAT(paired(R"(a: [{"pid":1,"qps":2}])"), fails_with("not the output of '-j ps by qp'"));
    EXPECT_THAT(paired("a: LINK  QP\n"), fails_with("no list of QPs"));
    EXPECT_THAT(paired(a + '\n' + a), fails_with("listed twice"));
    std::string later = list_of("b", 2, 1);
    later.replace(later.find(":5,"), 3, ":7205,");
    EXPECT_THAT(paired(a + '\n' + later), fails_with("2.0 h after"));
}

TEST_F(QpPairing, HostsThatPsshOrAnsibleCallFailedAreNamed) {
    const std::string a = list_of("a", 1, 2);
    EXPECT_THAT(paired(cat("[1] 02:10:00 [SUCCESS] a\n", a, "\n[2] 02:10:09 [FAILURE] b Timed out\n")),
                fails_with("QPs may be missing: b Timed out"));
    const Result result =
        paired(cat("b | UNREACHABLE! => {\n    \"changed\": false\n}\nc | FAILED | rc=127 >>\n",
                   "a | FAILED | rc=1 >>\n", a, "rdmastat: mlx5_1: it hangsnon-zero return code\n"));
    EXPECT_THAT(result, AllOf(fails_with("b | UNREACHABLE!\n"), fails_with("c | FAILED | rc=127\n"),
                              fails_with("a | FAILED")));
    EXPECT_THAT(result.out, HasSubstr("a mlx5_2/1"));
}

TEST(OwnCount, WhatASetDoesNotCountIsSaidToBeTheWholePorts) {
    const auto moved = [](const Counters& counters) {
        Counters zeros = counters;
        for (Counter& counter : zeros) counter.value = 0;
        return difference(readings_of({.hw = zeros}), readings_of({.hw = counters}), 1);
    };
    const PortChange port{
        {"a", 1}, 0, moved({{"rdma_tx_bytes", 9000}, {"rp_cnp_handled", 70}, {"packet_seq_err", 50}})};
    OwnCount own{.link = port.link, .qps = 2, .other_processes = 3, .moved = moved({{"packet_seq_err", 5}})};
    EXPECT_THAT(
        output::own_lines({own}, {port}),
        HasSubstr("resent 5 times, throttled by 70 CNPs (the whole port; 3 other processes used it)"));
    EXPECT_EQ(pick(output::own_json(own, port).text(), "/cnps_received"), "null");

    own.moved = moved({{"rdma_tx_bytes", 4000}, {"cc_rx_cnp_pkts", 7}, {"packet_seq_err", 5}});
    EXPECT_THAT(output::own_lines({own}, {port}),
                HasSubstr("sent 4.00 kB, resent 5 times, throttled by 7 CNPs,"));
    EXPECT_EQ(pick(output::own_json(own, port).text(), "/tx_bytes"), "4000");
}

}  // namespace
}  // namespace rdmastat::test
