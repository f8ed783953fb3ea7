#include "commands/host/sampling.h"

#include "base/text.h"
#include "fabric/hardware/hardware_scan.h"
#include "health/host/siblings.h"
#include "host/cables/cables.h"
#include "output/change.h"
#include "output/findings.h"
#include "output/host/own_count.h"

namespace rdmastat::commands {

host::LinkTracker tracker_for(Context& context, const Arguments& arguments, PortFilter least) {
    LinkSelection selection = context.selection(arguments);
    selection.port_filter = std::max(selection.port_filter, least);
    host::Sources sources = context.machine.sources(context.options().sysfs);
    host::ReadBounds limits = context.jobs();
    limits.each = context.options().timeout.value_or(host::Machine::kDefaultTimeout);
    limits.in_own_processes = has_drivers(sources);
    return {context.machine, std::move(sources), std::move(selection), limits};
}

host::Sampler sampler_for(Context& context, const Arguments& arguments, host::Scope scope, PortFilter least) {
    return {tracker_for(context, arguments, least), std::move(scope)};
}

Snapshot sample_since(host::Sampler& sampler, const Snapshot& saved, const std::string& file) {
    // Asked first, so that a machine without RDMA also says that the snapshot is not its own.
    require_comparable(saved, file, {host::origin_of(sampler.tracker().machine()), {}}, "now");
    Snapshot now = sampler.next_after(saved);
    require_comparable(saved, file, now, "now");
    return now;
}

void add_cables(Context& context, const host::Sampler& sampler, CableDepth depth, Snapshot& snapshot) {
    const unsigned topics = depth == CableDepth::kCounts    ? unsigned{fabric::kBitErrors}
                            : depth == CableDepth::kModules ? fabric::kCableTopics
                                                            : fabric::kCableTopics | fabric::kLinkHistory;
    const auto ask_adapter = [connect = context.fabric_connector, clock = &context.machine.clock(),
                              etc = context.etc, topics](const Link& link) {
        mad::Window window(connect({{link.device, link.port}}), *clock, mad::with_site_defaults({}, etc));
        return fabric::read_local_signal(window, topics);
    };
    const host::LinkTracker& tracker = sampler.tracker();
    host::read_cables(context.machine, tracker.sources(), tracker.limits(),
                      {depth != CableDepth::kCounts, ask_adapter}, snapshot.ports);
}

void report_failures(Context& context, const Snapshot& snapshot) {
    for (const PortSample& port : snapshot.ports) {
        if (!port.failure.empty()) context.report(port.link, port.failure);
        for (const CableSample& cable : port.cables) {
            if (!cable.failure.empty())
                context.report(port.link, "its cable cannot be read: " + cable.failure);
        }
    }
}

std::vector<PortChange> compare(Context& context, const std::vector<PortPair>& pairs, double time) {
    std::vector<PortChange> changes;
    for (const PortPair& pair : pairs) {
        if (const std::optional<std::string> event = describe_event(pair)) context.notify(*event);
        if (pair.before == nullptr || pair.after == nullptr) continue;
        if (!pair.after->failure.empty()) {
            context.report(pair.after->link, pair.after->failure);
        } else if (!pair.before->failure.empty()) {
            context.report(pair.after->link, "at the start, " + pair.before->failure);
        }
        if (pair.before->port_counters_hidden || pair.after->port_counters_hidden)
            context.notify(cat(pair.after->link.name(), ": ", kPortCountersHidden));
        if (std::optional<PortChange> change = change_of(pair, time)) changes.push_back(std::move(*change));
    }
    return changes;
}

std::string changes_text(const std::vector<PortChange>& changes, const std::string& host,
                         const output::Format& format, const std::vector<OwnCount>& own) {
    const Findings odd = judge_siblings(changes);
    if (!format.json)
        return output::report_text(changes) +
               (odd.empty() ? "" : '\n' + output::details_text(odd, false, true)) +
               output::own_text(own, changes);
    const auto to_json = [&](const PortChange& change) {
        Json json = output::change_json(change);
        json.set("host", host);
        for (const Finding& finding : odd) {
            if (finding.place.is_at(change.link)) json.set("slow_rail", std::get<double>(*finding.value));
        }
        for (const OwnCount& count : own) {
            if (count.is_on(change.link)) json.set("own", output::own_json(count, change));
        }
        return json;
    };
    std::string text;
    JsonWriter(text, format.pretty).array(changes, to_json);
    return text;
}

}  // namespace rdmastat::commands
