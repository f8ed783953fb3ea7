#include "fabric/hardware/register_reader.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace rdmastat::fabric {
namespace {

using mad::CountGroup;
using mad::DiagnosisPage;

constexpr unsigned kPortTopics = kCableTopics | kLinkHistory | kRetransmissionCounts;

void go_without(const mad::Reply& /*refusal*/) {}

}  // namespace

mad::Query vendor_query(const Topology& topology, End end, const mad::Attribute& attribute) {
    return {.attribute = &attribute,
            .route = mad::Route(*topology.lid_of(end)),
            .node = end.node,
            .is_optional = true};
}

RegisterReader::RegisterReader(const Topology& topology, const SurveyPlan& plan, std::vector<End> ports,
                               Survey& survey)
    : topology_(topology),
      plan_(plan),
      survey_(survey),
      ports_(std::move(ports)),
      node_(topology.addressed(ports_.front())),
      hardware_(survey.nodes[node_.node]) {
    if (wants(kTemperatures)) {
        questions_.push_back(
            {kTemperatures, node_, mad::kTemperatureRegister, [this](const mad::Reply& reply) {
                 hardware_.temperature = mad::temperature_in(reply);
                 if (hardware_.temperature.is_nonsense) return fail(reply);
                 if (!hardware_.temperature.now) skip(kTemperatures);
             }});
    }
    const bool is_switch = topology.node(node_).is_switch();
    if (wants(kSerials)) {
        questions_.push_back({kSerials, node_, mad::kLabelRegister,
                              [this](const mad::Reply& reply) { hardware_.label = mad::label_in(reply); },
                              is_switch ? nullptr : go_without});
    }
    if (wants(kFans) && is_switch) ask_about_fans();
    if (wants(kPortTopics)) {
        questions_.push_back({kPortTopics, node_, mad::kPortFeaturesRegister,
                              [this](const mad::Reply& reply) { features_ = mad::port_features_in(reply); },
                              go_without});
    }
}

void RegisterReader::ask_about_fans() {
    const auto take_alarms = [this](const mad::Reply& reply) {
        for (Fan& fan : hardware_.fans) fan.is_slow = (mad::slow_fans_in(reply) >> fan.number & 1) != 0;
    };
    const auto take_list = [this, take_alarms](const mad::Reply& list) {
        for (uint8_t number = 0; number < mad::kMostFans; ++number) {
            if ((mad::fans_in(list) >> number & 1) == 0) continue;
            questions_.push_back({kFans, node_, mad::fan_speed_register(number),
                                  [this, index = hardware_.fans.size()](const mad::Reply& speed) {
                                      hardware_.fans[index].rpm = mad::rpm_in(speed);
                                  }});
            hardware_.fans.push_back({number, std::nullopt});
        }
        if (hardware_.fans.empty()) return skip(kFans);
        questions_.push_back({kFans, node_, mad::kFanAlarmRegister, take_alarms});
    };
    questions_.push_back({kFans, node_, mad::kFanListRegister, take_list});
}

bool RegisterReader::is_plane(End end) const {
    const Node& node = topology_.node(end);
    return node.info.ports > 1 &&
           (mad::has_planes(hardware_.general.device) || mad::has_planes(node.info.device));
}

size_t RegisterReader::lanes_of(End end) const {
    constexpr uint8_t kUsualLanes = 4;
    if (plan_.joins_planes && is_plane(end)) return kUsualLanes;
    return topology_.mode_of(end).value_or(mad::LinkMode{}).lanes.value_or(kUsualLanes);
}

void RegisterReader::ask_about(End end) {
    if (is_plane(end)) return ask_about(end, {1, true, plan_.joins_planes ? uint8_t{0} : end.port});
    if (!wants_own_numbers_) return ask_about(end, {end.port, !topology_.node(end).is_switch()});
    find_own_number(end, [this, end](std::optional<mad::RegisterPort> port) {
        if (!port && !own_numbers_.empty()) return skip(plan_.topics & kPortTopics);
        ask_about(end, port.value_or(mad::RegisterPort{end.port}));
    });
}

void RegisterReader::ask_about(End end, mad::RegisterPort port) {
    if (wants(kRetransmissionCounts)) {
        questions_.push_back({kRetransmissionCounts, end, port_register(port, CountGroup::kRetransmissions),
                              [this, end](const mad::Reply& reply) {
                                  plan_.take_counters(end, retransmission_counters_in(reply, features_));
                              }});
    }
    if (wants(kBitErrors)) ask_about_signal(end, port);
    if (!features_.has_diagnosis) return skip(plan_.topics & (kModules | kLinkHistory));
    if (wants(kModules)) ask_about_module(end, port);
    if (wants(kModules) && wants(kBitErrors))
        ask_for_detail(end, port_register(port, DiagnosisPage::kTrouble, features_), "the link's troubles",
                       [this, end](const mad::Reply& reply) { mad::add_trouble(signal_at(end), reply); });
    if (wants(kLinkHistory)) ask_about_history(end, port);
}

void RegisterReader::ask_about_module(End end, mad::RegisterPort port) {
    questions_.push_back({kModules, end, port_register(port, DiagnosisPage::kModule, features_),
                          [this, end, port](const mad::Reply& reply) {
                              const std::optional<Module>& module = signal_at(end).module =
                                  module_in(reply, features_);
                              if (!module && topology_.port(end).is_linked()) skip(kModules);
                              if (module && !module->lanes.empty()) ask_about_lanes(end, port, reply);
                          }});
}

// Until the chip has said which lanes are the port's, it has none: the others may be dark, or a neighbour's.
void RegisterReader::ask_about_lanes(End end, mad::RegisterPort port, const mad::Reply& module) {
    const std::vector<Module::Lane> all = std::exchange(signal_at(end).module->lanes, {});
    const auto keep = [this, end, all,
                       is_alone = port.plane == 0 &&
                                  mad::fills_module(module, lanes_of(end))](std::vector<Module::Lane> own) {
        if (own.empty() && is_alone) {
            own = all;
            own.resize(std::min(all.size(), lanes_of(end)));
        }
        if (own.empty())
            signal_at(end).unread.emplace_back(
                "the light is not known, since the firmware does not say which lanes of the module are this "
                "port's");
        signal_at(end).module->lanes = std::move(own);
    };
    const auto ask = [this, end, all, keep](std::optional<mad::RegisterPort> own_port) {
        if (!own_port) return keep({});
        questions_.push_back(
            {kModules, end, mad::lane_map_register(*own_port),
             [this, end, all, keep](const mad::Reply& map) { keep(own_lanes_in(map, all, lanes_of(end))); },
             [keep](const mad::Reply&) { keep({}); }});
    };
    port.is_chips_own ? ask(port) : find_own_number(end, ask);
}

void RegisterReader::ask_about_signal(End end, mad::RegisterPort port) {
    const auto take_counts = [this, end](const mad::Reply& reply) {
        std::optional<BitCounts> counts = bit_counts_in(reply, features_, lanes_of(end));
        if (!counts) return fail(reply);
        if (!counts->bits && topology_.port(end).is_linked()) skip(kBitErrors);
        signal_at(end).counts = std::move(*counts);
        survey_.ports[end].uptime = uptime_;
    };
    const auto take_fec = [this, end, port](const mad::Reply& operation) {
        mad::add_fec(signal_at(end), operation);
        if (!signal_at(end).retransmits) return;
        questions_.push_back({kBitErrors, end, port_register(port, CountGroup::kRetransmissions),
                              [this, end](const mad::Reply& reply) {
                                  signal_at(end).counts.retransmissions = mad::retransmissions_in(reply);
                              },
                              go_without});
    };
    if (features_.has_bit_counts) {
        questions_.push_back({kBitErrors, end, port_register(port, CountGroup::kBits), take_counts});
    } else {
        skip(kBitErrors);
    }
    if (features_.has_diagnosis && topology_.port(end).is_linked())
        questions_.push_back({kBitErrors, end, port_register(port, DiagnosisPage::kOperation, features_),
                              take_fec, go_without});
}

void RegisterReader::ask_for_detail(End end, mad::Register reading, std::string_view what, Take take) {
    questions_.push_back({kLinkHistory, end, reading, std::move(take), [this, end, what](const mad::Reply&) {
                              if (wants(kLinkHistory))
                                  signal_at(end).unread.push_back(cat("the firmware does not give ", what));
                          }});
}

void RegisterReader::ask_about_history(End end, mad::RegisterPort port) {
    ask_for_detail(
        end, port_register(port, DiagnosisPage::kLastDown, features_), "the reason for the last fall",
        [this, end](const mad::Reply& reply) { signal_at(end).last_down = mad::last_down_in(reply); });
    ask_for_detail(
        end, port_register(port, CountGroup::kHistogram), "the FEC histogram",
        [this, end](const mad::Reply& reply) { signal_at(end).histogram = mad::histogram_in(reply); });
}

// Only the way from the chip's numbers to InfiniBand's can be asked, and a port may span four of those.
void RegisterReader::find_own_number(End end, const TakePort& take) {
    if (const auto found = own_numbers_.find(end.port); found != own_numbers_.end())
        return take(mad::RegisterPort{found->second, true});
    if (!next_own_number_ || *next_own_number_ > 4 * topology_.node(node_).info.ports)
        return take(std::nullopt);
    const uint16_t number = (*next_own_number_)++;
    questions_.push_back({kPortTopics, end, mad::port_number_register(number),
                          [this, end, take, number](const mad::Reply& reply) {
                              own_numbers_.emplace(mad::port_number_in(reply), number);
                              find_own_number(end, take);
                          },
                          [this, end, take](const mad::Reply& refusal) {
                              if (!is_bad_parameter(refusal)) next_own_number_.reset();
                              find_own_number(end, take);
                          }});
}

std::optional<mad::Query> RegisterReader::next_query() {
    while (questions_.empty() && wants(kPortTopics) && next_port_ < ports_.size()) {
        if (const End end = ports_[next_port_++]; end.port != 0) ask_about(end);
    }
    if (questions_.empty()) {
        if (silence_) survey_.gaps.push_back(*std::exchange(silence_, std::nullopt));
        return std::nullopt;
    }
    asked_ = std::move(questions_.front());
    questions_.pop_front();
    mad::Query query = vendor_query(topology_, asked_->end, mad::kAccessRegister);
    query.modifier = asked_->reading.id;
    query.register_index = asked_->reading.index;
    return query;
}

void RegisterReader::take(const mad::Reply& reply, Nanoseconds uptime) {
    const bool is_refused =
        reply.result == mad::Result::kUnsupported || reply.result == mad::Result::kRefused;
    if (!reply && !is_refused) return take_silence(reply);
    if (silence_) survey_.gaps.push_back(*std::exchange(silence_, std::nullopt));
    uptime_ = uptime;
    const Question& question = *asked_;
    const bool is_of_port = question.reading.selector != 0;
    if (reply) {
        has_taken_a_port_ = has_taken_a_port_ || is_of_port;
        return question.reading.is_layout_of(reply) ? question.take(reply) : fail(reply);
    }
    if (is_bad_parameter(reply) && is_of_port && !has_taken_a_port_ && !wants_own_numbers_ &&
        topology_.node(node_).is_switch()) {
        questions_.clear();
        next_port_ = 0;
        wants_own_numbers_ = true;
        return;
    }
    question.on_refusal ? question.on_refusal(reply) : skip(question.topics);
}

// One module may hang its query. But a node that has fallen silent would cost that wait for every port.
void RegisterReader::take_silence(const mad::Reply& reply) {
    const bool is_second = silence_.has_value();
    silence_ = gap_of(reply);
    if (!is_second) return;
    silence_->where = node_;
    questions_.clear();
    next_port_ = ports_.size();
}

void RegisterReader::skip(unsigned topics) {
    if (topics != 0) survey_.skipped[{SkipReason::kFirmware, node_.node}] |= topics;
}

Gap RegisterReader::gap_of(const mad::Reply& reply) const {
    return {asked_->end,
            cat("the register ", asked_->reading.name, ' ',
                reply ? "gets an answer that makes no sense" : describe(reply.result), " at LID ",
                *topology_.lid_of(asked_->end)),
            reply.result == mad::Result::kSilent || reply.result == mad::Result::kBarred};
}

}  // namespace rdmastat::fabric
