#include "base/json_input.h"
#include "base/text.h"
#include "files/fabric/fabric_file.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/fabric/topology_file.h"
#include "files/host/snapshot_file.h"
#include "files/limits.h"
#include "tests/support/json.h"
#include "tests/support/scripted_mellanox.h"

namespace rdmastat::test {
namespace {

template <class Action>
std::string refusal_of(Action action) {
    try {
        action();
        return "none";
    } catch (const Error& error) {
        return error.what();
    }
}

class FabricFiles : public FabricTest {
protected:
    // Why the snapshot is refused with `replacement` in place of each `original`.
    std::string refusal_with(std::string_view original, const std::string& replacement) {
        std::string text = run("fabric snapshot -").out;
        EXPECT_THAT(text, HasSubstr(original));
        for (size_t at = 0; (at = text.find(original, at)) != std::string::npos; at += replacement.size())
            text.replace(at, original.size(), replacement);
        return refusal_of([&] { files::parse_fabric_snapshot(text, "edited"); });
    }
};

TEST(FileLimits, TheLimitOnValuesHoldsForEachItemAndForTheRest) {
    std::string read;
    const auto refusal_of_text = [&](std::string_view text) {
        return refusal_of([&] {
            JsonInput::parse_in_parts(
                text, "long", [&](const JsonInput& rest) { append(read, rest.at("last").whole(), ':'); },
                [&](const JsonInput& item) { append(read, item.items().back().whole()); }, 3);
        });
    };
    EXPECT_EQ(refusal_of_text(R"({"long":[[1,2],[3,4],[5,6]],"last":7})"), "none");
    EXPECT_EQ(read, "7:246");
    EXPECT_EQ(refusal_of_text(R"({"long":[[1,2],[3,4,5]],"last":7})"),
              "one of its items has more than the limit of 3 values");
    EXPECT_EQ(refusal_of_text(R"({"long":[],"last":[7]})"), "it has more than the limit of 3 values");
}

TEST_F(FabricFiles, ADamagedSnapshotIsRefusedWithThePlace) {
    EXPECT_THAT(refusal_with(R"("peer":[2,1])", R"("peer":[4,1])"),
                HasSubstr(".nodes[0] has a peer on port 2 that is not"));
    EXPECT_THAT(refusal_with(R"("peer":[2,1])", R"("peer":[2,2])"),
                HasSubstr(".nodes[0] has a peer on port 2 that is not"));
    EXPECT_THAT(refusal_with(R"("port":2,)", R"("port":1,)"), HasSubstr(".nodes[0].ports[2] repeats a port"));
    EXPECT_THAT(refusal_with(R"("node":"h1")", R"("node":1)"), HasSubstr(".nodes[2].node is not a string"));
    EXPECT_THAT(refusal_with(R"("nodes":[)", R"("nodes":[7,)"), HasSubstr(".nodes[0] is not an object"));
    EXPECT_THAT(refusal_with(R"("nodes":)", R"("nodes":{},"old":)"), HasSubstr(".nodes is not an array"));
    EXPECT_THAT(refusal_with(R"("nodes":)", R"("nodes":[],"old":)"), HasSubstr(".nodes is empty"));
    EXPECT_EQ(refusal_with(R"("nodes":)", R"("later":{"nodes":[1]},"nodes":)"), "none");
}

TEST_F(FabricFiles, EveryCounterAtItsHighestIsReadAgain) {
    fabric.node("h1").agent_capabilities = fabric.node("h2").agent_capabilities = 0xd200;
    fabric.node("h1").agent_capabilities_2 = 2;
    fabric.node("h1").fec_mode = 2;
    fabric.node("h0").agent_capabilities = 0;
    ScriptedMellanox chips(fabric);
    for (size_t bit = 64; bit < 640; bit += 64)
        chips.plant("*", ScriptedMellanox::kResent, bit, 64, UINT64_MAX);
    chips.tamper = [](Exchange& exchange) {
        if (!exchange.is_performance || exchange.attribute == 1) return;
        put(exchange.reply.bytes, 4, 2, 0);
        std::fill(exchange.reply.bytes.begin() + 68, exchange.reply.bytes.end(), 0xff);
    };
    const std::string text = run("fabric snapshot - all").out;
    const fabric::Sweep read = files::parse_fabric_snapshot(text, "saved").sweep;
    std::set<uint16_t> fields;
    for (const fabric::PortCounters& port : read.ports)
        fields.insert(port.fields().begin(), port.fields().end());
    for (uint16_t field = 0; field < mad::counter_fields().size(); ++field)
        EXPECT_TRUE(fields.contains(field) || mad::counter_fields()[field].lane >= 4) << field;
    for (const char* part : {"/nodes/2/ports/0/values", "/nodes/2/ports/0/signal", "/nodes/0/hardware"})
        EXPECT_THAT(pick(files::fabric_snapshot_text(read), part), AllOf(pick(text, part), Not("absent")));
}

TEST(FileLimits, AFabricIsWrittenUpToWhereItCanBeRead) {
    const auto topology = std::make_shared<fabric::Topology>();
    const auto add_node = [&](uint8_t ports) {
        fabric::Node& node = topology->nodes.emplace_back();
        node.info = {.ports = ports, .guid = topology->nodes.size()};
        node.ports.resize(ports + 1U);
    };
    const std::function<std::string()> writers[] = {
        [&] { return files::fabric_snapshot_text({.origin = {}, .topology = topology, .ports = {}}); },
        [&] { return files::topology_text(*topology, fabric::SwitchInfos(topology->nodes.size())); }};
    for (int i = 0; i < 2000; ++i) add_node(250);
    topology->connect({0, 1}, {1, 1});
    for (const auto& write : writers)
        EXPECT_EQ(files::parse_fabric(write(), "saved").topology().nodes.size(), 2000);
    add_node(1);
    for (const auto& write : writers)
        EXPECT_THAT(refusal_of(write), AllOf(HasSubstr("is not written"), HasSubstr("500,000 ports")));
}

TEST(FileLimits, NoFileIsWrittenThatIsTooLong) {
    const auto refusal_at = [](size_t bytes) {
        return refusal_of([&] { files::require_readable("snapshot", bytes, [] {}); });
    };
    EXPECT_EQ(refusal_at(files::kMostFileBytes), "none");
    EXPECT_THAT(refusal_at(files::kMostFileBytes + 1), HasSubstr("larger than the limit of 128 MiB"));
}

TEST(FileLimits, AHostsSnapshotIsReadableOrRefused) {
    Snapshot snapshot;
    PortSample& port = snapshot.ports.emplace_back();
    port.readings = readings_of({{}, {}, {{"resets", 1}, {"resets", 2}}});
    const Readings read =
        files::parse_snapshot(files::snapshot_text(snapshot, false), "saved").ports.at(0).readings;
    EXPECT_EQ(join(read, " ", [](const Reading& reading) { return cat(reading.name, '=', reading.value); }),
              "netdev_resets=2 resets=1");

    // In JSON both become U+FFFD.
    port.readings = readings_of({{}, {{"\xfe", 1}, {"\xff", 2}}, {}});
    EXPECT_THAT(refusal_of([&] { files::snapshot_text(snapshot, false); }),
                AllOf(HasSubstr("is not written"), HasSubstr("stands twice")));
}

}  // namespace
}  // namespace rdmastat::test
