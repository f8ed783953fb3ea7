#include "output/cables.h"

#include <algorithm>
#include <numeric>

#include "base/json_writer.h"
#include "base/printable.h"
#include "base/text.h"
#include "health/digest.h"
#include "model/signal_json.h"
#include "output/csv_cells.h"
#include "output/findings.h"
#include "output/link.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

std::vector<size_t> worst_cables_first(const std::vector<Cable>& cables,
                                       const std::vector<Findings>& findings) {
    using Rank = std::tuple<bool, std::array<double, std::size(kStages)>>;
    std::vector<Rank> ranks;
    for (size_t i = 0; i < cables.size(); ++i) {
        auto& [has_fault, rates] =
            ranks.emplace_back(worst_of(findings[i]) > Severity::kNote, std::array{0.0, 0.0, 0.0});
        for (const CableEnd& end : cables[i]) {
            const BitCounts counts = end.counts();
            auto rate = rates.rbegin();
            for (const Stage stage : kStages) {
                *rate = std::max(*rate, counts.ber(stage).value_or(Ber{}).value);
                ++rate;
            }
        }
    }
    std::vector<size_t> order(cables.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](size_t i) -> const Rank& { return ranks[i]; });
    return order;
}

std::vector<std::string> checks_in(const Findings& findings) {
    std::vector<std::string> checks;
    for (const Finding& finding : findings) checks.emplace_back(name_of(finding.check));
    sort_unique(checks);
    return checks;
}

Json cable_end_json(const CableEnd& end) {
    const Place& place = end.place;
    Json json = Json::object();
    if (const std::optional<HostPort>& link = place.link) {
        json.set("ifname", link->device).set("port", link->port).set("name", link->slave);
        add_namespace(json, link->netns);
    }
    if (const std::optional<FabricPort>& node = place.node)
        json.set("node", node->description)
            .set("guid", node->guid_text())
            .set("port", node->port)
            .set("port_label", node->port_label)
            .set("name", node->name);
    json.set("up", end.is_up).set_or_null("rate_gbps", end.gbps);
    add_signal_report(json, *end.signal, end.counts());
    return json;
}

// A host's port is one end. A link of the fabric has its first end's name, and then both.
Json cable_json(const Cable& cable, const Findings& findings) {
    const Place& place = cable.front().place;
    Json json = place.node ? Json::object() : cable_end_json(cable.front());
    if (place.node) {
        json.set("node", place.node->description)
            .set_or_null("guid", place.node->guid_text())
            .set("port", place.node->port)
            .set_or_null("peer", member_of(place.peer, &FabricPort::description))
            .set_or_null("peer_port", member_of(place.peer, &FabricPort::port))
            .set("port_label", place.port_label())
            .set("peer_port_label", place.peer_port_label())
            .set("ends", Json::array(cable, cable_end_json));
    }
    json.set("checks", checks_in(findings));
    return json;
}

Row cable_titles(bool is_of_fabric) {
    constexpr std::string_view kTitles =
        "up rate_gbps raw_ber effective_ber symbol_ber vouches_for_ber period seconds retransmissions fec "
        "kind vendor part revision serial length_m temperature_c lowest_rx_dbm lowest_tx_dbm checks trouble "
        "unread";
    Row titles = is_of_fabric ? link_titles() : Row{"ifname", "port", "name", "netns"};
    for (const std::string_view title : split(kTitles, ' ')) titles.emplace_back(title);
    return titles;
}

std::string fec_text(const LinkSignal& signal) {
    return or_absent(signal.fec) + (signal.retransmits ? "+PLR" : "");
}

Row cable_cells(const CableEnd& end, const Findings& findings) {
    const LinkSignal& signal = *end.signal;
    const BitCounts counts = end.counts();
    const Module module = signal.module.value_or(Module{});
    const auto lowest = [&](std::optional<double> Module::Lane::*power) {
        std::optional<double> least;
        for (const Module::Lane& lane : module.lanes) {
            if (const std::optional<double> dbm = lane.*power) least = std::min(least.value_or(*dbm), *dbm);
        }
        return number_cell(least);
    };
    const std::optional<HostPort>& link = end.place.link;
    Row row = link ? Row{link->device, cat(link->port), link->slave.value_or(""),
                         link->netns ? link->netns->name : ""}
                   : link_cells(end.place.node, end.place.peer);
    row.insert(row.end(), {end.is_up ? "true" : "false", number_cell(end.gbps)});
    for (const Stage stage : kStages) row.push_back(number_cell(member_of(counts.ber(stage), &Ber::value)));
    return row + Row{number_cell(counts.vouched()),
                     !counts.has_ber() ? "" : counts.is_interval ? "interval" : "since clear",
                     number_cell(counts.seconds),
                     counts.retransmissions ? cat(*counts.retransmissions) : "",
                     signal.fec ? fec_text(signal) : "",
                     signal.module ? cat(name_of(module.kind)) : "",
                     module.vendor.value_or(""),
                     module.part.value_or(""),
                     module.revision.value_or(""),
                     module.serial.value_or(""),
                     number_cell(module.length_m),
                     number_cell(module.temperature),
                     lowest(&Module::Lane::rx_dbm),
                     lowest(&Module::Lane::tx_dbm),
                     join(checks_in(findings), " "),
                     signal.trouble.value_or(""),
                     join(signal.unread, "; ")};
}

std::string ber_text(const std::optional<Ber>& ber) {
    if (!ber) return std::string(kAbsent);
    return ber->value > 0 ? scientific(ber->value) : ber->vouched ? '<' + scientific(*ber->vouched) : "0";
}

std::string module_text(const std::optional<Module>& module) {
    if (!module) return std::string(kAbsent);
    if (module->kind == Module::Kind::kUnplugged) return "unplugged";
    return cat(or_absent(module->vendor), ' ', or_absent(module->part), ' ', or_absent(module->serial),
               module->length_m ? cat(' ', compact(*module->length_m), " m") : "");
}

Row row_of(const CableEnd& end, bool is_first) {
    const BitCounts counts = end.counts();
    const std::optional<Module>& module = end.signal->module;
    return {
        cat(is_first ? "" : "  ", end.name(), end.is_up ? "" : " (down)"),
        ber_text(counts.ber(Stage::kRaw)),
        ber_text(counts.ber(Stage::kEffective)),
        ber_text(counts.ber(Stage::kSymbol)),
        counts.retransmissions ? scaled(static_cast<double>(*counts.retransmissions)) : std::string(kAbsent),
        fec_text(*end.signal),
        decimal_text(module ? module->temperature : std::nullopt, 0),
        module_text(module)};
}

std::string level_text(std::optional<double> value, const std::optional<Module::Range>& limits,
                       int decimals) {
    if (!value) return std::string(kAbsent);
    return fixed(*value, decimals) + (limits && (*value < limits->low || *value > limits->high) ? "!" : "");
}

std::string limits_text(const std::optional<Module::Range>& limits, int decimals) {
    return limits ? cat(fixed(limits->low, decimals), " to ", fixed(limits->high, decimals)) : "";
}

std::string lanes_text(const BitCounts& counts, const Module& module) {
    const size_t lanes = std::max(counts.lane_errors.size(), module.lanes.size());
    if (lanes == 0) return "";
    Table table({{"lane"},
                 {"raw errors", Align::kRight},
                 {"raw BER", Align::kRight},
                 {"in dBm", Align::kRight},
                 {"out dBm", Align::kRight},
                 {"bias mA", Align::kRight}});
    for (size_t i = 0; i < lanes; ++i) {
        const bool is_counted = i < counts.lane_errors.size();
        const Module::Lane lane = i < module.lanes.size() ? module.lanes[i] : Module::Lane{};
        table.add({cat(i), is_counted ? cat(counts.lane_errors[i]) : cat(kAbsent),
                   ber_text(is_counted ? counts.lane_ber(i) : std::nullopt),
                   level_text(lane.rx_dbm, module.rx_limits, 1), level_text(lane.tx_dbm, module.tx_limits, 1),
                   level_text(lane.bias_ma, std::nullopt, 1)});
    }
    if (module.rx_limits || module.tx_limits)
        table.add({"limits", "", "", limits_text(module.rx_limits, 1), limits_text(module.tx_limits, 1)});
    const std::string rows = table.take_rows("  ");
    return cat("  ", table.titles(), rows);
}

std::string histogram_text(const std::vector<uint64_t>& bins) {
    std::vector<std::string> used;
    for (size_t bin = 0; bin < bins.size(); ++bin) {
        if (bins[bin] > 0) used.push_back(cat(bin, ':', scaled(static_cast<double>(bins[bin]))));
    }
    return join(used, " ");
}

std::string end_in_full(const CableEnd& end) {
    const LinkSignal& signal = *end.signal;
    const BitCounts counts = end.counts();
    const Module module = signal.module.value_or(Module{});
    Table table({{}, {}});
    const auto add = [&](std::string label, std::string text) {
        if (!text.empty() && text != kAbsent) table.add({std::move(label), std::move(text)});
    };
    const auto measure = [](std::optional<double> value, const std::optional<Module::Range>& limits,
                            int decimals, std::string_view unit) {
        return value ? cat(level_text(value, limits, decimals), unit, limits ? ", limits " : "",
                           limits_text(limits, decimals))
                     : "";
    };
    add("link", end.is_up ? cat("up", end.gbps ? cat(", ", compact(*end.gbps), " Gb/s") : "") : "down");
    add("trouble", signal.trouble.value_or(""));
    add("last fell", signal.last_down.value_or(""));
    add("FEC", fec_text(signal));
    if (counts.seconds)
        add("period", duration_text(*counts.seconds) + (counts.is_interval ? "" : " since the last clear"));
    for (const Stage stage : kStages) {
        const std::optional<uint64_t> errors = counts.errors[stage];
        const std::optional<Ber> ber = counts.ber(stage);
        add(cat(name_of(stage), " BER"),
            cat(ber_text(ber), ber && !counts.counted_bits && counts.bits ? ", estimated" : "",
                errors ? cat(" (", plural(*errors, "error"), ')') : ""));
    }
    if (counts.retransmissions) add("retransmissions", cat(*counts.retransmissions));
    add("FEC histogram", histogram_text(signal.histogram));
    const bool has_kind = module.kind != Module::Kind::kUnknown && module.kind != Module::Kind::kUnplugged;
    add("cable", cat(module_text(signal.module), has_kind ? cat(", ", name_of(module.kind)) : ""));
    add("temperature", measure(module.temperature, module.temperature_limits, 1, " C"));
    add("voltage", measure(module.voltage, module.voltage_limits, 2, " V"));
    add("not read", join(signal.unread, "; "));
    return cat(printable(end.name()), '\n', table.take_rows("  "), lanes_text(counts, module));
}

std::string legend_of(const std::vector<Cable>& cables) {
    bool has_interval = false;
    bool has_total = false;
    bool has_bound = false;
    bool has_estimate = false;
    for (const Cable& cable : cables) {
        for (const CableEnd& end : cable) {
            const BitCounts counts = end.counts();
            for (const Stage stage : kStages) {
                const std::optional<Ber> ber = counts.ber(stage);
                if (!ber) continue;
                (counts.is_interval ? has_interval : has_total) = true;
                has_bound = has_bound || (ber->value == 0 && ber->vouched);
                has_estimate = has_estimate || (counts.bits && !counts.counted_bits);
            }
        }
    }
    if (!has_interval && !has_total) return "";
    return paragraph(
        cat("Bit error rates are ", has_estimate ? "estimates " : "",
            has_interval ? "over the interval" : "since each port's last clear",
            has_interval && has_total ? " for some ports, and since the last clear for others." : ".",
            has_bound ? " With < there was no error, and the sample vouches for no less." : ""));
}

}  // namespace

void write_cables(Stream& out, const std::vector<Cable>& cables, std::vector<Findings> findings,
                  const Format& format, bool in_full) {
    const std::vector<size_t> order = worst_cables_first(cables, findings);
    if (format.json) {
        JsonWriter(out.sink(), format.pretty).array(order, [&](size_t i) {
            return cable_json(cables[i], findings[i]);
        });
        return;
    }
    if (format.csv) {
        out.write(csv_line(cable_titles(cables.empty() || cables.front().front().place.node)));
        for (const size_t i : order) {
            for (const CableEnd& end : cables[i]) out.write(csv_line(cable_cells(end, findings[i])));
        }
        return;
    }
    Table table({{"port"},
                 {"raw BER", Align::kRight},
                 {"effective", Align::kRight},
                 {"symbol", Align::kRight},
                 {"retrans", Align::kRight},
                 {"FEC"},
                 {"C", Align::kRight},
                 {"cable"}});
    Findings all;
    std::string_view between;
    for (const size_t i : order) {
        for (const CableEnd& end : cables[i]) {
            if (in_full) out.write(cat(std::exchange(between, "\n"), end_in_full(end)));
            if (!in_full) table.add(row_of(end, &end == &cables[i].front()));
        }
        std::ranges::move(findings[i], std::back_inserter(all));
    }
    const std::string legend = legend_of(cables);
    // Without error rates it is a list of modules.
    if (legend.empty()) table.drop_empty_columns();
    if (!table.empty()) out.write(table.take_all() + legend);
    join_by_cable(all);
    if (!all.empty()) out.write('\n' + details_text(one_for_each_cause(all), out.takes_colour(), true));
}

}  // namespace rdmastat::output
