#include "fabric/hardware/hardware_scan.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/read/partial_discovery.h"

namespace rdmastat::fabric {
namespace {

// The one thing about a signal that any vendor's port may tell.
void add_standard_fec(mad::Window& window, const Topology& topology, const std::vector<End>& ports,
                      Survey& survey) {
    for (const End end : ports) {
        const std::optional<mad::PortInfo>& info = topology.port(topology.addressed(end)).info;
        const PortSignal* known = survey.signal_at(end);
        if (!info || !info->has_extended_info || !topology.port(end).is_linked() ||
            (known != nullptr && known->signal.fec))
            continue;
        window.submit(topology.query(end, mad::kPortInfoExtended, end.port),
                      [&survey, end](const mad::Reply& reply) {
                          if (std::optional<std::string> fec = mad::fec_in(reply))
                              survey.ports[end].signal.fec = std::move(fec);
                      });
    }
    window.run();
}

}  // namespace

HardwareScan::HardwareScan(mad::Window& window, const Topology& topology, SurveyPlan plan)
    : window_(window), topology_(topology), plan_(std::move(plan)) {
    const Addresses addresses(topology);
    std::map<uint32_t, std::vector<End>> by_node;
    for (const End end : plan_.ports) {
        const Node& node = topology.node(end);
        if (node.is_aggregation_node()) continue;
        if (node.info.vendor != mad::kMellanox) {
            skip(end, SkipReason::kOtherVendor, plan_.topics);
        } else if (const std::optional<std::string> obstacle = addresses.obstacle_for(end); !obstacle) {
            by_node[end.node].push_back(end);
        } else if (survey_.gaps.empty() || survey_.gaps.back().where != topology.addressed(end)) {
            survey_.gaps.push_back({topology.addressed(end), *obstacle});
        }
    }
    for (auto& [node, ports] : by_node) waiting_.push_back({std::move(ports)});
    // The longest first, so that all end together.
    waiting_.sort([](const Visit& a, const Visit& b) { return a.ports.size() > b.ports.size(); });
}

bool HardwareScan::run(const std::function<bool()>& must_pause) {
    must_pause_ = must_pause;
    for (auto visit = active_.begin(); visit != active_.end();) advance(visit++);
    start_more();
    window_.run();
    if (!active_.empty() || !waiting_.empty()) return false;

    // Where others of its model answer, a node's silence is its own.
    for (auto visit = unanswered_.begin(); visit != unanswered_.end();) {
        const auto next = std::next(visit);
        if (model_of(*visit).answers) waiting_.splice(waiting_.end(), unanswered_, visit);
        visit = next;
    }
    return waiting_.empty() || run(must_pause);
}

Survey HardwareScan::take_survey() {
    for (const Visit& visit : unanswered_) skip(visit.ports.front(), SkipReason::kSilence, plan_.topics);
    std::ranges::stable_sort(survey_.gaps, {}, &Gap::where);
    return std::move(survey_);
}

void HardwareScan::start_more() {
    while (!waiting_.empty() && active_.size() < window_.pacing().window && !(must_pause_ && must_pause_())) {
        active_.splice(active_.end(), waiting_, waiting_.begin());
        advance(std::prev(active_.end()));
    }
}

void HardwareScan::advance(Visits::iterator visit) {
    if (must_pause_ && must_pause_()) return;
    if (!visit->registers) return greet(visit);
    std::optional<mad::Query> query = visit->registers->next_query();
    if (!query) return static_cast<void>(active_.erase(visit));
    window_.submit(std::move(*query), [this, visit](const mad::Reply& reply) {
        visit->registers->take(reply, window_.clock().uptime());
        advance(visit);
        start_more();
    });
}

void HardwareScan::greet(Visits::iterator visit) {
    constexpr size_t kSilentEnough = 3;
    constexpr size_t kMostProbes = 2;
    Model& model = model_of(*visit);
    if (!model.answers && (model.silent_nodes >= kSilentEnough || visit->probes == kMostProbes)) {
        ++model.silent_nodes;
        return unanswered_.splice(unanswered_.end(), active_, visit);
    }
    mad::Query query = vendor_query(topology_, visit->ports.front(), mad::kGeneralInfo);
    query.may_retry = model.answers;
    window_.submit(std::move(query), [this, visit, is_probe = !model.answers](const mad::Reply& reply) {
        take_greeting(visit, reply, is_probe);
        start_more();
    });
}

void HardwareScan::take_greeting(Visits::iterator visit, const mad::Reply& reply, bool was_probe) {
    using mad::Result;
    const End address = topology_.addressed(visit->ports.front());
    const bool is_garbled = reply.result == Result::kBusy || reply.result == Result::kMalformed;
    if (reply || is_garbled) model_of(*visit).answers = true;
    if (was_probe && (is_garbled || reply.result == Result::kSilent)) {
        ++visit->probes;
        return advance(visit);
    }
    if (reply) {
        const mad::GeneralInfo& general = survey_.nodes[address.node].general = mad::general_info_in(reply);
        if (!general.firmware) skip(address, SkipReason::kFirmware, plan_.topics & kFirmware);
        if (general.has_registers) {
            visit->registers = std::make_unique<RegisterReader>(topology_, plan_, visit->ports, survey_);
            return advance(visit);
        }
        skip(address, SkipReason::kFirmware, plan_.topics & ~unsigned{kFirmware});
    } else if (reply.result == Result::kUnsupported || reply.result == Result::kRefused) {
        skip(address, SkipReason::kFirmware, plan_.topics);
    } else {
        survey_.gaps.push_back(
            {address, cat(mad::failure_of(mad::kGeneralInfo, reply), " at LID ", *topology_.lid_of(address)),
             reply.result == Result::kSilent || reply.result == Result::kBarred});
    }
    active_.erase(visit);
}

void HardwareScan::skip(End end, SkipReason reason, unsigned topics) {
    if (!topology_.node(end).is_switch()) topics &= ~unsigned{kFans | kSerials};
    if (topics != 0) survey_.skipped[{reason, end.node}] |= topics;
}

Survey take_survey(mad::Window& window, const Topology& topology, const SurveyPlan& plan) {
    HardwareScan scan(window, topology, plan);
    scan.run();
    Survey survey = scan.take_survey();
    if ((plan.topics & kBitErrors) != 0) add_standard_fec(window, topology, plan.ports, survey);
    return survey;
}

LinkSignal read_local_signal(mad::Window& window, unsigned topics) {
    Topology topology;
    LinkSignal signal;
    const std::optional<End> local =
        window.local_port().is_active ? PartialDiscovery(window, topology).visit({}) : std::nullopt;
    if (!local) {
        signal.unread.emplace_back(window.local_port().is_active
                                       ? "the adapter does not answer, as under a missing or wrong M_Key"
                                       : "an InfiniBand adapter can be asked only while its port is active");
        return signal;
    }
    Survey survey =
        take_survey(window, topology, {.topics = topics, .ports = {*local}, .joins_planes = true});
    signal = std::move(survey.ports[*local].signal);
    for (const Gap& gap : survey.gaps) signal.unread.push_back(gap.message);
    for (const auto& [key, lacking] : survey.skipped)
        signal.unread.push_back(skip_text(key.first, lacking, "this adapter"));
    return signal;
}

}  // namespace rdmastat::fabric
