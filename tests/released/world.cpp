#include "tests/released/world.h"

#include "base/text.h"
#include "exporter/service.h"
#include "rdmastat/batch.h"
#include "tests/support/exposition.h"

namespace rdmastat::test {
namespace {

constexpr uint32_t kFailingDevice = 2;
constexpr uint32_t kHiddenDevice = 3;

std::string qp_entry(uint32_t number, uint32_t pid) {
    return attribute(RDMA_NLDEV_ATTR_RES_QP_ENTRY,
                     u32(RDMA_NLDEV_ATTR_RES_LQPN, number) + u32(RDMA_NLDEV_ATTR_PORT_INDEX, 1) +
                         u8(RDMA_NLDEV_ATTR_RES_TYPE, 2) + u8(RDMA_NLDEV_ATTR_RES_STATE, 3) +
                         u32(RDMA_NLDEV_ATTR_RES_PID, pid));
}

std::string_view marks_of(std::string_view line) { return line.substr(0, line.find_first_not_of("!+")); }
std::string_view without_marks(std::string_view line) { return line.substr(marks_of(line).size()); }

}  // namespace

World::World(std::string_view line) : has_failures_(marks_of(line).starts_with('!')) {
    build_host();
    script_kernel();
    build_fabric();
    if (marks_of(line).ends_with('+')) add_hardware();
    step();
    clock.meanwhile.emplace_back([this] { step(); });
}

void World::build_host() {
    files.write("proc/sys/kernel/random/boot_id", "boot\n");
    for (const char* pid : {"71", "72"}) {
        files.write(cat("proc/", pid, "/comm"), "solver\n");
        files.write(cat("proc/", pid, "/status"), "Name:\tsolver\nUid:\t0\t0\t0\t0\n");
        files.write(cat("proc/", pid, "/cgroup"), "0::/system.slice/slurmstepd.scope/job_42/step_0\n");
    }
    add_device("ib0", {{"port_xmit_wait", 3}, {"link_downed", 0}, {"unicast_xmit_packets", 0}});
    for (const auto& [file, text] : {std::pair{"lid", "0x5"},
                                     {"lid_mask_count", "0"},
                                     {"sm_lid", "0x1"},
                                     {"cap_mask", "0xa651e848"},
                                     {"gids/0", "fe80:0000:0000:0000:0002:c903:0000:1001"},
                                     {"../../sys_image_guid", "0002:c903:0000:1001"},
                                     {"../../node_desc", "node1 ib0"},
                                     {"../../hca_type", "MT4123"},
                                     {"../../board_id", "MT_0000000223"},
                                     {"../../fw_ver", "20.39.1002"}})
        set_file("ib0", file, text);
    add_device("roce0");
    set_file("roce0", "link_layer", "Ethernet");
    set_file("roce0", "hw_counters/lifespan", "10");
    set_file("roce0", "gids/0", "fe80:0000:0000:0000:0202:c9ff:fe00:1002");
    set_file("roce0", "gid_attrs/ndevs/0", "eth0");
    if (!has_failures_) return;
    add_device("bad0");
    set_file("bad0", "counters/symbol_error", "");
    add_device("hidden0");
    set_counters("ib0", {{"port_rcv_errors", 65535}});
    set_file("ib0", "counters/port_xmit_discards", "");
}

Datagrams World::statistics(const SentRequest& request) const {
    const uint32_t device = request.number(RDMA_NLDEV_ATTR_DEV_INDEX);
    if (request.has(RDMA_NLDEV_ATTR_STAT_MODE))
        return {message(u32(RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_NONE))};
    if (device == kFailingDevice) return {refusal(EIO)};
    const Counters counters{{"rx_write_requests", 100 * steps_},
                            {"packet_seq_err", 0},
                            {"req_transport_retries_exceeded", 0},
                            {"np_ecn_marked_roce_packets", steps_},
                            {"np_cnp_sent", steps_},
                            {"rp_cnp_handled", 0},
                            {"roce_adp_retrans", 0},
                            {"vendor_thing", 9}};
    if (!request.is_dump) return {message(counter_table(counters))};
    if (device != 1) return {done()};
    if (request.number(RDMA_NLDEV_ATTR_STAT_RES) == RDMA_NLDEV_ATTR_RES_MR) {
        return {
            message(attribute(RDMA_NLDEV_ATTR_RES_MR, attribute(RDMA_NLDEV_ATTR_RES_MR_ENTRY,
                                                                u32(RDMA_NLDEV_ATTR_RES_MRN, 2) +
                                                                    counter_table({{"page_faults", 6}})))),
            done()};
    }
    const Counters of_set{{"rx_write_requests", 10 * steps_}};
    return {message(attribute(
                RDMA_NLDEV_ATTR_STAT_COUNTER,
                counter_set_entry(4, {17}, of_set,
                                  u8(RDMA_NLDEV_ATTR_RES_TYPE, 2) + u32(RDMA_NLDEV_ATTR_RES_PID, 71)) +
                    counter_set_entry(5, {18, 19}, of_set))),
            done()};
}

void World::script_kernel() {
    std::vector<std::string> devices{"ib0", "roce0", "bad0", "hidden0"};
    devices.resize(has_failures_ ? kHiddenDevice + 1 : kFailingDevice);
    kernel.has_devices(devices);
    kernel.on(RDMA_NLDEV_CMD_STAT_GET, [this](const SentRequest& request) { return statistics(request); });
    kernel.on(RDMA_NLDEV_CMD_STAT_GET_STATUS,
              {message(status_table({{"cc_rx_ce_pkts", 8, true}, {"cc_tx_cnp_pkts", 9, false}}))});
    kernel.on(RDMA_NLDEV_CMD_STAT_SET, {message(u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, 6))});
    kernel.on(RDMA_NLDEV_CMD_STAT_DEL, {message(u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, 4))});
    kernel.on(RDMA_NLDEV_CMD_RES_QP_GET, [](const SentRequest& request) -> Datagrams {
        if (request.number(RDMA_NLDEV_ATTR_DEV_INDEX) != 1) return {done()};
        return {message(attribute(RDMA_NLDEV_ATTR_RES_QP,
                                  qp_entry(17, 71) + qp_entry(18, 71) + qp_entry(19, 72))),
                done()};
    });
}

void World::build_fabric() {
    fabric_connector = fabric_.connector();
    for (const char* host : {"h0", "h1", "h2"}) fabric_.cable(host, "leaf");
    fabric_.node("h0").is_master = true;
    if (!has_failures_) return;
    fabric_.node("h1").counters[0x12] = {{4, 2, 0xffff}};
    fabric_.tamper = [this](Exchange& exchange) {
        exchange.is_lost |= exchange.is_performance && fabric_.nodes[exchange.node].description == "h2";
    };
}

void World::add_hardware() {
    for (const auto& [file, text] :
         {std::pair{"uevent", "DRIVER=mlx5_core\nPCI_ID=15B3:101B\nPCI_SLOT_NAME=0000:18:00.0"},
          {"numa_node", "1"},
          {"driver/module/version", "24.10"},
          {"current_link_speed", "16.0 GT/s PCIe"},
          {"current_link_width", "16"},
          {"max_link_speed", "16.0 GT/s PCIe"},
          {"max_link_width", "16"},
          {"aer_dev_correctable", "TOTAL_ERR_COR 2"},
          {"hwmon/hwmon0/temp1_input", "58000"},
          {"hwmon/hwmon0/temp1_crit", "105000"}})
        set_file("ib0", cat("../../device/", file), text);
    fabric_.cable("leaf", "spine");
    chips_.emplace(fabric_);
    chips_->plant("leaf/2", ScriptedMellanox::kBits, 1056, 64, 7'200'000);
    chips_->plant("leaf/3", ScriptedMellanox::kBits, 1056, 64, 1440);
    chips_->plant("leaf/2", ScriptedMellanox::kHistogram, 192, 64, 9);
    chips_->plant("leaf/2", ScriptedMellanox::kLastDown, 92, 4, 2);
    chips_->plant("leaf/2", ScriptedMellanox::kLastDown, 120, 8, 20);
}

void World::step() {
    ++steps_;
    set_counters("ib0", {{"port_xmit_data", 250'000'000 * steps_},
                         {"port_rcv_data", 125'000'000 * steps_},
                         {"port_xmit_packets", 1000 * steps_},
                         {"port_rcv_packets", 500 * steps_},
                         {"symbol_error", steps_}});
    fabric_.node("h0").counters[0x1d] = {{8, 8, (uint64_t{1} << 60) + 1000 * steps_}, {16, 8, 500 * steps_}};
    fabric_.node("h0").counters[0x12] = {{8, 2, steps_}};
}

Result World::run_line(std::string_view line) {
    std::string expanded;
    for (const char c : without_marks(line))
        expanded += c == '@' ? RDMASTAT_SOURCE_DIR : c == '%' ? files.root() : std::string(1, c);
    if (line.find("%/") != std::string::npos) {
        run("snapshot " + files.path("start.json"));
        run("fabric snapshot " + files.path("fabric.json"));
        clock.sleep_until(clock.uptime() + std::chrono::seconds(2), -1);
    }
    return run(expanded);
}

std::string World::scrape(std::string_view options) {
    // The fabric's thread moves the scripted clock, so the exporter gets one of its own.
    Clock real_clock;
    exporter::Settings settings = exporter::parse_settings(split_words(without_marks(options)));
    exporter::Service service(
        std::make_shared<host::Machine>(connector, real_clock, files.path("sys"), files.path("proc")),
        settings, [](const std::string&) {}, fabric_connector);
    return exposition_text(service.answer().metrics);
}

}  // namespace rdmastat::test
