#include "output/host/own_count.h"

#include <algorithm>

#include "base/printable.h"
#include "base/text.h"
#include "output/change.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

struct Headline {
    const char* key;
    const char* label;
    Role role;
};

constexpr Headline kHeadlines[] = {{"tx_bytes", "sent", Role::kTxBytes},
                                   {"retransmissions", "resent", Role::kRetransmissions},
                                   {"cnps_received", "throttled by", Role::kCnpsReceived}};

PortChange whole_port_of(const OwnCount& own, const std::vector<PortChange>& ports) {
    const auto found =
        std::ranges::find_if(ports, [&](const PortChange& port) { return own.is_on(port.link); });
    return found != ports.end() ? *found : PortChange{own.link, 0, {}};
}

// Label, amount and remark.
std::vector<Row> headlines_of(const OwnCount& own, const PortChange& port) {
    std::vector<Row> rows;
    for (const auto& [key, label, role] : kHeadlines) {
        const std::optional<Attributed> found = attributed(own, port, role);
        if (!found) continue;
        const std::string amount =
            role == Role::kTxBytes && found->amount.is_exact()
                ? bytes_text(static_cast<double>(found->amount.delta))
                : cat(amount_text(found->amount), role == Role::kTxBytes        ? " B"
                                                  : role == Role::kCnpsReceived ? " CNPs"
                                                                                : " times");
        const std::string company = own.other_processes == 0 ? "no other process was seen on it"
                                    : own.other_processes == 1
                                        ? "1 other process used it"
                                        : cat(own.other_processes, " other processes used it");
        rows.push_back({label, amount, found->is_own ? "" : "the whole port; " + company});
    }
    return rows;
}

std::vector<std::string> caveats_of(const OwnCount& own) {
    // Less is usual, and a connection takes longer to come into use.
    constexpr double kLateSeconds = 1;
    std::vector<std::string> caveats;
    if (own.missed_qps > 0)
        caveats.push_back(cat(plural(own.missed_qps, "QP"), " not counted: ", own.why_missed));
    if (own.latest_binding > kLateSeconds)
        caveats.push_back(cat("some QPs were bound up to ", duration_text(own.latest_binding), " late"));
    return caveats;
}

}  // namespace

Json own_json(const OwnCount& own, const PortChange& port) {
    Json json = Json::object();
    json.set("qps", own.qps).set("missed_qps", own.missed_qps).set("other_processes", own.other_processes);
    for (const auto& [key, label, role] : kHeadlines) {
        const std::optional<Attributed> found = attributed(own, port, role);
        json.set_or_null(key, found && found->is_own ? std::optional(found->amount.delta) : std::nullopt);
    }
    add_difference(json.set("seconds", own.moved.seconds), own.moved);
    return json;
}

std::string own_text(const std::vector<OwnCount>& counts, const std::vector<PortChange>& ports) {
    std::string text;
    for (const OwnCount& own : counts) {
        append(text, "\nIts own ", plural(own.qps + own.missed_qps, "QP"), " on ", printable(own.link.name()),
               '\n');
        Table table({{}, {.title = "", .align = Align::kRight}, {}});
        for (Row& row : headlines_of(own, whole_port_of(own, ports))) table.add(std::move(row));
        for (const Change& change : own.moved.changes) {
            if (change.amount.is_news()) table.add({change.name, amount_text(change.amount)});
        }
        text += table.take_rows("  ");
        for (const std::string& caveat : caveats_of(own)) text += paragraph(caveat, "  ");
    }
    return text;
}

std::string own_lines(const std::vector<OwnCount>& counts, const std::vector<PortChange>& ports) {
    std::string text;
    for (const OwnCount& own : counts) {
        std::vector<std::string> parts{plural(own.qps + own.missed_qps, "QP")};
        for (const Row& row : headlines_of(own, whole_port_of(own, ports)))
            parts.push_back(cat(row[0], ' ', row[1], row[2].empty() ? "" : cat(" (", row[2], ')')));
        for (const Change& change : own.moved.changes) {
            if (change.amount.delta > 0 && change.kind() != Kind::kTraffic)
                parts.push_back(cat(change.name, '=', change.amount.delta));
        }
        for (std::string& caveat : caveats_of(own)) parts.push_back(std::move(caveat));
        append(text, printable(cat(own.link.name(), ": ", join(parts, ", "))), '\n');
    }
    return text;
}

}  // namespace rdmastat::output
