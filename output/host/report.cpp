#include "output/host/report.h"

#include <algorithm>
#include <ctime>

#include "base/json_writer.h"
#include "base/text.h"
#include "output/findings.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

// What happened to one port, one host, or most hosts.
struct ReportRow {
    const HostStory* host;
    const PortStory* port;
    std::span<const Event> events;

    Severity severity() const {
        Severity worst = Severity::kOk;
        for (const Event& event : events) worst = std::max(worst, event.finding.severity);
        return worst;
    }
    Place place() const {
        return port != nullptr ? port->place : host == nullptr ? events.front().finding.place : Place{};
    }
    std::optional<double> gbps() const { return port != nullptr ? port->rail.gbps : std::nullopt; }
    std::optional<double> share() const { return port != nullptr ? port->rail.share : std::nullopt; }
};

// A host of which nothing is known comes after what is known to be wrong.
std::vector<ReportRow> rows_of(const ClusterStory& cluster, bool with_quiet_ports) {
    std::vector<ReportRow> rows;
    for (const Event& event : cluster.events) rows.push_back({nullptr, nullptr, {&event, 1}});
    for (const HostStory& host : cluster.hosts) {
        if (!host.events.empty()) rows.push_back({&host, nullptr, host.events});
        for (const PortStory& port : host.ports) {
            if (!port.events.empty() || with_quiet_ports) rows.push_back({&host, &port, port.events});
        }
    }
    std::ranges::stable_sort(rows, std::greater{}, [](const ReportRow& row) {
        constexpr std::array kRanks{0, 1, 3, 2, 4};
        return kRanks.at(static_cast<size_t>(row.severity()));
    });
    return rows;
}

// As exact as the period needs, and with the day where that is in doubt.
std::string time_within(Period period, double time) {
    constexpr double kHalfADay = 43200;
    constexpr double kShort = 600;
    const bool needs_day = std::max(period.to, time) - std::min(period.from, time) > kHalfADay;
    if (needs_day) return date_text(time).substr(0, std::size("2026-12-25 02:10") - 1);
    return clock_text(time).substr(
        0, period.to - period.from < kShort ? std::string::npos : std::size("02:10") - 1);
}

std::string when_text(Period period, std::string_view preposition, double first, std::optional<double> last) {
    const std::string start = time_within(period, first);
    const std::string end = time_within(period, last.value_or(first));
    if (preposition != "from") return cat(preposition, ' ', start);
    return start == end ? "at " + start : cat("from ", start, " to ", end);
}

std::string event_text(const Event& event, Period period) {
    return event.finding.message +
           (event.first ? ' ' + when_text(period, event.preposition, *event.first, event.last) : "");
}

// The counters that rose share their times.
std::string happenings_text(const ReportRow& row, Period period) {
    std::vector<std::string> parts;
    std::optional<size_t> rises;
    Period rose{};
    for (const Event& event : row.events) {
        if (event.finding.check != CheckId::kIncrease || !event.first) {
            parts.push_back(event_text(event, period));
        } else if (!rises) {
            rises = parts.size();
            parts.push_back(event.finding.message);
            rose = {*event.first, *event.last};
        } else {
            append(parts[*rises], ", ", event.finding.message);
            rose = {std::min(rose.from, *event.first), std::max(rose.to, *event.last)};
        }
    }
    if (rises) append(parts[*rises], ", ", when_text(period, "from", rose.from, rose.to));
    return join(parts, "; ");
}

std::string rest_text(const ClusterStory& cluster, bool is_all) {
    size_t ports = 0;
    size_t hosts = 0;
    for (const HostStory& host : cluster.hosts) {
        const auto quiet = static_cast<size_t>(
            std::ranges::count_if(host.ports, [](const PortStory& port) { return port.events.empty(); }));
        if (quiet == 0 || !host.events.empty()) continue;
        ports += quiet;
        ++hosts;
    }
    if (ports == 0) return "";
    return cat(with_commas(ports), is_all ? "" : " other", ports == 1 ? " port on " : " ports on ",
               with_commas(hosts), hosts == 1 ? " host" : " hosts", ": nothing ",
               cluster.events.empty() ? "" : "else ", "stands out\n");
}

Findings findings_of(const std::vector<ReportRow>& rows) {
    Findings findings;
    for (const ReportRow& row : rows) {
        if (!row.events.empty()) findings.push_back({row.severity(), {}, {}, {}});
    }
    return findings;
}

void write_verdict(Stream& out, const ClusterStory& cluster, const std::vector<ReportRow>& rows) {
    const Period period = cluster.covered;
    const bool is_one_day = date_text(period.from).substr(0, 10) == date_text(period.to).substr(0, 10);
    out.write(verdict_text(
        {findings_of(rows), cat(plural(cluster.hosts.size(), "host"), " from ", date_text(period.from),
                                " to ", is_one_day ? clock_text(period.to) : date_text(period.to))},
        out.takes_colour()));
}

void write_table(Stream& out, const ClusterStory& cluster, const std::vector<ReportRow>& rows) {
    Table table(
        {{"HOST"}, {"LINK"}, {"Gb/s", Align::kRight}, {"OF SIBLINGS", Align::kRight}, {"WHAT HAPPENED"}});
    for (const ReportRow& row : rows) {
        const std::string link = row.place().text();
        table.add({row.host != nullptr ? row.host->host : "most", link.empty() ? std::string(kAbsent) : link,
                   decimal_text(row.gbps(), row.gbps() < 10 ? 1 : 0),
                   row.share() ? fixed(*row.share() * 100, 0) + '%' : std::string(kAbsent),
                   happenings_text(row, cluster.covered)});
    }
    if (!table.empty()) out.write(table.take_all());
    out.write(rest_text(cluster, findings_of(rows).empty()));
}

std::vector<std::string> checks_in(const ReportRow& row) {
    std::vector<std::string> checks;
    for (const Event& event : row.events) checks.emplace_back(name_of(event.finding.check));
    sort_unique(checks);
    return checks;
}

void write_csv(Stream& out, const ClusterStory& cluster, const std::vector<ReportRow>& rows) {
    out.write(
        csv_line({"host", "ifname", "port", "severity", "gbps", "of_siblings", "checks", "what_happened"}));
    const auto number = [](std::optional<double> value) { return value ? fixed(*value, 3) : ""; };
    for (const ReportRow& row : rows) {
        const Place place = row.place();
        out.write(csv_line({row.host != nullptr ? row.host->host : "", place.link ? place.link->device : "",
                            place.link ? cat(place.link->port) : "", cat(name_of(row.severity())),
                            number(row.gbps()), number(row.share()), join(checks_in(row), " "),
                            happenings_text(row, cluster.covered)}));
    }
}

Json row_json(const ReportRow& row, Period period) {
    Json events = Json::array();
    for (const Event& event : row.events) {
        const Finding& finding = event.finding;
        Json json = Json::object();
        json.set("severity", name_of(finding.severity))
            .set("check", name_of(finding.check))
            .set_or_null("counter", finding.counter);
        json.set_or_null("value", std::optional<bool>());
        if (finding.value) std::visit([&](auto number) { json.set("value", number); }, *finding.value);
        json.set_or_null("first", event.first)
            .set_or_null("last", event.last ? event.last : event.first)
            .set("message", event_text(event, period))
            .set("advice", finding.advice);
        events.add(std::move(json));
    }
    const Place place = row.place();
    Json json = Json::object();
    json.set_or_null("host", row.host != nullptr ? std::optional(row.host->host) : std::nullopt)
        .set_or_null("ifname", member_of(place.link, &HostPort::device))
        .set_or_null("port", member_of(place.link, &HostPort::port))
        .set("severity", name_of(row.severity()))
        .set_or_null("gbps", row.gbps())
        .set_or_null("of_siblings", row.share())
        .set("message", happenings_text(row, period))
        .set("events", std::move(events));
    return json;
}

}  // namespace

Severity worst_in(const ClusterStory& cluster) { return worst_of(findings_of(rows_of(cluster, false))); }

std::string date_text(double time) {
    const auto seconds = static_cast<time_t>(time);
    tm parts{};
    localtime_r(&seconds, &parts);
    char text[64];
    return {text, strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &parts)};
}

void write_report(Stream& out, const ClusterStory& cluster, const Format& format) {
    const std::vector<ReportRow> rows = rows_of(cluster, format.details);
    if (format.csv) return write_csv(out, cluster, rows);
    if (!format.json) write_verdict(out, cluster, rows);
    if (!format.json && format.oneline) return;
    if (!format.json) return write_table(out, cluster, rows);
    size_t ports = 0;
    for (const HostStory& host : cluster.hosts) ports += host.ports.size();
    Json head = Json::object();
    head.set("status", name_of(worst_in(cluster)))
        .set("from", cluster.covered.from)
        .set("to", cluster.covered.to)
        .set("hosts", cluster.hosts.size())
        .set("ports", ports);
    const auto to_json = [&](const ReportRow& row) { return row_json(row, cluster.covered); };
    JsonWriter(out.sink(), format.pretty).open_object(head).key("findings").array(rows, to_json).close();
}

}  // namespace rdmastat::output
