#include "fabric/read/sweeper.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/hardware/hardware_scan.h"

namespace rdmastat::fabric {

using mad::Reply;
using mad::Result;

namespace {

mad::Query query_by_lid(const Topology& topology, End end, const mad::Attribute& attribute) {
    return {.attribute = &attribute,
            .route = mad::Route(*topology.lid_of(end)),
            .node = end.node,
            .port = end.port};
}

}  // namespace

// Asks each agent what it can do, and then a few of its ports at a time for one attribute after another.
class Sweeper::Round {
public:
    Round(Sweeper& sweeper, const Topology& topology, const Plan& plan, std::optional<mad::Clearing> clearing)
        : sweeper_(sweeper),
          window_(sweeper.window_),
          topology_(topology),
          plan_(plan),
          clearing_(clearing) {}

    std::vector<PortCounters> run(const std::vector<End>& ends) {
        const Addresses addresses(topology_);
        std::map<End, Visit> visits;
        ports_.reserve(ends.size());
        errands_.resize(ends.size());
        for (const End end : ends) {
            PortCounters& port = ports_.emplace_back(end);
            port.failure = obstacle_for(addresses, end);
            if (!port.failure.empty()) continue;
            Visit& visit = visits[topology_.addressed(end)];
            visit.members.push_back(ports_.size() - 1);
            errands_[ports_.size() - 1].visit = &visit;
        }
        for (auto& [address, visit] : visits) greet(address, visit);
        window_.run();
        // Silence may pass, so it is not remembered.
        for (auto& [address, visit] : visits)
            std::erase_if(visit.agent->verdicts,
                          [](const auto& entry) { return entry.second == Result::kSilent; });
        return std::move(ports_);
    }

private:
    struct Visit {
        End address;
        Agent* agent = nullptr;
        std::vector<size_t> members;
        size_t started = 0;
        size_t ended = 0;
    };
    struct Errand {
        Visit* visit = nullptr;
        unsigned groups = 0;
        unsigned abilities = 0;
        std::vector<const mad::CounterAttribute*> left;  // The next is last.
    };

    std::string obstacle_for(const Addresses& addresses, End end) const {
        const std::optional<mad::PortInfo>& unseen = topology_.port(end).unseen;
        if (!unseen) return addresses.obstacle_for(end).value_or("");
        return unseen->is_linked()
                   ? "it has a link, but is not reached through this subnet; enter its own with 'via'"
                   : "it is down";
    }

    void fail(size_t index, const mad::Attribute& attribute, const Reply& reply) {
        PortCounters& port = ports_[index];
        if (!port.failure.empty()) return;
        port.failure = cat(mad::failure_of(attribute, reply), " at LID ", *topology_.lid_of(port.end));
        port.is_unanswered = reply.result == Result::kSilent || reply.result == Result::kBarred;
    }

    void greet(End address, Visit& visit) {
        visit.address = address;
        visit.agent = &sweeper_.agent_of(topology_, address);
        if (visit.agent->abilities) return start_more(visit);
        window_.submit(query_by_lid(topology_, address, mad::kClassPortInfo),
                       [this, &visit](const Reply& reply) {
                           if (reply) {
                               visit.agent->abilities = mad::abilities_in(reply);
                               return start_more(visit);
                           }
                           for (const size_t index : visit.members) fail(index, mad::kClassPortInfo, reply);
                       });
    }

    // The first port goes alone if it will show what the agent lacks.
    void start_more(Visit& visit) {
        const size_t width =
            visit.ended == 0 && (plan_.groups & ~mad::kBasicGroups) != 0 ? 1 : window_.pacing().node_window;
        while (visit.started < visit.members.size() && visit.started - visit.ended < width)
            start(visit.members[visit.started++]);
    }

    void start(size_t index) {
        const End end = ports_[index].end;
        Errand& errand = errands_[index];
        const bool is_fast = topology_.mode_of(end).value_or(mad::LinkMode{}).speed >= mad::Speed::kFdr;
        errand.groups =
            (plan_.groups_at ? plan_.groups_at(end) : plan_.groups) & (is_fast ? ~0U : ~mad::kExtendedSpeeds);
        errand.abilities = *errand.visit->agent->abilities;
        errand.left = mad::attributes_for(errand.groups, errand.abilities);
        if (clearing_)
            std::erase_if(errand.left, [](const mad::CounterAttribute* row) {
                return !row->attribute.has(mad::kClearable);
            });
        std::ranges::reverse(errand.left);

        // The layout of the extended-speed counters depends on the kind of FEC.
        const bool may_run_rs_fec = (errand.groups & mad::kExtendedSpeeds) != 0 &&
                                    (errand.abilities & mad::kKnowsRsFec) != 0 &&
                                    topology_.port(topology_.addressed(end)).info->has_extended_info;
        if (!may_run_rs_fec || clearing_) {
            errand.abilities |= mad::kRunsOtherFec;
            return ask_next(index);
        }
        window_.submit(topology_.query(end, mad::kPortInfoExtended, end.port),
                       [this, index](const Reply& reply) {
                           if (reply) errands_[index].abilities |= mad::fec_ability_in(reply);
                           if (!reply) fail(index, mad::kPortInfoExtended, reply);
                           ask_next(index);
                       });
    }

    void ask_next(size_t index) {
        Errand& errand = errands_[index];
        for (; !errand.left.empty(); errand.left.pop_back()) {
            const mad::CounterAttribute& row = *errand.left.back();
            const auto& verdicts = errand.visit->agent->verdicts;
            if (const auto known = verdicts.find(&row);
                known != verdicts.end() && known->second != Result::kAnswered) {
                if (known->second == Result::kSilent) fail(index, row.attribute, {Result::kSilent});
                continue;
            }
            mad::Query next = query_by_lid(topology_, ports_[index].end, row.attribute);
            next.is_optional = row.is_optional();
            if (clearing_) mad::make_clearing(next, errand.abilities, *clearing_);
            return window_.submit(std::move(next), [this, index](const Reply& reply) { take(index, reply); });
        }
        ports_[index].shrink();
        Visit& visit = *errand.visit;
        ++visit.ended == visit.members.size() ? prove_address(visit) : start_more(visit);
    }

    void take(size_t index, const Reply& reply) {
        Errand& errand = errands_[index];
        const mad::CounterAttribute& row = *errand.left.back();
        errand.left.pop_back();
        if (reply && !clearing_) store(ports_[index], row, errand, reply);

        const bool is_lacking =
            row.attribute != mad::kPortCounters &&
            (reply.result == Result::kUnsupported || (row.is_optional() && reply.result == Result::kRefused));
        if (!reply && !is_lacking) fail(index, row.attribute, reply);
        if (!reply && !is_lacking && !row.is_optional()) errand.left.clear();
        // A port that is down may be refused what the others are given.
        const bool speaks_for_agent =
            reply.result != Result::kRefused || topology_.port(ports_[index].end).is_linked();
        if ((is_lacking && speaks_for_agent) ||
            (row.is_optional() && (reply || reply.result == Result::kSilent)))
            errand.visit->agent->verdicts.emplace(&row, reply.result);
        ask_next(index);
    }

    void store(PortCounters& port, const mad::CounterAttribute& row, const Errand& errand,
               const Reply& reply) const {
        if (!row.is_optional()) port.uptime = window_.clock().uptime();
        const unsigned lanes = topology_.mode_of(port.end).value_or(mad::LinkMode{}).lanes.value_or(1);
        const std::span<const mad::CounterField> fields = mad::counter_fields();
        for (size_t i = 0; i < fields.size(); ++i) {
            const mad::CounterField& field = fields[i];
            if (field.attribute == &row.attribute && (field.group & errand.groups) != 0 &&
                (field.needs & ~errand.abilities) == 0 && field.lane < lanes)
                port.set(i, field.value_in(reply));
        }
    }

    // Afterwards, so that no change of LIDs falls between the proof and what it is for.
    void prove_address(const Visit& visit) {
        const auto is_doubtful = [&](size_t index) {
            return !ports_[index].empty() && plan_.is_doubtful(ports_[index]);
        };
        if (!plan_.is_doubtful || std::ranges::none_of(visit.members, is_doubtful)) return;
        mad::Query proof = query_by_lid(topology_, visit.address, mad::kNodeInfo);
        proof.is_optional = true;
        window_.submit(std::move(proof), [this, &visit](const Reply& reply) {
            const std::optional<mad::NodeInfo> info = mad::node_info_in(reply);
            if (!info || info->port_guid == topology_.port(visit.address).guid) return;
            for (const size_t index : visit.members) {
                PortCounters& port = ports_[index] = PortCounters(ports_[index].end);
                port.failure = cat("its LID ", *topology_.lid_of(port.end), " is now that of ",
                                   mad::guid_text(info->guid));
                port.is_misaddressed = true;
            }
        });
    }

    Sweeper& sweeper_;
    mad::Window& window_;
    const Topology& topology_;
    const Plan& plan_;
    std::optional<mad::Clearing> clearing_;
    std::vector<PortCounters> ports_;
    std::vector<Errand> errands_;
};

std::vector<PortCounters> Sweeper::read(const Topology& topology, const std::vector<End>& ports,
                                        const Plan& plan) {
    std::vector<PortCounters> counters = Round(*this, topology, plan, std::nullopt).run(ports);
    if ((plan.groups & mad::kRetransmissions) != 0) add_retransmissions(topology, plan, counters);
    if (plan.with_ticks) add_ticks(topology, counters);
    return counters;
}

Sweeper::Agent& Sweeper::agent_of(const Topology& topology, End end) {
    return agents_[{topology.port(topology.addressed(end)).guid, *topology.lid_of(end)}];
}

// A port that does not tell is no failure, and is not asked again.
void Sweeper::add_ticks(const Topology& topology, std::vector<PortCounters>& counters) {
    std::vector<std::pair<PortCounters*, const std::optional<uint8_t>*>> wanted;
    for (PortCounters& port : counters) {
        const std::optional<mad::LinkMode> mode = topology.mode_of(port.end);
        if (port.value_of(Role::kTransmitWait).value_or(0) == 0 || !port.failure.empty() || !mode ||
            !topology.port(port.end).is_linked())
            continue;
        const auto [entry, is_new] = agent_of(topology, port.end).ticks.try_emplace(mode->text());
        std::optional<uint8_t>& tick = entry->second;
        wanted.emplace_back(&port, &tick);
        if (!is_new) continue;
        mad::Query query = query_by_lid(topology, port.end, mad::kPortSamplesControl);
        query.is_optional = true;
        window_.submit(std::move(query), [&tick](const Reply& reply) { tick = mad::tick_in(reply); });
    }
    window_.run();
    for (const auto& [port, tick] : wanted) port->tick = *tick;
}

void Sweeper::add_retransmissions(const Topology& topology, const Plan& plan,
                                  std::vector<PortCounters>& counters) {
    const std::span<const mad::CounterField> fields = mad::counter_fields();
    const auto first = static_cast<size_t>(
        std::ranges::find(fields, mad::kRetransmissions, &mad::CounterField::group) - fields.begin());
    std::map<End, PortCounters*> asked;
    SurveyPlan survey{kRetransmissionCounts, {}, [&](End end, const std::vector<uint64_t>& values) {
                          for (size_t i = 0; i < values.size(); ++i) asked.at(end)->set(first + i, values[i]);
                      }};
    for (PortCounters& port : counters) {
        if (!port.failure.empty() ||
            (plan.groups_at && (plan.groups_at(port.end) & mad::kRetransmissions) == 0))
            continue;
        asked.emplace(port.end, &port);
        survey.ports.push_back(port.end);
    }
    for (const Gap& gap : take_survey(window_, topology, survey).gaps) {
        // One on port 0 is the whole switch's.
        for (auto port = asked.lower_bound(gap.where);
             port != asked.end() && port->first.node == gap.where.node &&
             (gap.where.port == 0 || port->first == gap.where);
             ++port)
            port->second->failure = gap.message;
    }
}

std::vector<PortCounters> Sweeper::clear(const Topology& topology, const std::vector<End>& ports,
                                         mad::Clearing clearing) {
    const Plan plan{clearing == mad::Clearing::kEverything ? mad::kAllGroups
                                                           : mad::kErrors | mad::kErrorDetails};
    return Round(*this, topology, plan, clearing).run(ports);
}

}  // namespace rdmastat::fabric
