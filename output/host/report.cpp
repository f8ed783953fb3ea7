#include "output/host/report.h"

#include <algorithm>

#include "base/host_list.h"
#include "base/json_writer.h"
#include "base/printable.h"
#include "base/text.h"
#include "output/findings.h"
#include "output/host/timeline.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

using history::Incident;
using history::Report;

constexpr size_t kHostListWidth = 40;

bool is_known(const Incident& incident) { return incident.event.finding.known != nullptr; }

size_t ports_in(const Report& report) {
    size_t ports = 0;
    for (const history::HostSummary& host : report.cluster().hosts) ports += host.ports.size();
    return ports;
}

std::vector<std::string> consequences_of(const Incident& incident, const Timeline& timeline) {
    std::vector<std::string> texts;
    texts.reserve(incident.consequences.size());
    for (const history::Consequence& consequence : incident.consequences)
        texts.push_back(consequence.text + (consequence.time ? ' ' + timeline.time(*consequence.time) : ""));
    return texts;
}

// "to leaf03/24 [1/12/2]; cable serial X".
std::vector<std::string> links_text(const Incident& incident) {
    if (incident.cables.empty() && incident.shared_switch != nullptr)
        return {"all to " + incident.shared_switch->label};
    std::vector<std::string> texts;
    for (const history::Symptom& end : incident.cables) {
        const history::Cabling& cabling = *end.cabling();
        std::string& text = texts.emplace_back();
        if (incident.cables.size() > 1)
            append(text, end.is_in_fabric ? "" : end.host->host + ' ', end.port->name, ' ');
        append(text, "to ", cabling.far_end ? cabling.far_end->text() : "a port that is not known",
               cabling.serials.text());
        if (cabling.as_of) append(text, "; as of ", date_text(*cabling.as_of));
    }
    return texts;
}

void write_entries(Stream& out, const Report& report, const Timeline& timeline, bool with_all) {
    constexpr size_t kMostNotes = 10;
    const std::vector<Incident>& incidents = report.incidents();
    const bool with_severity =
        !incidents.empty() && incidents.front().severity() != incidents.back().severity();
    size_t notes = 0;
    for (const Incident& incident : incidents) {
        // Who asks about a job wants its cause, known or not.
        if (is_known(incident) && !with_all && report.asked_job() == nullptr && !report.log()) continue;
        if (incident.severity() > Severity::kNote || ++notes <= kMostNotes || with_all)
            out.write(report_entry(incident, timeline, with_severity, out.takes_colour()));
    }
    if (notes > kMostNotes && !with_all)
        out.write(cat("and ", plural(notes - kMostNotes, "more note"), ", which -d lists\n"));
    for (const history::Repeat& repeat : report.repeats()) {
        std::vector<std::string> times;
        for (const double time : repeat.times) times.push_back(timeline.time(time));
        std::vector<std::string> place;
        if (repeat.host != nullptr) place.push_back(repeat.host->host);
        if (repeat.port != nullptr) place.push_back(repeat.port->name);
        out.write(
            printable(cat(join(place, " "), " was the cause ", times.size(), " times: ", some_of(times))) +
            '\n');
    }
}

// What a row has in the table, in CSV and in JSON.
struct RowView {
    RowView(const history::Row& row, const Timeline& timeline) {
        if (row.host != nullptr) host = row.host->host;
        if (row.port != nullptr) link = row.port->place.link;
        if (row.host != nullptr && row.port != nullptr) {
            gbps = row.port->rail.gbps;
            share = row.port->rail.share;
        }
        message = row.incident != nullptr && !row.cause
                      ? timeline.sentence(row.incident->event)
                      : join(row.events, "; ",
                             [&](const history::Event* event) { return timeline.sentence(*event); });
    }

    std::optional<std::string> host;
    std::optional<HostPort> link;
    std::optional<double> gbps;
    std::optional<double> share;
    std::string message;
};

void write_rows(Stream& out, const std::vector<history::Row>& rows, const Timeline& timeline) {
    Table table({{"ROW", Align::kRight},
                 {"CAUSE", Align::kRight},
                 {"HOST"},
                 {"LINK"},
                 {"Gb/s", Align::kRight},
                 {"OF SIBLINGS", Align::kRight},
                 {"WHAT HAPPENED"}});
    for (size_t i = 0; i < rows.size(); ++i) {
        const RowView row(rows[i], timeline);
        table.add({cat(i), rows[i].cause ? cat(*rows[i].cause) : cat(kAbsent), or_absent(row.host),
                   or_absent(member_of(row.link, &HostPort::text)),
                   decimal_text(row.gbps, row.gbps < 10 ? 1 : 0),
                   row.share ? fixed(*row.share * 100, 0) + '%' : cat(kAbsent), row.message});
    }
    out.write('\n' + table.take_all());
}

std::string csv_number(std::optional<double> value) { return value ? fixed(*value, 3) : ""; }

void write_rows_as_csv(Stream& out, const std::vector<history::Row>& rows, const Timeline& timeline) {
    out.write(csv_line({"host", "ifname", "port", "severity", "gbps", "of_siblings", "checks",
                        "what_happened", "cause", "link"}));
    for (const history::Row& row : rows) {
        const RowView view(row, timeline);
        std::vector<std::string> checks;
        for (const history::Event* event : row.events) checks.emplace_back(name_of(event->finding.check));
        sort_unique(checks);
        out.write(csv_line(
            {view.host.value_or(""), view.link ? view.link->device : "",
             view.link ? cat(view.link->port) : "", cat(name_of(row.severity)), csv_number(view.gbps),
             csv_number(view.share), join(checks, " "), view.message, row.cause ? cat(*row.cause) : "",
             row.incident != nullptr && !row.cause ? join(links_text(*row.incident), "; ") : ""}));
    }
}

Json event_json(const history::Event& event, const Timeline& timeline) {
    const Finding& finding = event.finding;
    Json json = Json::object();
    json.set("severity", name_of(finding.severity))
        .set("check", name_of(finding.check))
        .set_or_null("counter", finding.counter);
    set_quantity(json, "value", finding.value);
    json.set_or_null("first", member_of(event.when, &Period::from))
        .set_or_null("last", member_of(event.when, &Period::to))
        .set("message", timeline.sentence(event))
        .set("advice", finding.advice);
    return json;
}

Json cables_json(const Incident& incident) {
    Json cables = Json::array();
    for (const history::Symptom& end : incident.cables) {
        const history::Cabling& cabling = *end.cabling();
        const std::optional<FabricPort>& own = end.port->place.node;
        const std::optional<FabricPort>& peer = cabling.far_end;
        Json json = Json::object();
        json.set("node", own ? own->description : cat(end.host->host, ' ', end.port->place.link->device))
            .set_or_null("port", own ? std::optional<uint32_t>(own->port) : end.port->place.link->port)
            .set_or_null("port_label", end.port->place.port_label())
            .set_or_null("peer", member_of(peer, &FabricPort::description))
            .set_or_null("peer_port", member_of(peer, &FabricPort::port))
            .set_or_null("peer_port_label", peer ? peer->port_label : std::nullopt)
            .set_or_null("cable_serial", cabling.serials.either())
            .set_or_null("peer_cable_serial", cabling.serials.there)
            .set_or_null("as_of", cabling.as_of);
        cables.add(std::move(json));
    }
    return cables;
}

Json row_json(const history::Row& row, const Timeline& timeline) {
    const RowView view(row, timeline);
    Json events = Json::array();
    for (const history::Event* event : row.events) events.add(event_json(*event, timeline));
    Json json = Json::object();
    json.set_or_null("host", view.host)
        .set_or_null("ifname", member_of(view.link, &HostPort::device))
        .set_or_null("port", member_of(view.link, &HostPort::port))
        .set("severity", name_of(row.severity))
        .set_or_null("gbps", view.gbps)
        .set_or_null("of_siblings", view.share)
        .set("message", view.message)
        .set("events", std::move(events))
        .set_or_null("cause", row.cause);
    if (row.incident == nullptr || row.cause) return json;
    json.set("effects", consequences_of(*row.incident, timeline))
        .set("cables", cables_json(*row.incident))
        .set("advice", row.incident->event.finding.whole_advice());
    add_known(json, row.incident->event.finding);
    if (!row.incident->looked_at.empty()) json.set("looked_at", row.incident->looked_at);
    return json;
}

Json head_json(const Report& report) {
    const history::Cluster& cluster = report.cluster();
    const bool is_of_log = report.log() && cluster.hosts.empty();
    const std::optional<Period> period = is_of_log ? report.log()->when : cluster.covered;
    Json head = Json::object();
    head.set("status", name_of(report.status()))
        .set_or_null("from", member_of(period, &Period::from))
        .set_or_null("to", member_of(period, &Period::to))
        .set("hosts", is_of_log ? report.log()->hosts : cluster.hosts.size())
        .set("ports", ports_in(report));
    return head;
}

}  // namespace

std::string report_counts(const Report& report) {
    const auto count = [&](Severity severity) {
        return static_cast<size_t>(std::ranges::count(report.incidents(), severity, &Incident::severity));
    };
    const size_t causes = count(Severity::kCritical) + count(Severity::kWarning);
    const auto known = static_cast<size_t>(std::ranges::count_if(report.incidents(), is_known));
    std::vector<std::string> counts{causes > 0  ? plural(causes, "cause")
                                    : known > 0 ? "nothing new"
                                                : "no fault seen"};
    if (count(Severity::kUnknown) > 0) counts.push_back(plural(count(Severity::kUnknown), "blind spot"));
    if (known > 0) counts.push_back(cat(known, " known"));
    if (count(Severity::kNote) > known) counts.push_back(plural(count(Severity::kNote) - known, "note"));
    return join(counts, ", ");
}

std::string report_scope(const Report& report) {
    const history::Cluster& cluster = report.cluster();
    if (const std::optional<history::LogScope>& log = report.log(); log && cluster.hosts.empty())
        return cat(printable(log->text), log->when ? ", " + Timeline(*log->when).whole() : "");
    const history::Job* job = report.asked_job() != nullptr ? report.asked_job()
                              : cluster.jobs.size() == 1 && !cluster.jobs.front().label.empty() &&
                                      cluster.jobs.front().host_names().size() == cluster.hosts.size()
                                  ? &cluster.jobs.front()
                                  : nullptr;
    const std::string scope =
        job == nullptr ? cat(plural(ports_in(report), "port"), " on ", plural(cluster.hosts.size(), "host"))
        : job->label.empty() ? job->name()
                             : cat(job->name(), " on ", host_list_text(job->host_names(), kHostListWidth));
    return cat(printable(scope), ", ", Timeline(cluster.covered).whole());
}

std::string report_headline(const Report& report, bool in_colour) {
    return cat(status_word(report.status(), in_colour), report_counts(report), "; ", report_scope(report),
               '\n');
}

std::vector<EntryLine> entry_lines(const Incident& incident, const Timeline& timeline) {
    std::vector<EntryLine> lines;
    const auto add_line = [&](std::string_view label, const std::string& text) {
        if (!text.empty()) lines.push_back({label, printable(text)});
    };
    for (const std::string& link : links_text(incident)) add_line("link", link);
    std::string_view label = "so";
    for (const std::string& consequence : consequences_of(incident, timeline))
        add_line(std::exchange(label, "and"), consequence);
    add_line("seen", incident.looked_at);
    if (is_known(incident)) add_line("it is", incident.event.finding.known->text());
    add_line("next", incident.event.finding.advice);
    if (const std::optional<std::string>& command = incident.event.finding.take_out)
        add_line("", cat(kTakeOutAdvice, ' ', *command));
    return lines;
}

std::string report_entry(const Incident& incident, const Timeline& timeline, bool with_severity,
                         bool in_colour) {
    const std::string when = timeline.when(incident.event);
    std::string text = cat(with_severity ? severity_column(incident.severity(), in_colour) : "", when,
                           when.empty() ? "" : "  ", printable(incident.event.finding.message), '\n');
    for (const EntryLine& line : entry_lines(incident, timeline))
        append(text, std::string(with_severity ? kSeverityWidth : 0, ' '), "  ", padded(line.label, 6),
               line.text, '\n');
    return text;
}

void write_report(Stream& out, const Report& report, const Format& format) {
    const Timeline timeline(report.cluster().covered);
    if (format.csv) return write_rows_as_csv(out, report.rows(format.details), timeline);
    if (format.json) {
        const auto to_json = [&](const history::Row& row) { return row_json(row, timeline); };
        JsonWriter(out.sink(), format.pretty)
            .open_object(head_json(report))
            .key("findings")
            .array(report.rows(format.details), to_json)
            .close();
        return;
    }
    out.write(report_headline(report, out.takes_colour()));
    if (format.oneline) return;
    write_entries(out, report, timeline, format.details);
    if (format.details) write_rows(out, report.rows(true), timeline);
}

void write_report_by_job(Stream& out, const Report& report, const Format& format) {
    const Timeline timeline(report.cluster().covered);
    const std::vector<history::JobVerdict> verdicts = report.job_verdicts();
    const auto label_of = [](const history::JobVerdict& verdict) {
        return verdict.job->label.empty() ? std::nullopt : std::optional(verdict.job->label);
    };
    const auto cause_of = [&](const history::JobVerdict& verdict) {
        return verdict.incident != nullptr ? std::optional(timeline.sentence(verdict.incident->event))
                                           : std::nullopt;
    };
    if (format.json) {
        const auto to_json = [&](const history::JobVerdict& verdict) {
            Json json = Json::object();
            json.set_or_null("job", label_of(verdict))
                .set("hosts", verdict.job->host_names())
                .set("from", verdict.job->when.from)
                .set("to", verdict.job->when.to)
                .set_or_null("gbps", verdict.gbps)
                .set("status", name_of(verdict.status))
                .set_or_null("cause", cause_of(verdict));
            return json;
        };
        JsonWriter(out.sink(), format.pretty)
            .open_object(head_json(report))
            .key("jobs")
            .array(verdicts, to_json)
            .close();
        return;
    }
    if (format.csv) {
        out.write(csv_line({"job", "hosts", "from", "to", "gbps", "status", "cause"}));
        for (const history::JobVerdict& verdict : verdicts)
            out.write(csv_line(
                {label_of(verdict).value_or(""), host_list_text(verdict.job->host_names(), SIZE_MAX),
                 csv_number(verdict.job->when.from), csv_number(verdict.job->when.to),
                 csv_number(verdict.gbps), cat(name_of(verdict.status)), cause_of(verdict).value_or("")}));
        return;
    }
    out.write(report_headline(report, out.takes_colour()));
    if (format.oneline) return;
    Table table(
        {{"JOB"}, {"HOSTS"}, {"FROM"}, {"TO"}, {"Gb/s A HOST", Align::kRight}, {"VERDICT"}, {"CAUSE"}});
    for (const history::JobVerdict& verdict : verdicts)
        table.add({or_absent(label_of(verdict)), host_list_text(verdict.job->host_names(), kHostListWidth),
                   timeline.time(verdict.job->when.from), timeline.time(verdict.job->when.to),
                   decimal_text(verdict.gbps, verdict.gbps < 10 ? 1 : 0), cat(name_of(verdict.status)),
                   cause_of(verdict).value_or("")});
    out.write(table.empty() ? "No job ran in this period.\n" : table.take_all());
}

}  // namespace rdmastat::output
