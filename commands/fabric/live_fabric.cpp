#include "commands/fabric/live_fabric.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/compare/comparison.h"
#include "fabric/hardware/hardware_scan.h"
#include "fabric/read/discovery.h"
#include "fabric/read/port_queries.h"
#include "fabric/targets.h"
#include "host/sampler.h"

namespace rdmastat::commands {

using namespace std::chrono_literals;
using fabric::End;
using fabric::Search;

namespace {

mad::Window open_window(Context& context, const LinkPatterns& via) {
    mad::Access access = context.options().access;
    access.via = via;
    access = with_site_defaults(std::move(access), context.etc);
    try {
        return {context.fabric_connector(access.via), context.machine.clock(), access};
    } catch (const Error& error) {
        if (!via.empty() || access.via.empty()) throw;
        throw Error(cat(error.what(), "; ibdiag.conf names that port, and 'via' chooses another"));
    }
}

// A GUID names one node, and so does what an administrator has called a switch. A description may be that of
// many, and a host may have more adapters anywhere.
std::function<bool(const fabric::Node&)> sure_sign_of(std::string_view text, const fabric::NameMap& names) {
    std::optional<mad::Guid> guid = fabric::guid_in(text);
    const auto is_mapped = [&](const auto& entry) { return entry.second == text; };
    const auto mapped = std::ranges::count_if(names, is_mapped);
    if (!guid && mapped == 1) guid = std::ranges::find_if(names, is_mapped)->first;
    return [guid, mapped, &names, name = std::string(text)](const fabric::Node& node) {
        if (!guid)
            return mapped == 0 && node.is_switch() && !node.has_factory_description() &&
                   !names.contains(node.info.guid) && node.name() == name;
        return node.info.guid == guid ? node.is_switch() || node.info.ports == 1
                                      : node.info.port_guid == guid;
    };
}

}  // namespace

LiveFabric::LiveFabric(Context& context, const LinkPatterns& via, fabric::NameMap names)
    : context_(context),
      names_(std::move(names)),
      window_(open_window(context, via)),
      next_progress_(window_.clock().uptime() + 500ms) {
    if (const mad::LocalPort& local = window_.local_port(); local.choices > 1)
        context.notify(cat("asking through ", local.link.name(), ", one of ", local.choices,
                           " local ports; 'via' chooses another"));
    if (context.err.is_terminal()) window_.on_progress = std::bind_front(&LiveFabric::show_progress, this);
}

void LiveFabric::show_progress(size_t ended, bool is_idle) {
    const Nanoseconds now = window_.clock().uptime();
    if (is_idle ? !shows_progress_ : now < next_progress_) return;
    shows_progress_ = !is_idle;
    next_progress_ = now + 100ms;
    context_.err.write(cat("\r\x1b[K", is_idle ? "" : cat("Sweeping the fabric: ", ended, " queries")));
    context_.err.flush();
}

void LiveFabric::adopt(fabric::Topology topology) {
    partial_.reset();
    topology_ = std::make_shared<fabric::Topology>(std::move(topology));
    name_nodes();
}

void LiveFabric::discover() { adopt(fabric::discover(window_)); }

fabric::PartialDiscovery& LiveFabric::start_partial_discovery() {
    adopt({});
    return partial_.emplace(window_, *topology_);
}

// Directed routes still find a LID that the forwarding tables do not lead to.
void LiveFabric::learn_target(const std::string& text, bool is_one_port, Search search) {
    const std::string_view node = fabric::without_port(text);
    std::optional<End> found;
    if (const std::optional<uint16_t> lid = fabric::lid_in(node); lid && window_.local_port().is_active) {
        if (search != Search::kWithPeers && !context_.format().details)
            found = start_partial_discovery().visit(mad::Route(*lid));
        if (!found || (found->port == 0 && !is_one_port && node == text))
            found = start_partial_discovery().walk_to(*lid);
    } else if (search != Search::kThorough) {
        std::variant<fabric::Topology, mad::Route> result =
            fabric::search(window_, sure_sign_of(node, names_));
        if (auto* whole = std::get_if<fabric::Topology>(&result)) return adopt(std::move(*whole));
        found = start_partial_discovery().visit(std::get<mad::Route>(result));
    }
    if (found) return name_nodes();
    discover();
}

// A discovery has them all.
void LiveFabric::read_ports(const Ends& ends) {
    if (!partial_) return;
    partial_->open(ends);
    name_nodes();
}

void LiveFabric::read_unseen(const Ends& ends) {
    read_unseen_ports(window_, *topology_, ends);
    window_.run();
}

fabric::Sweep LiveFabric::read_counters(const Ends& ports, const fabric::Sweeper::Plan& plan) {
    fabric::Sweep sweep{
        host::origin_of(context_.machine), window_.clock().uptime(), topology_, {}, plan.groups};
    if (plan.groups != 0) sweep.ports = sweeper_.read(*topology_, ports, plan);
    return sweep;
}

fabric::Sweep LiveFabric::sweep_again(const fabric::Sweep& earlier, fabric::Sweeper::Plan plan,
                                      const Ends& polled, const std::function<Ends()>& find_again) {
    if (!have_links_changed(window_, *topology_, polled)) {
        Ends ports;
        std::ranges::transform(earlier.ports, std::back_inserter(ports), &fabric::PortCounters::end);
        const fabric::Baseline baseline(earlier, earlier);
        plan.is_doubtful = [&](const fabric::PortCounters& port) { return baseline.raises_doubt(port); };
        fabric::Sweep later = read_counters(ports, plan);
        const auto shows_change = [&](const fabric::PortCounters& port) {
            return port.is_misaddressed || baseline.hints_at_change(port);
        };
        if (std::ranges::none_of(later.ports, shows_change) || window_.was_cut_off()) return later;
        plan.is_doubtful = nullptr;
    }
    return read_counters(find_again(), plan);
}

// A port whose counters could not be read at all is spared.
fabric::Survey LiveFabric::read_survey(const fabric::Sweep& counters, Ends ports, unsigned topics) {
    std::erase_if(ports, [&](End end) {
        const fabric::PortCounters* port = counters.find(end);
        return port != nullptr && port->empty() && topology_->node(end).info.vendor == mad::kMellanox;
    });
    return take_survey(window_, *topology_, {topics, std::move(ports)});
}

fabric::SwitchInfos LiveFabric::read_switches(fabric::Gaps& gaps) {
    return fabric::read_switches(window_, *topology_, topology_->switches(), gaps);
}

fabric::TableSource LiveFabric::forwarding() {
    return std::bind_front(fabric::read_tables, std::ref(window_), std::cref(*topology_));
}

}  // namespace rdmastat::commands
