#include "output/fabric/loads.h"

#include <array>

#include "base/text.h"
#include "counters/totals.h"
#include "fabric/waiting.h"
#include "output/change.h"
#include "output/csv_cells.h"
#include "output/fabric/counters.h"
#include "output/fabric/topology.h"
#include "output/numbers.h"

namespace rdmastat::output {
namespace {

using fabric::End;
using fabric::LinkLoad;
using fabric::Topology;

std::vector<Column> with_load_columns(Column first, std::initializer_list<Column> last) {
    std::vector<Column> columns{first,
                                {"PORT"},
                                {"PEER"},
                                {"TX Gb/s", Align::kRight},
                                {"RX Gb/s", Align::kRight},
                                {"UTIL%", Align::kRight},
                                {"WAIT%", Align::kRight},
                                {"PEER WAIT%", Align::kRight}};
    columns.insert(columns.end(), last);
    return columns;
}

Row row_of(std::string first, const fabric::Sweep& sweep, const LinkLoad& load) {
    const Topology& topology = *sweep.topology;
    Row row = load_cells(topology, load.end, load.here.value_or(Difference{}));
    row.insert(row.begin(), std::move(first));
    row.insert(row.end(), {wait_text(sweep, load.end, load.here),
                           wait_text(sweep, topology.port(load.end).peer, load.at_peer)});
    return row;
}

// Empty if there are none at either end.
std::string errors_at_both_ends(const Topology& topology, const LinkLoad& load) {
    std::vector<std::string> parts;
    if (const std::string text = errors_text(load.here, ""); !text.empty()) parts.push_back(text);
    if (const std::string text = errors_text(load.at_peer, ""); !text.empty() && topology.port(load.end).peer)
        parts.push_back("peer: " + text);
    return join(parts, "; ");
}

Json load_json(const fabric::Sweep& sweep, const LinkLoad& load) {
    Json json = link_json(*sweep.topology, load.end);
    add_load(json, sweep, load.end, load.here, load.at_peer);
    return json;
}

std::string state_name(const Topology& topology, End end) {
    return cat(name_of(topology.state_of(end).value_or(mad::PortState::kDown)));
}

std::string state_text(const Topology& topology, End end, bool with_peer) {
    if (!topology.port(end).is_linked()) return "DOWN";
    const std::optional<End> peer = topology.port(end).peer;
    return cat(state_name(topology, end), ' ', mode_text(topology, end),
               !peer       ? " with no answer"
               : with_peer ? " to " + topology.name_of(*peer)
                           : "");
}

std::string who_waits(const fabric::Sweep& sweep, const LinkLoad& load) {
    const bool is_here = load.here && share_waiting(sweep, load.end, *load.here) == load.waiting;
    return is_here ? "waits" : "peer waits";
}

std::string what_happened(const Topology& before, const fabric::Sweep& sweep, const LinkEvent& event) {
    const Topology& now = *sweep.topology;
    std::vector<std::string> parts;
    for (const LinkEvent::Reason reason : event.reasons) {
        if (reason == LinkEvent::kState) {
            const End former = event.former.value_or(End{});
            const bool has_other_peer = peer_text(before, former) != peer_text(now, event.load.end);
            parts.push_back(cat(state_text(now, event.load.end, false), ", was ",
                                state_text(before, former, has_other_peer)));
        } else {
            parts.push_back(reason == LinkEvent::kErrors ? errors_at_both_ends(now, event.load)
                            : reason == LinkEvent::kFull ? "busiest"
                                                         : who_waits(sweep, event.load));
        }
    }
    return join(parts, "; ");
}

std::vector<std::string_view> reason_names(const LinkEvent& event) {
    constexpr std::array kNames{"state", "errors", "full", "wait"};
    std::vector<std::string_view> names;
    names.reserve(event.reasons.size());
    for (const LinkEvent::Reason reason : event.reasons) names.emplace_back(kNames.at(reason));
    return names;
}

Row csv_row(const Topology& before, const fabric::Sweep& sweep, const LinkEvent& event) {
    const Topology& topology = *sweep.topology;
    const LinkLoad& load = event.load;
    const Difference here = load.here.value_or(Difference{});
    const Difference there = load.at_peer.value_or(Difference{});
    const auto errors = [](const Difference& side) {
        const std::optional<Amount> total = total_errors(side);
        return total && total->is_exact() ? cat(total->delta) : "";
    };
    const std::optional<End> peer = topology.port(load.end).peer;
    return {fixed(sweep.origin.time, 3),
            load.here ? compact(here.seconds) : "",
            topology.node(load.end).name(),
            mad::guid_text(topology.node(load.end).info.guid),
            cat(load.end.port),
            peer ? topology.node(*peer).name() : "",
            peer ? cat(peer->port) : "",
            join(reason_names(event), " "),
            state_name(topology, load.end),
            event.former ? state_name(before, *event.former) : "",
            number_cell(topology.gbps_of(load.end)),
            number_cell(rate_of(here, Role::kTxBytes), in_gbps(1)),
            number_cell(rate_of(here, Role::kRxBytes), in_gbps(1)),
            number_cell(utilisation(here, topology.gbps_of(load.end)), 100),
            number_cell(rate_of(here, Role::kTransmitWait)),
            number_cell(rate_of(there, Role::kTransmitWait)),
            errors(here),
            errors(there),
            load.has_errors ? errors_at_both_ends(topology, load) : "",
            number_cell(exact_share_waiting(sweep, load.end, here), 100),
            number_cell(exact_share_waiting(sweep, peer.value_or(load.end), there), 100)};
}

}  // namespace

FabricWatchPrinter::FabricWatchPrinter(Stream& stream, const Format& format)
    : stream_(stream), format_(format), table_(with_load_columns({"TIME"}, {{"WHAT"}})) {
    if (format_.csv)
        stream_.write(
            "time,seconds,name,guid,port,peer_name,peer_port,reasons,state,previous_state,rate_gbps,tx_gbps,"
            "rx_gbps,utilisation_percent,wait_per_second,peer_wait_per_second,errors,peer_errors,risen,"
            "wait_percent,peer_wait_percent\n");
    stream_.flush();
}

void FabricWatchPrinter::write(const Topology& before, const fabric::Sweep& now,
                               const std::vector<LinkEvent>& events) {
    for (const LinkEvent& event : events) {
        if (format_.json) {
            Json json = load_json(now, event.load);
            json.set("reasons", reason_names(event));
            if (event.former) {
                const std::optional<End> peer = before.port(*event.former).peer;
                json.set("previous_state", state_name(before, *event.former))
                    .set_or_null("previous_rate_gbps", before.gbps_of(*event.former))
                    .set_or_null("previous_peer_name",
                                 peer ? std::optional(before.node(*peer).name()) : std::nullopt);
            }
            stream_.write(json.text() + '\n');
        } else if (format_.csv) {
            stream_.write(csv_line(csv_row(before, now, event)));
        } else {
            Row row = row_of(clock_text(now.origin.time), now, event.load);
            row.push_back(what_happened(before, now, event));
            table_.add(std::move(row));
        }
    }
    if (!format_.json && !format_.csv) {
        if (events.empty()) table_.add({clock_text(now.origin.time), "(nothing moved)"});
        if (std::string titles = table_.titles(); titles != titles_)
            stream_.write(titles_ = std::move(titles));
        stream_.write(table_.take_rows());
    }
    stream_.flush();
}

Json shared_link_json(const fabric::Sweep& sweep, const LinkLoad& load, size_t routes,
                      const Findings& findings) {
    Json sentences = Json::array();
    for (const Finding& finding : findings) sentences.add(finding.sentence());
    return std::move(load_json(sweep, load).set("routes", routes).set("findings", std::move(sentences)));
}

std::string shared_links_text(const fabric::Sweep& sweep, const std::vector<LinkLoad>& loads,
                              const std::map<End, size_t>& routes) {
    const Topology& topology = *sweep.topology;
    Table table(with_load_columns({"ROUTES", Align::kRight}, {{"LINK"}, {"ERRORS"}}));
    for (const LinkLoad& load : loads) {
        Row row = row_of(cat(routes.at(load.end)), sweep, load);
        const std::string errors = errors_at_both_ends(topology, load);
        row.insert(row.end(), {mode_text(topology, load.end), errors.empty() ? "none" : errors});
        table.add(std::move(row));
    }
    return table.take_all();
}

}  // namespace rdmastat::output
