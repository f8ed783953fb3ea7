#include "commands/fabric/session.h"

#include "base/text.h"
#include "fabric/discovery.h"
#include "files/topology_file.h"
#include "host/sampler.h"

namespace rdmastat::commands {

using namespace std::chrono_literals;

std::string parse_target(std::string_view text) {
    if (text.empty()) throw Error("the target is empty");
    return std::string(text);
}

uint8_t parse_port(std::string_view text) {
    const std::optional<uint8_t> port = to_number<uint8_t>(text);
    if (!port || *port > mad::kHighestPort)
        throw Error(cat("unexpected word ", quote(text), "; expected a port from 0 to 254, or see help"));
    return *port;
}

FabricSession::FabricSession(Context& context, const Arguments& arguments)
    : context_(context),
      window_(context.fabric_connector(arguments.joined(kVia)), context.machine.clock(),
              context.options().pacing),
      next_progress_(window_.clock().uptime() + 500ms) {
    if (context.err.is_terminal())
        window_.on_progress = [this](size_t ended, bool is_idle) { show_progress(ended, is_idle); };
    topology_ = std::make_shared<fabric::Topology>(fabric::discover(window_));
}

void FabricSession::show_progress(size_t ended, bool is_idle) {
    const Nanoseconds now = window_.clock().uptime();
    if (is_idle ? !shows_progress_ : now < next_progress_) return;
    shows_progress_ = !is_idle;
    next_progress_ = now + 100ms;
    context_.err.write(cat("\r\x1b[K", is_idle ? "" : cat("Sweeping the fabric: ", ended, " queries")));
    context_.err.flush();
}

std::vector<fabric::End> FabricSession::ports_of(const Arguments& arguments, Ports which) const {
    const std::optional<std::string> text = arguments.get(kTarget);
    if (!text) return which == Ports::kLinked ? topology_->linked_ports() : topology_->counting_ports();
    const fabric::Target target = find_target(*topology_, *text);
    const fabric::Node& node = topology_->nodes[target.node];
    const std::optional<uint8_t> port = arguments.has(kTargetPort) ? arguments.get(kTargetPort) : target.port;
    if (!port)
        return which == Ports::kLinked ? topology_->linked_ports(target.node)
                                       : topology_->counting_ports(target.node);
    if (*port > node.info.ports || (*port == 0 && !node.is_switch()))
        throw Error(cat(node.name(), " has no port ", *port, "; its ports are ", node.is_switch() ? 0 : 1,
                        " to ", node.info.ports));
    return {{target.node, *port}};
}

fabric::Gaps FabricSession::gaps_for(const Arguments& arguments) const {
    fabric::Gaps gaps = topology_->gaps;
    if (const std::optional<std::string> target = arguments.get(kTarget)) {
        std::erase_if(gaps, [&, node = find_target(*topology_, *target).node](const fabric::Gap& gap) {
            return gap.where.node != node || topology_->port(gap.where).is_linked() ||
                   arguments.has(kTargetPort);
        });
    }
    return gaps;
}

std::string FabricSession::topology_text() {
    fabric::Gaps gaps;
    std::string text =
        files::topology_text(*topology_, read_switches(window_, *topology_, topology_->switches(), gaps));
    report(gaps);
    return text;
}

fabric::Sweep FabricSession::sweep(const std::vector<fabric::End>& ports, unsigned groups) {
    fabric::Sweep sweep{host::origin_of(context_.machine), window_.clock().uptime(), topology_, {}, groups};
    if (groups != 0) sweep.ports = read_counters(window_, *topology_, ports, groups);
    return sweep;
}

void FabricSession::report(const fabric::Gaps& gaps) {
    for (const fabric::Gap& gap : gaps)
        context_.report(cat(topology_->place_of(gap.where).text(), ": ", gap.message));
}

}  // namespace rdmastat::commands
