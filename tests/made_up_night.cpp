// made_up_night FOLDER: writes the recordings of examples/night. Job 4242 is slowed by a bad cable, and job
// 4243 dies of a link that goes down.
#include <cstdio>
#include <filesystem>

#include "base/text.h"
#include "tests/support/recorded_cluster.h"
#include "tests/support/recorded_fabric.h"

namespace rdmastat::test {
namespace {

constexpr double kNightStart = 1768442400;  // 2026-01-15 02:00 UTC
constexpr uint32_t kNightHosts = 8;
constexpr size_t kNightSeconds = 3000;
constexpr size_t kLinkFalls = 2700;

bool is_slow_at(size_t second) { return second > 600 && second <= 1200; }

void record_night_of_host(const std::string& folder, uint32_t number, uint64_t guid) {
    RecordedHost node(folder, cat("gpu", number), kNightStart);
    node.snapshot.ports.resize(1);
    const std::string digits = hex(guid, 16);
    node.info(0).node_guid = node.info(0).port_guid =
        cat(digits.substr(0, 4), ':', digits.substr(4, 4), ':', digits.substr(8, 4), ':', digits.substr(12));
    const auto setup = std::make_shared<PortSetup>();
    setup->addresses = {{*Address::parse(cat("10.0.0.1", number)), 24, "ib0"}};
    node.info(0).setup = setup;
    node.run(kNightSeconds / 10 + 1, [&](size_t sample) {
        const size_t second = 10 * sample;
        const bool is_first = second < 1800;
        const bool is_second = second >= 2100 && second < kLinkFalls + 60;
        node.jobs = {
            std::vector<std::string>(is_first || is_second ? 1 : 0, is_first ? "slurm:4242" : "slurm:4243")};
        const bool is_slow = is_slow_at(second);
        node.gbps[0] = is_slow ? 190 : is_first || (is_second && second <= kLinkFalls) ? 320 : 0;
        if (is_slow && number == 5) node.counter(0, "port_rcv_errors") += 400;
        if (is_slow && (number == 1 || number == 4)) node.counter(0, "packet_seq_err") += 200;
        if (second > kLinkFalls && number == 2) node.info(0).state = "DOWN";
        if (second == kLinkFalls + 40 && (number == 1 || number == 3))
            ++node.counter(0, "req_transport_retries_exceeded");
    });
}

void record_night(const std::string& folder) {
    RecordedFabric network(folder, kNightStart, kNightHosts, 4);
    const auto wired = network.sweep.topology;
    for (const fabric::End end : wired->links())
        network.serials[end] = network.serials[*wired->port(end).peer] =
            cat("MT2402FT0", 1100 + 37 * end.node + end.port);
    for (uint32_t node = 0; node < wired->nodes.size(); ++node) network.survey(node);
    for (uint32_t number = 0; number < kNightHosts; ++number)
        record_night_of_host(folder, number, wired->port(network.end(cat("gpu", number), 1)).guid);
    const fabric::End bad = network.end("gpu5", 1);
    for (size_t minute = 0; minute <= kLinkFalls / 60; ++minute) {
        if (is_slow_at(60 * minute)) network.set(bad, "port_rcv_errors", 2400 * (minute - 10));
        network.run(1);
    }
    network.unplug(network.end("gpu2", 1));
    network.run((kNightSeconds - kLinkFalls) / 60);
}

}  // namespace
}  // namespace rdmastat::test

// NOLINTNEXTLINE(bugprone-exception-escape): that ends it, with the reason.
int main(int count, char** words) {
    if (count != 2) return fputs("usage: made_up_night FOLDER\n", stderr) != EOF ? 2 : 1;
    rdmastat::test::record_night(words[1]);
    // Without the recorders' own files it is an archive.
    for (const auto& host : std::filesystem::directory_iterator(words[1])) {
        for (const char* name : {"lock", "keep"}) std::filesystem::remove(host.path() / name);
    }
}
