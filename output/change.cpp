#include "output/change.h"

#include <algorithm>

#include "base/printable.h"
#include "base/text.h"
#include "counters/totals.h"
#include "output/link.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

Json start_json(const PortChange& change) {
    Json json = Json::object();
    json.set("time", change.time)
        .set("seconds", change.difference.seconds)
        .set("ifname", change.link.device)
        .set("port", change.link.port);
    return std::move(add_namespace(json, change.link.netns));
}

std::string with_gbps(double rate) { return gbps_text(rate) + " Gb/s"; }

std::string kind_remark(const Change& change) {
    if (is_error(change.kind()) || change.kind() == Kind::kCongestion)
        return std::string(name_of(change.kind()));
    return change.unit() == Unit::kWords ? "4-byte words" : "";
}

}  // namespace

std::vector<Change> with_totals(const Difference& difference) {
    std::vector<Change> changes;
    changes.reserve(std::size(kTrafficRoles) + difference.changes.size());
    for (const auto& [name, role] : kTrafficRoles) {
        if (const std::optional<Amount> total = total_of(difference, role))
            changes.push_back({{std::string(name)}, *total});
    }
    for (const Change& change : difference.changes) {
        const std::optional<Role> role = traffic_role_named(change.name);
        if (!role || !total_of(difference, *role)) changes.push_back(change);
    }
    return changes;
}

void add_difference(Json& json, const Difference& difference) {
    Json deltas = Json::object();
    Json rates = Json::object();
    for (const Change& change : with_totals(difference)) {
        if (change.amount.is_exact()) deltas.set_new(change.name, change.amount.delta);
        if (const std::optional<double> rate = difference.rate_of(change.amount))
            rates.set_new(change.name, *rate);
    }
    json.set("delta", std::move(deltas))
        .set("rate", std::move(rates))
        .set("saturated", difference.names_that_are(Movement::kSaturated))
        .set("reset", difference.names_that_are(Movement::kReset));
    if (const auto missing = difference.names_that_are(Movement::kMissing); !missing.empty())
        json.set("missing", missing);
}

Json change_json(const PortChange& change) {
    Json json = start_json(change);
    add_difference(json, change.difference);
    if (!change.unreadable.empty()) json.set("unreadable", change.unreadable);
    json.set("role", name_of(change.link.port_class.role))
        .set("state", change.info.state)
        .set("rate_gbps", change.info.rate_gbps);
    json.set("hw_counters_every", change.hw_period);
    if (change.has_new_state()) json.set("previous_state", change.former_state);
    if (change.has_new_rate()) json.set("previous_rate_gbps", change.former_rate_gbps);
    return json;
}

Json change_json(const SetChange& change) {
    Json json = start_json(change.change);
    json.set("cntn", change.set.id);
    if (change.set.qp_type) json.set("qp-type", name_of(*change.set.qp_type));
    const Owner& owner = change.set.owner;
    json.set("pid", owner.pid).set("comm", owner.command ? owner.command : owner.kernel_module);
    if (!change.set.sharers.empty()) json.set("pids", change.set.sharers);
    json.set("lqpn", change.set.qps);
    add_difference(json, change.change.difference);
    return json;
}

std::optional<std::string> link_news(const PortChange& change) {
    const PortFacts& info = change.info;
    const std::string state =
        cat(info.state.value_or(""),
            info.is_active() || !info.phys_state ? "" : cat(" (", *info.phys_state, ')'));
    if (change.has_new_state())
        return cat("the port went from ", change.former_state.value_or(""), " to ", state);
    if (change.has_new_rate())
        return cat("the rate ", info.rate_gbps < change.former_rate_gbps ? "fell" : "rose", " from ",
                   compact(change.former_rate_gbps.value_or(0)), " to ", compact(info.rate_gbps.value_or(0)),
                   " Gb/s");
    if (info.state && !info.is_active()) return "the port is " + state;
    return std::nullopt;
}

std::string movement_text(const Difference& difference) {
    Table table({{}, {.title = "", .align = Align::kRight}, {.title = "", .align = Align::kRight}, {}});
    for (const Change& change : with_totals(difference)) {
        if (!change.amount.is_news()) continue;
        const bool is_bytes = change.name == "tx_bytes" || change.name == "rx_bytes";
        const bool has_amount = change.amount.delta > 0;
        table.add({change.name, has_amount ? amount_text(change.amount) : std::string(kAbsent),
                   rate_text(difference, change.amount, is_bytes ? with_gbps : per_second),
                   is_bytes && has_amount ? bytes_text(static_cast<double>(change.amount.delta))
                                          : kind_remark(change)});
    }
    if (table.empty()) return difference.changes.empty() ? "  no counters to compare\n" : "  nothing moved\n";
    return table.take_rows("  ");
}

std::string heading_text(const PortChange& change) {
    const std::optional<std::string> news = link_news(change);
    return cat(
        printable(change.link.name_and_namespace()), " in ", decimal_text(change.difference.seconds, 3),
        " s\n", news ? paragraph(*news, "  ") : "",
        change.unreadable.empty() ? "" : paragraph("unreadable: " + join(change.unreadable, ", "), "  "));
}

std::string report_text(const std::vector<PortChange>& changes) {
    return join(changes, "\n", [](const PortChange& change) {
        const bool is_still =
            std::ranges::none_of(change.difference.changes, &Amount::is_news, &Change::amount);
        // That nothing moved would sound like good news.
        return heading_text(change) + (is_still && link_news(change) ? "" : movement_text(change.difference));
    });
}

}  // namespace rdmastat::output
