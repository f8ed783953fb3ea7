#include "output/host/congestion.h"

#include "base/text.h"
#include "counters/totals.h"
#include "health/host/congestion.h"
#include "output/change.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

bool is_time(Role role) { return role == Role::kPauseTimeReceived || role == Role::kPauseTimeSent; }

std::string share_of_time(double microseconds_per_second) {
    return decimal_text(microseconds_per_second / 1e4, 1) + "% of the time";
}

Json priorities_json(const Difference& moved) {
    std::map<std::string, Json> priorities;
    for (const Signal& signal : kSignals) {
        for (const auto& [priority, amount] : by_priority(moved, signal.role)) {
            if (amount.is_exact())
                priorities.try_emplace(priority, Json::object()).first->second.set(signal.key, amount.delta);
        }
    }
    Json json = Json::object();
    for (auto& [priority, amounts] : priorities) json.set(priority, std::move(amounts));
    return json;
}

}  // namespace

std::string congestion_text(const PortChange& change) {
    const Difference& moved = change.difference;
    Table table({{}, {.title = "", .align = Align::kRight}, {}});
    std::vector<std::string_view> missing;
    for (const Signal& signal : kSignals) {
        const auto add = [&](std::string label, const Amount& amount) {
            const bool has_rate = amount.delta > 0;
            table.add({std::move(label), amount_text(amount),
                       has_rate ? rate_text(moved, amount, is_time(signal.role) ? share_of_time : per_second)
                                : ""});
        };
        if (const std::optional<Amount> total = total_of(moved, signal.role)) {
            add(std::string(signal.label), *total);
        } else {
            missing.push_back(signal.label.substr(0, signal.label.find(" (")));
        }
        for (const auto& [priority, amount] : by_priority(moved, signal.role)) {
            if (amount != Amount{})
                add(priority == "global" ? "  whole link" : "  priority " + priority, amount);
        }
    }
    std::string text = heading_text(change) + table.take_rows("  ");
    if (!missing.empty()) text += paragraph(cat("This port cannot give: ", join(missing, ", "), '.'), "  ");
    for (const Conclusion& conclusion : conclusions_from(change)) text += paragraph(conclusion.text, "  ");
    return text;
}

Json congestion_json(const PortChange& change) {
    const Difference& moved = change.difference;
    Difference signals{moved.seconds, {}};
    std::vector<std::string_view> missing;
    for (const Signal& signal : kSignals) {
        if (const std::optional<Amount> total = total_of(moved, signal.role)) {
            signals.changes.push_back({{std::string(signal.key)}, *total});
        } else {
            missing.push_back(signal.key);
        }
    }
    const std::vector<Conclusion> conclusions = conclusions_from(change);
    Json keys = Json::array();
    for (const Conclusion& conclusion : conclusions) keys.add(conclusion.key);

    PortChange of_signals = change;
    of_signals.difference = std::move(signals);
    Json json = change_json(of_signals);
    json.set("priorities", priorities_json(moved))
        .set("unavailable", missing)
        .set("conclusions", std::move(keys))
        .set("reading", join(conclusions, " ", &Conclusion::text));
    return json;
}

}  // namespace rdmastat::output
