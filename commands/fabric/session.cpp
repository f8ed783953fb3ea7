#include "commands/fabric/session.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/port_labels.h"
#include "files/fabric/fabric_file.h"
#include "host/setup/link_names.h"

namespace rdmastat::commands {

using fabric::End;

namespace {

uint8_t port_named(const fabric::Node& node, const std::string& text) {
    const std::optional<uint8_t> number = to_number<uint8_t>(text);
    const std::optional<uint8_t> port = number ? number : port_labelled(node, text);
    if (!port) throw Error(no_such_label_text(node, text));
    return *port;
}

}  // namespace

std::string parse_target(std::string_view text) {
    if (text.empty()) throw Error("the target is empty");
    return std::string(text);
}

// A limit that has lost its keyword is none.
bool may_be_bare_target(std::string_view word) { return word.find('=') == std::string_view::npos; }

std::string parse_port(std::string_view text) {
    const std::optional<uint8_t> port = to_number<uint8_t>(text);
    if ((!port || *port > mad::kHighestPort) && !fabric::is_port_label(text))
        throw Error(cat("unexpected word ", quote(text), "; expected a port from 0 to 254, or see help"));
    return std::string(text);
}

fabric::NameMap name_map_of(const Context& context) {
    return fabric::load_name_map(context.options().access.name_map, context.etc);
}

FabricSession::FabricSession(Context& context, const Arguments& arguments, fabric::NameMap names)
    : context_(context), is_period_(has_period(arguments)) {
    const std::optional<std::string> file = arguments.get(kFrom);
    if (std::optional<FabricReplay> replay =
            file ? replay_of(context, arguments, *file, names) : std::nullopt) {
        source_ = &file_.emplace(is_period_ ? replay->whole_period() : replay->last());
        unrecorded_ = replay->unrecorded();
    } else if (file) {
        source_ = &file_.emplace(files::load_fabric(*file, names));
    } else {
        source_ = &live_.emplace(context,
                                 host::resolve_link_names(arguments.joined(kVia), context.machine.sources()),
                                 std::move(names));
    }
}

const fabric::Topology& FabricSession::discover() {
    source_->discover();
    return topology();
}

std::vector<End> FabricSession::ports_of(const fabric::Target& target, std::optional<uint8_t> port,
                                         Ports which) {
    const fabric::Node& node = topology().nodes[target.node];
    if (port && (*port > node.info.ports || (*port == 0 && !node.is_switch())))
        throw Error(cat(node.label(), " has no port ", *port, "; its ports are ", node.is_switch() ? 0 : 1,
                        " to ", node.info.ports));
    if (which == Ports::kNone) return {address_of(topology(), target)};
    const std::vector<End> ends =
        port ? std::vector{End{target.node, *port}} : topology().counting_ports(target.node);
    source_->read_ports(ends);
    if (port) source_->read_unseen(ends);
    return port || which == Ports::kCounting ? ends : topology().linked_ports(target.node);
}

fabric::SerialFinder FabricSession::serial_finder() {
    return [this, survey = std::optional<fabric::Survey>()](std::string_view text) mutable {
        if (file_) return targets_with_serial(file_->sweep.survey, text);
        if (!survey && fabric::may_be_serial(text)) {
            context_.notify(
                cat("no node is called ", quote(text), ", so every module is asked for its serial"));
            survey = source_->read_survey(source_->read_counters({}, {0}), topology().counting_ports(),
                                          fabric::kModules | fabric::kSerials);
        }
        return survey ? targets_with_serial(*survey, text) : std::vector<fabric::Target>{};
    };
}

std::vector<End> FabricSession::find_ports(const Arguments& arguments, Ports which, fabric::Search search) {
    const std::optional<std::string> text = arguments.get(kTarget);
    if (!text) {
        target_gaps_ = discover().gaps;
        return which == Ports::kLinked ? topology().linked_ports() : topology().counting_ports();
    }
    source_->learn_target(*text, which == Ports::kNone || arguments.has(kTargetPort), search);
    const std::vector<fabric::Target> targets = find_targets(topology(), *text, serial_finder());
    std::vector<End> ends;
    const std::optional<std::string> port = arguments.get(kTargetPort);
    for (const fabric::Target& target : targets)
        std::ranges::copy(
            ports_of(target, port ? port_named(topology().nodes[target.node], *port) : target.port, which),
            std::back_inserter(ends));
    target_gaps_ = topology().gaps;
    std::erase_if(target_gaps_, [&](const fabric::Gap& gap) {
        return std::ranges::count(targets, gap.where.node, &fabric::Target::node) == 0 ||
               topology().port(gap.where).is_linked() ||
               (arguments.has(kTargetPort) && std::ranges::count(ends, gap.where) == 0);
    });
    return ends;
}

void FabricSession::report(const fabric::Survey& survey, unsigned topics) {
    report(survey.gaps);
    if (const std::optional<std::string> text = survey.skipped_text(topology(), topics))
        context_.notify(*text);
    if (survey.remark_on_modules) context_.notify(*survey.remark_on_modules);
}

void FabricSession::report(const fabric::Gaps& gaps) {
    if (gaps.empty()) return;
    const std::optional<fabric::LocalFault> fault = source_->local_fault();
    for (const fabric::Gap& gap : gaps) {
        if (!fault || !(fault->stops_everything || gap.is_by_lid)) {
            context_.report(topology().text_of(gap));
        } else if (std::string text = cat(fault->message, ". ", fault->advice);
                   std::ranges::count(context_.problems(), text) == 0) {
            context_.report(std::move(text));
        }
    }
}

}  // namespace rdmastat::commands
