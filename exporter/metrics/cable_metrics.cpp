#include "exporter/metrics/cable_metrics.h"

#include "base/text.h"

namespace rdmastat::exporter {

void add_cable_metrics(std::string_view prefix, const CableEnd& end, const Labels& port, MetricSet& metrics) {
    const auto add = [&](std::string_view name, std::string_view help, const Labels& labels, auto value) {
        if (value) metrics.add(cat(prefix, "cable_", name), help, labels, static_cast<double>(*value));
    };
    const auto count = [&](std::string_view name, std::string_view help, const Labels& labels,
                           std::optional<uint64_t> value) {
        add(name, help, labels, value && metrics.keeps(*value) ? value : std::nullopt);
    };
    const auto limit = [](const std::optional<Module::Range>& range, double Module::Range::*bound) {
        return range ? std::optional((*range).*bound) : std::nullopt;
    };
    const LinkSignal& signal = *end.signal;
    const BitCounts& totals = signal.counts;
    const Module module = signal.module.value_or(Module{});
    if (signal.module || signal.fec) {
        add("info", "The cable at this end, and the link's FEC.",
            port + Labels{{"vendor", module.vendor.value_or("")},
                          {"part", module.part.value_or("")},
                          {"serial", module.serial.value_or("")},
                          {"kind", name_of(module.kind)},
                          {"fec", signal.fec.value_or("")}},
            std::optional(1));
    }
    add("length_meters", "The cable's length.", port, module.length_m);
    add("temperature_celsius", "The module's temperature.", port, module.temperature);
    add("temperature_limit_celsius", "The module's own upper alarm limit.", port,
        limit(module.temperature_limits, &Module::Range::high));
    add("supply_volts", "The module's supply voltage.", port, module.voltage);
    add("receive_power_limit_dbm", "The module's own lower alarm limit.", port,
        limit(module.rx_limits, &Module::Range::low));
    add("transmit_power_limit_dbm", "The module's own lower alarm limit.", port,
        limit(module.tx_limits, &Module::Range::low));
    add("line_bytes_total", "What has arrived on the line, idle or not. Errors are counted in it.", port,
        totals.counted_bits ? std::optional(*totals.counted_bits / 8) : std::nullopt);
    count("retransmissions_total", "Times that the other end asked for something to be sent again.", port,
          totals.retransmissions);

    const BitCounts recent = end.counts();
    for (const Stage stage : kStages) {
        const Labels labels = port + Labels{{"stage", name_of(stage)}};
        const std::optional<Ber> ber = recent.ber(stage);
        add("bit_error_ratio", "Between the last two readings, or at first since the last clear.", labels,
            ber ? std::optional(ber->value) : std::nullopt);
        count("bit_errors_total",
              "Before FEC (raw), after it (effective), and after retransmission (symbol).", labels,
              totals.errors[stage]);
    }
    for (size_t lane = 0; lane < std::max(totals.lane_errors.size(), module.lanes.size()); ++lane) {
        const Labels labels = port + Labels{{"lane", cat(lane)}};
        if (lane < totals.lane_errors.size())
            count("lane_errors_total", "The raw bit errors of one lane.", labels, totals.lane_errors[lane]);
        if (lane >= module.lanes.size()) continue;
        add("receive_power_dbm", "The light that arrives.", labels, module.lanes[lane].rx_dbm);
        add("transmit_power_dbm", "The light that is sent.", labels, module.lanes[lane].tx_dbm);
    }
}

}  // namespace rdmastat::exporter
