#include "output/change.h"

#include "base/printable.h"
#include "base/text.h"
#include "counters/totals.h"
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
    return json;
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
    return json;
}

void add_owner(Json& json, const Owner& owner) {
    json.set("pid", owner.pid).set("comm", owner.command ? owner.command : owner.kernel_module);
}

Json change_json(const SetChange& change) {
    Json json = start_json(change.change);
    json.set("cntn", change.set.id);
    if (change.set.qp_type) json.set("qp-type", name_of(*change.set.qp_type));
    add_owner(json, change.set.owner);
    json.set("lqpn", change.set.qps);
    add_difference(json, change.change.difference);
    return json;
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
    return cat(
        printable(change.link.name()), " in ", decimal_text(change.difference.seconds, 3), " s\n",
        change.unreadable.empty() ? "" : paragraph("unreadable: " + join(change.unreadable, ", "), "  "));
}

std::string report_text(const std::vector<PortChange>& changes) {
    return join(changes, "\n", [](const PortChange& change) {
        return heading_text(change) + movement_text(change.difference);
    });
}

}  // namespace rdmastat::output
