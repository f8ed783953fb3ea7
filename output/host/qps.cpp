#include "output/host/qps.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/printable.h"
#include "base/text.h"
#include "model/job.h"
#include "output/host/consumers.h"
#include "output/link.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

Json end_json(const QpEnd& end) {
    Json json = Json::object();
    json.set("host", end.host)
        .set("ifname", end.device)
        .set_or_null("port", end.port)
        .set("lqpn", end.number);
    return json;
}

Json qp_json(const QpReport& qp, bool with_counters) {
    Json json = end_json(qp.end);
    add_namespace(json, qp.netns)
        .set("time", qp.time)
        .set("type", qp.type)
        .set("state", qp.state)
        .set_or_null("pid", qp.process.pid)
        .set_or_null("comm", qp.process.command)
        .set_or_null("user", qp.process.user)
        .set_or_null("job", qp.process.job)
        .set_or_null("rqpn", qp.remote_number)
        .set_or_null("sq_psn", qp.send_psn)
        .set_or_null("rq_psn", qp.receive_psn)
        .set("addresses", qp.addresses.own)
        .set_or_null("peer_address", qp.addresses.peer)
        .set_or_null("progress", qp.progress ? std::optional(name_of(*qp.progress)) : std::nullopt);
    if (qp.peer) json.set("peer", end_json(*qp.peer));
    if (qp.tied > 0)
        json.set(
            "tie",
            std::move(Json::object().set("count", qp.tied).set("some", Json::array(qp.some_tied, end_json))));
    json.set_or_null("bound", qp.may_be_bound ? std::nullopt : std::optional(qp.set != nullptr));
    if (qp.set) json.set("cntn", qp.set->id).set("set_qps", qp.set->qps);
    if (with_counters) add_tally(json, qp.set->counted);
    return json;
}

std::string place_text(const QpEnd& end) { return cat(end.host, ' ', end.link_name()); }

std::string number_text(std::optional<uint32_t> number) {
    return number ? cat(*number) : std::string(kAbsent);
}

std::string peer_text(const QpReport& qp) {
    if (qp.peer) return qp.peer == qp.end ? "itself" : place_text(*qp.peer);
    if (qp.tied > 0) return "(a tie)";
    return qp.addresses.peer.value_or(qp.remote_number ? "(not listed)" : std::string(kAbsent));
}

std::string tie_text(const QpReport& qp) {
    std::string some = join(qp.some_tied, " or ",
                            [&](const QpEnd& end) { return end == qp.end ? "itself" : place_text(end); });
    if (qp.tied > qp.some_tied.size())
        return cat(some, " or one of ", qp.tied - qp.some_tied.size(), " more");
    if (qp.tied > 1) return some;
    return qp.some_tied.at(0) == qp.end ? "itself or a QP that is not listed"
                                        : some + ", which fits other QPs as well";
}

std::string set_text(const QpReport& qp) {
    if (!qp.set) return qp.may_be_bound ? "?" : std::string(kAbsent);
    return cat(qp.set->id, qp.shares_its_set() ? cat(" (", qp.set->qps, " QPs)") : "");
}

bool has_counted_something(const SetCounters& counted) {
    return counted.moved ? std::ranges::any_of(counted.moved->changes, &Amount::is_news, &Change::amount)
                         : std::ranges::any_of(counted.counters,
                                               [](const Counter& counter) { return counter.value > 0; });
}

std::string table_text(const std::vector<QpReport>& qps, bool is_paired) {
    constexpr Align kRight = Align::kRight;
    Table table({{is_paired ? "FROM" : "LINK"},
                 {"QP", kRight},
                 {"STATE"},
                 {"PID", kRight},
                 {"COMMAND"},
                 {is_paired ? "TO" : "PEER"},
                 {"RQPN", kRight},
                 {"PROGRESS"},
                 {"SET"}});
    for (const QpReport& qp : qps) {
        table.add(
            {is_paired ? place_text(qp.end) : cat(qp.end.link_name(), qp.netns ? '@' + qp.netns->name : ""),
             cat(qp.end.number), cat(qp.type, '/', qp.state), number_text(qp.process.pid),
             qp.process.pid ? or_absent(qp.process.command) : "(not visible)",
             is_paired ? peer_text(qp) : or_absent(qp.addresses.peer), number_text(qp.remote_number),
             cat(qp.progress ? name_of(*qp.progress) : kAbsent), set_text(qp)});
    }
    const std::vector<std::string> lines = table.take_lines();
    std::string text = table.titles();
    std::set<const CountedSet*> shown;
    for (size_t i = 0; i < qps.size(); ++i) {
        const QpReport& qp = qps[i];
        text += lines[i];
        if (qp.tied > 0) append(text, "    its peer is ", printable(tie_text(qp)), '\n');
        if (!qp.set || !shown.insert(qp.set.get()).second || !has_counted_something(qp.set->counted))
            continue;
        if (qp.shares_its_set())
            append(text, "    all ", qp.set->qps, " QPs of set ", qp.set->id, " together:\n");
        text += tally_text(qp.set->counted, qp.shares_its_set() ? "      " : "    ");
    }
    return text;
}

std::string_view trouble_text(Trouble trouble) {
    switch (trouble) {
        case Trouble::kFailed: return "in the error state";
        case Trouble::kGaveUp: return "out of retries";
        case Trouble::kResends: return "retransmitting";
        case Trouble::kErrors: return "with errors";
        default: return "with congestion";
    }
}

// A shared set cannot blame one of its QPs, and so none of their peers.
std::string trouble_summary(const std::vector<QpReport>& qps) {
    constexpr size_t kMostLines = 10;
    using Path = std::pair<std::string, Trouble>;
    std::vector<Path> order;
    std::map<Path, size_t> counts;
    for (const QpReport& qp : qps) {
        const Trouble trouble = qp.trouble();
        if (trouble == Trouble::kNone || (trouble != Trouble::kFailed && qp.shares_its_set())) continue;
        const std::string to = qp.peer       ? peer_text(qp)
                               : qp.tied > 0 ? tie_text(qp)
                                             : qp.addresses.peer.value_or("an unknown peer");
        const Path path{cat(place_text(qp.end), " to ", to), trouble};
        if (counts[path]++ == 0) order.push_back(path);
    }
    std::string text;
    for (size_t i = 0; i < std::min(order.size(), kMostLines); ++i)
        append(text, printable(order[i].first), ": ", plural(counts[order[i]], "QP"), ' ',
               trouble_text(order[i].second), '\n');
    if (order.size() > kMostLines) append(text, "and ", order.size() - kMostLines, " more\n");
    return text.empty() ? "" : text + '\n';
}

// The words for `qp bind` that fit this QP.
std::string owner_words(const QpReport& qp) {
    return printable(qp.process.job ? cat("job ", shell_word(id_of_job(*qp.process.job)))
                                    : cat("pid ", qp.process.pid.value_or(0)));
}

}  // namespace

void write_qps(JsonWriter& writer, const std::vector<QpReport>& qps) {
    std::set<const CountedSet*> shown;
    writer.array(
        qps, [&](const QpReport& qp) { return qp_json(qp, qp.set && shown.insert(qp.set.get()).second); });
}

std::string qps_text(const std::vector<QpReport>& qps) { return table_text(qps, false); }

std::string paired_qps_text(const std::vector<QpReport>& qps) {
    return trouble_summary(qps) + table_text(qps, true);
}

std::string qp_remarks(const std::vector<QpReport>& qps) {
    const auto first_that = [&](auto is_one) {
        const auto found = std::ranges::find_if(qps, is_one);
        return found != qps.end() ? &*found : nullptr;
    };
    // Binding takes no --all-netns.
    const auto can_be_named = [](const QpReport& qp) { return qp.process.pid && qp.end.port && !qp.netns; };
    std::string text;
    if (const QpReport* blurred = first_that([&](const QpReport& qp) {
            return can_be_named(qp) && qp.shares_its_set() && qp.set->trouble != Trouble::kNone;
        })) {
        append(
            text,
            "A shared set cannot tell which of its QPs has the trouble. To find out:\n  rdmastat qp unbind ",
            owner_words(*blurred), " && rdmastat qp bind ", owner_words(*blurred), " each\n");
    } else if (const QpReport* unbound = first_that(
                   [&](const QpReport& qp) { return can_be_named(qp) && !qp.set && !qp.may_be_bound; })) {
        append(text, "A QP without a set has no counters: rdmastat qp bind ", owner_words(*unbound),
               " each\n");
    }
    if (first_that([](const QpReport& qp) { return qp.tied > 0; }) != nullptr)
        text +=
            "Like hosts give out like QP numbers. On mlx5, 'ps' as root adds the addresses that decide a "
            "tie.\n";
    if (!text.empty()) text.insert(0, 1, '\n');
    if (first_that([](const QpReport& qp) { return qp.set && qp.set->counted.misses_congestion; }) != nullptr)
        text += congestion_remark();
    return text;
}

}  // namespace rdmastat::output
