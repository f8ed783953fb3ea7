#include "tests/support/recorded_cluster.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace rdmastat::test {
namespace {

Counters zeroed(std::string_view names) {
    Counters counters;
    for (const std::string_view name : split(names, ' ')) counters.push_back({std::string(name), 0});
    return counters;
}

Readings readings_of_mlx5() {
    return readings_of(
        {.port = zeroed(
             "port_xmit_data port_rcv_data port_xmit_packets port_rcv_packets unicast_xmit_packets "
             "unicast_rcv_packets multicast_xmit_packets multicast_rcv_packets port_xmit_wait symbol_error "
             "link_error_recovery link_downed port_rcv_errors port_rcv_remote_physical_errors "
             "port_rcv_switch_relay_errors port_xmit_discards port_xmit_constraint_errors "
             "port_rcv_constraint_errors local_link_integrity_errors excessive_buffer_overrun_errors "
             "VL15_dropped"),
         .hw = zeroed(
             "rx_write_requests rx_read_requests rx_atomic_requests rx_dct_connect out_of_buffer "
             "out_of_sequence "
             "duplicate_request rnr_nak_retry_err packet_seq_err implied_nak_seq_err local_ack_timeout_err "
             "resp_local_length_error resp_cqe_error req_cqe_error req_remote_invalid_request "
             "req_remote_access_errors resp_remote_access_errors resp_cqe_flush_error req_cqe_flush_error "
             "req_transport_retries_exceeded req_rnr_retries_exceeded roce_adp_retrans roce_adp_retrans_to "
             "roce_slow_restart roce_slow_restart_cnps roce_slow_restart_trans rp_cnp_ignored rp_cnp_handled "
             "np_ecn_marked_roce_packets np_cnp_sent rx_icrc_encapsulated"),
         .extended = true});
}

}  // namespace

RecordedHost::RecordedHost(std::string folder, const std::string& name, double start)
    : snapshot{{name, "first", start - kInterval}, {}},
      folder_(std::move(folder)),
      dice_(std::accumulate(name.begin(), name.end(), uint64_t{},
                            [](uint64_t sum, uint8_t c) { return 131 * sum + c; })) {
    static const Readings readings = readings_of_mlx5();
    for (uint32_t rail = 0; rail < gbps.size(); ++rail) {
        PortSample& port = snapshot.ports.emplace_back();
        port.link = {cat("mlx5_", rail), 1, rail};
        port.link.port_class.pci_address = cat("0000:1", rail, ":00.0");
        port.ifindex = rail;
        port.readings = readings;
        port.info.state = "ACTIVE";
        port.info.link_layer = "InfiniBand";
        port.info.rate_gbps = 400;
        port.info.node_guid = cat("0002:c900:0000:000", rail);
        port.info.board_id = "MT_0000000838";
        port.info.firmware = "28.41.1000";
        port.info.pcie = {{{32, 16}, {32, 16}}};
    }
}

uint64_t& RecordedHost::counter(size_t rail, std::string_view name) {
    return std::ranges::find(snapshot.ports.at(rail).readings, name, &Reading::name)->value;
}

void RecordedHost::reboot() {
    recorder_.reset();
    uptime_ = {};
    *snapshot.origin.boot_id += '+';
    for (PortSample& port : snapshot.ports) {
        port.ifindex = 7 - *port.ifindex;
        for (Reading& reading : port.readings) reading.value = 0;
    }
}

void RecordedHost::run(size_t samples, const std::function<void(size_t)>& script) {
    constexpr std::pair<std::string_view, double> kBytesForOne[] = {
        {"port_xmit_data", 4},      {"port_rcv_data", 4},           {"port_xmit_packets", 4000},
        {"port_rcv_packets", 4000}, {"unicast_xmit_packets", 4000}, {"unicast_rcv_packets", 4000},
        {"port_xmit_wait", 1e5},    {"rx_write_requests", 8000},    {"rx_read_requests", 1e6}};
    for (size_t sample = 0; sample < samples; ++sample) {
        snapshot.origin.time += kInterval;
        uptime_ += std::chrono::seconds(10);
        script(sample);
        for (size_t rail = 0; rail < snapshot.ports.size(); ++rail) {
            snapshot.ports[rail].uptime = uptime_;
            for (const auto& [name, bytes] : kBytesForOne) {
                dice_ = dice_ * 6364136223846793005U + 1442695040888963407U;
                const double jitter = 0.95 + static_cast<double>(dice_ >> 40) / (1 << 24) / 10;
                uint64_t& value = counter(rail, name);
                value += static_cast<uint64_t>(gbps[rail] * 1e9 / 8 * kInterval * jitter / bytes);
                if (name.starts_with("rx_")) value &= UINT32_MAX;
            }
        }
        if (!is_recording) {
            recorder_.reset();
            continue;
        }
        if (!recorder_)
            recorder_.emplace(folder_, snapshot.origin.host,
                              files::Recorder::Settings{kInterval, 14 * 86400, false});
        if (samples_for_each_hw_reading == 1) {
            recorder_->append(snapshot, jobs, uptime_);
            continue;
        }
        Snapshot paced = snapshot;
        for (PortSample& port : paced.ports) {
            port.hw_period = kInterval * static_cast<double>(samples_for_each_hw_reading);
            if (sample % samples_for_each_hw_reading != 0)
                std::erase_if(port.readings,
                              [](const Reading& reading) { return reading.source == Source::kHw; });
        }
        recorder_->append(paced, jobs, uptime_);
    }
}

}  // namespace rdmastat::test
