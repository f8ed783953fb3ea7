#include "output/host/consumers.h"

#include <set>

#include "base/printable.h"
#include "base/text.h"
#include "model/job.h"
#include "model/number_set.h"
#include "output/change.h"
#include "output/link.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

Row row_of(const Consumer& consumer, Grouping grouping) {
    const Process& process = consumer.process;
    const std::string absent(kAbsent);
    const std::string kinds = join(consumer.qps_by_type_and_state, ", ", [](const auto& kind) {
        return cat(kind.second, ' ', kind.first.first, '/', kind.first.second);
    });
    const std::string who = grouping == Grouping::kByJob ? cat(consumer.pids.size())
                            : process.pid                ? cat(*process.pid)
                                                         : absent;
    return {cat(consumer.link_name(), consumer.netns ? '@' + consumer.netns->name : ""),
            who,
            process.user.value_or(absent),
            process.command.value_or(consumer.pids.empty() ? "(not visible)" : absent),
            process.job.value_or(absent),
            cat(consumer.bound_qps ? cat(*consumer.bound_qps) : "?", '/', consumer.qps),
            kinds};
}

}  // namespace

void add_tally(Json& json, const SetCounters& tally) {
    Json counters = Json::object();
    for (const Counter& counter : tally.counters) counters.set(counter.name, counter.value);
    json.set("counters", std::move(counters));
    if (!tally.moved) return;
    json.set("seconds", tally.moved->seconds);
    add_difference(json, *tally.moved);
}

std::string tally_text(const SetCounters& tally, std::string_view indent) {
    Table table({{}, {.title = "", .align = Align::kRight}, {.title = "", .align = Align::kRight}});
    if (tally.moved) {
        for (const Change& change : tally.moved->changes) {
            if (change.amount != Amount{})
                table.add({change.name, amount_text(change.amount),
                           rate_text(*tally.moved, change.amount, per_second)});
        }
    } else {
        for (const Counter& counter : tally.counters) {
            if (counter.value > 0) table.add({counter.name, cat(counter.value)});
        }
    }
    if (table.empty()) return cat(indent, tally.moved ? "nothing moved\n" : "all counters are 0\n");
    return table.take_rows(indent);
}

Json consumer_json(const Consumer& consumer, Grouping grouping) {
    const Process& process = consumer.process;
    Json json = Json::object();
    if (grouping == Grouping::kByJob) {
        json.set("pids", consumer.pids);
    } else {
        json.set_or_null("pid", process.pid);
    }
    json.set_or_null("comm", process.command)
        .set_or_null("user", process.user)
        .set("ifname", consumer.device)
        .set_or_null("port", consumer.port);
    add_namespace(json, consumer.netns);

    Json kinds = Json::array();
    for (const auto& [kind, count] : consumer.qps_by_type_and_state) {
        kinds.add(
            std::move(Json::object().set("type", kind.first).set("state", kind.second).set("count", count)));
    }
    json.set("qps", consumer.qps)
        .set("qp_kinds", std::move(kinds))
        .set_or_null("bound_qps", consumer.bound_qps)
        .set_or_null("job", process.job)
        .set("cntn", consumer.own_sets);
    add_tally(json, consumer.tally);

    Json shared = Json::array();
    for (const SharedSet& set : consumer.shared_sets) {
        Json item = Json::object();
        add_tally(item.set("cntn", set.id).set("pids", set.pids), set.tally);
        shared.add(std::move(item));
    }
    if (!consumer.shared_sets.empty()) json.set("shared", std::move(shared));
    return json;
}

std::string consumers_text(const std::vector<Consumer>& consumers, Grouping grouping) {
    Table table({{"LINK"},
                 {grouping == Grouping::kByJob ? "PROCESSES" : "PID", Align::kRight},
                 {"USER"},
                 {"COMMAND"},
                 {"JOB"},
                 {"BOUND", Align::kRight},
                 {"QPS"}});
    for (const Consumer& consumer : consumers) table.add(row_of(consumer, grouping));
    const std::vector<std::string> lines = table.take_lines();

    std::string text = table.titles();
    std::set<std::pair<std::string, uint32_t>> shown;
    for (size_t i = 0; i < consumers.size(); ++i) {
        const Consumer& consumer = consumers[i];
        append(text, lines[i], consumer.own_sets.empty() ? "" : tally_text(consumer.tally, "    "));
        if (!consumer.bound_qps) text += "    its counters are unknown: not all counter sets could be read\n";
        for (const SharedSet& set : consumer.shared_sets) {
            const bool is_first = shown.emplace(consumer.link_name(), set.id).second;
            append(text, "    counter set ", set.id, " is shared",
                   is_first ? cat(", now by pid ", NumberSet::of(set.pids).text(), '\n',
                                  tally_text(set.tally, "      "))
                            : "; see above\n");
        }
    }
    return text;
}

std::string congestion_remark() { return '\n' + paragraph(cat(kSetsMissCongestion, '.')); }

std::string binding_advice(const Consumer& consumer, bool auto_mode_is_on) {
    const std::string link = printable(shell_word(consumer.link_name()));
    const std::string start =
        cat("Some QPs on ", link, " are not bound, and so have no counters of their own.");
    if (auto_mode_is_on)
        return start +
               "\n  Auto mode binds only QPs that are set up after it, and only if the driver has QP "
               "counters.\n";
    const std::string job = printable(shell_word(id_of_job(consumer.process.job.value_or(""))));
    return cat(start, consumer.process.job ? cat("\n  One job:       rdmastat qp bind job ", job) : "",
               "\n  One process:   rdmastat qp bind link ", link, " pid ",
               consumer.pids.empty() ? "PID" : cat(consumer.pids.front()),
               "\n  All new ones:  rdmastat qp set link ", link, " auto pid on\n");
}

}  // namespace rdmastat::output
