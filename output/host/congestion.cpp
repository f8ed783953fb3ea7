#include "output/host/congestion.h"

#include <algorithm>
#include <map>

#include "base/printable.h"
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
    return percent_text(microseconds_per_second / 1e6) + " of the time";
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

// The place of the mark stays free, so that the numbers line up.
std::string share_cell(const Share& share) {
    constexpr double kLeastShown = 1e-5;
    if (!share.count) return cat(kAbsent, ' ');
    if (!share.value) return cat(short_name_of(share.count->movement), ' ');
    const std::string number = *share.value == 0            ? "0"
                               : *share.value < kLeastShown ? "<.001%"
                                                            : percent_text(*share.value);
    return cat(number, share.count->is_exact() ? "" : "+", share.matters ? '!' : ' ');
}

Row congestion_row(const PortChange& change) {
    Row row{change.link.name_and_namespace()};
    if (change.info.state && !change.info.is_active()) {
        row.push_back(*change.info.state);
        return row;
    }
    for (const Role role : {Role::kTxBytes, Role::kRxBytes}) {
        const std::optional<double> rate = rate_of(change.difference, role);
        row.push_back(decimal_text(rate ? std::optional(in_gbps(*rate)) : std::nullopt, 0));
    }
    for (const Measure& measure : {kMarked, kThrottled, kPaused, kPausing, kWaiting, kResent})
        row.push_back(share_cell(share_of(measure, change)));
    return row;
}

// Links of which the same is said share a paragraph. What cannot be told comes last.
std::string conclusions_text(const std::vector<PortChange>& changes) {
    struct Said {
        std::string text;
        bool is_doubt;
        std::vector<std::string> links = {};
    };
    std::vector<Said> all;
    bool has_finding = false;
    bool has_quiet_link = false;
    for (const PortChange& change : changes) {
        const auto say = [&](std::string_view text, bool is_doubt) {
            auto said = std::ranges::find(all, text, &Said::text);
            if (said == all.end()) said = all.insert(said, {std::string(text), is_doubt});
            said->links.push_back(printable(change.link.name_and_namespace()));
        };
        if (change.has_new_state() || change.has_new_rate()) say(link_news(change).value_or(""), false);
        for (const Conclusion& conclusion : conclusions_from(change)) {
            has_quiet_link = has_quiet_link || conclusion.key == kNothingSeen;
            if (conclusion.key == kNothingSeen || conclusion.key == kNotActive) continue;
            say(conclusion.text, conclusion.key == kCannotTell);
            has_finding = true;
        }
    }
    std::ranges::stable_sort(all, {}, &Said::is_doubt);
    std::string text;
    for (const Said& said : all) text += paragraph(cat(some_of(said.links, 8), ": ", said.text));
    if (has_quiet_link)
        append(text, "No congestion that matters", has_finding ? " on the other links" : "", " in ",
               duration_text(changes.front().difference.seconds), ".\n");
    return text;
}

}  // namespace

std::string congestion_table(const std::vector<PortChange>& changes) {
    std::vector<Column> columns{{"link"}};
    for (const char* title :
         {"tx Gb/s", "rx Gb/s", "marked ", "CNPs ", "paused ", "pausing ", "waiting ", "resent "})
        columns.push_back({title, Align::kRight});
    Table table(std::move(columns));
    table.close_up();
    for (const PortChange& change : changes) table.add(congestion_row(change));
    if (table.empty()) return "";
    const std::string conclusions = conclusions_text(changes);
    return cat(table.take_all(), conclusions.empty() ? "" : "\n", conclusions);
}

std::string congestion_counts(const PortChange& change) {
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

    Json shares = Json::object();
    for (const Measure& measure : kMeasures) {
        const Share share = share_of(measure, change);
        shares.set_or_null(measure.key, share.is_doubtful() ? std::nullopt : share.value);
    }

    PortChange of_signals = change;
    of_signals.difference = std::move(signals);
    Json json = change_json(of_signals);
    json.set("priorities", priorities_json(moved))
        .set("shares", std::move(shares))
        .set("unavailable", missing)
        .set("conclusions", std::move(keys))
        .set("reading", join(conclusions, " ", &Conclusion::text));
    return json;
}

}  // namespace rdmastat::output
