#include "fabric/sweep.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/addresses.h"

namespace rdmastat::fabric {
namespace {

using mad::Reply;

enum class Action { kRead, kClear };

// Asks each agent what it can do, and then each of its ports for one attribute after another.
class Sweeper {
public:
    Sweeper(mad::Window& window, const Topology& topology, unsigned groups, Action action)
        : window_(window), topology_(topology), groups_(groups), action_(action) {}

    std::vector<PortCounters> sweep(const std::vector<End>& ends) {
        const Addresses addresses(topology_);
        std::map<End, std::vector<size_t>> by_agent;
        ports_.reserve(ends.size());
        for (const End end : ends) {
            PortCounters& port = ports_.emplace_back(end);
            port.failure = addresses.obstacle_for(end).value_or("");
            if (port.failure.empty()) by_agent[topology_.addressed(end)].push_back(ports_.size() - 1);
        }
        plans_.resize(ports_.size());
        for (const auto& [agent, members] : by_agent) {
            window_.submit(query(agent, mad::kClassPortInfo), [this, &indexes = members](const Reply& reply) {
                for (const size_t index : indexes)
                    reply ? start(index, mad::abilities_in(reply)) : fail(index, mad::kClassPortInfo, reply);
            });
        }
        window_.run();
        return std::move(ports_);
    }

private:
    struct Plan {
        unsigned abilities = 0;
        std::vector<const mad::CounterAttribute*> left;  // The next is last.
    };

    mad::Query query(End end, const mad::Attribute& attribute) const {
        return {.attribute = &attribute, .lid = *topology_.lid_of(end), .node = end.node, .port = end.port};
    }

    void fail(size_t index, const mad::Attribute& attribute, const Reply& reply) {
        PortCounters& port = ports_[index];
        if (port.failure.empty())
            port.failure = cat(mad::failure_of(attribute, reply), " at LID ", *topology_.lid_of(port.end));
    }

    void start(size_t index, unsigned abilities) {
        const End end = ports_[index].end;
        const bool is_fast = topology_.mode_of(end).value_or(mad::LinkMode{}).speed >= mad::Speed::kFdr;
        const unsigned groups = is_fast ? groups_ : groups_ & ~mad::kExtendedSpeeds;
        plans_[index] = {abilities, mad::attributes_for(groups, abilities)};
        if (action_ == Action::kClear)
            std::erase_if(plans_[index].left, [](const mad::CounterAttribute* row) {
                return !row->attribute.has(mad::kClearable);
            });
        std::ranges::reverse(plans_[index].left);

        // The layout of the extended-speed counters depends on the kind of FEC.
        const bool may_run_rs_fec = (groups & mad::kExtendedSpeeds) != 0 &&
                                    (abilities & mad::kKnowsRsFec) != 0 &&
                                    topology_.port(topology_.addressed(end)).info->has_extended_info;
        if (!may_run_rs_fec || action_ == Action::kClear) {
            plans_[index].abilities |= mad::kRunsOtherFec;
            return ask_next(index);
        }
        window_.submit(topology_.query(end, mad::kPortInfoExtended, end.port),
                       [this, index](const Reply& reply) {
                           if (reply) plans_[index].abilities |= mad::fec_ability_in(reply);
                           if (!reply) fail(index, mad::kPortInfoExtended, reply);
                           ask_next(index);
                       });
    }

    void ask_next(size_t index) {
        const Plan& plan = plans_[index];
        if (plan.left.empty()) return ports_[index].shrink();
        mad::Query next = query(ports_[index].end, plan.left.back()->attribute);
        next.is_optional = plan.left.back()->is_optional();
        if (action_ == Action::kClear) mad::make_clearing(next, plan.abilities);
        window_.submit(std::move(next), [this, index](const Reply& reply) { take(index, reply); });
    }

    void take(size_t index, const Reply& reply) {
        Plan& plan = plans_[index];
        const mad::CounterAttribute& row = *plan.left.back();
        plan.left.pop_back();
        if (reply && action_ == Action::kRead) store(ports_[index], row, plan.abilities, reply);

        const bool is_lacking = reply.result == mad::Result::kUnsupported ||
                                (row.is_optional() && (reply.result == mad::Result::kSilent ||
                                                       reply.result == mad::Result::kRefused));
        if (!reply && (!is_lacking || row.attribute == mad::kPortCounters)) {
            fail(index, row.attribute, reply);
            plan.left.clear();
        }
        ask_next(index);
    }

    void store(PortCounters& port, const mad::CounterAttribute& row, unsigned abilities,
               const Reply& reply) const {
        if (!row.is_optional()) port.uptime = window_.clock().uptime();
        const unsigned lanes = topology_.mode_of(port.end).value_or(mad::LinkMode{}).lanes.value_or(1);
        const std::span<const mad::CounterField> fields = mad::counter_fields();
        for (size_t i = 0; i < fields.size(); ++i) {
            const mad::CounterField& field = fields[i];
            if (*field.attribute == row.attribute && (field.group & groups_) != 0 &&
                (field.needs & ~abilities) == 0 && field.lane < lanes)
                port.set(i, field.value_in(reply));
        }
    }

    mad::Window& window_;
    const Topology& topology_;
    unsigned groups_;
    Action action_;
    std::vector<PortCounters> ports_;
    std::vector<Plan> plans_;
};

}  // namespace

void PortCounters::set(size_t field, uint64_t value) {
    constexpr size_t kUsualCounters = 22;
    fields_.reserve(kUsualCounters);
    values_.reserve(kUsualCounters);
    const auto place = std::ranges::lower_bound(fields_, field);
    const auto value_place = values_.begin() + (place - fields_.begin());
    if (place != fields_.begin() &&
        mad::counter_fields()[place[-1]].key.name == mad::counter_fields()[field].key.name) {
        place[-1] = static_cast<uint16_t>(field);
        value_place[-1] = value;
        return;
    }
    values_.insert(value_place, value);
    fields_.insert(place, static_cast<uint16_t>(field));
}

bool PortCounters::has(uint16_t field) const { return std::ranges::binary_search(fields_, field); }

void PortCounters::shrink() {
    fields_.shrink_to_fit();
    values_.shrink_to_fit();
}

Readings PortCounters::readings() const {
    Readings readings;
    readings.reserve(fields_.size());
    for (size_t i = 0; i < fields_.size(); ++i) {
        const mad::CounterField& field = mad::counter_fields()[fields_[i]];
        readings.push_back({field.key, values_[i], field.bits});
    }
    return readings;
}

const PortCounters* Sweep::find(End end) const {
    const auto found = std::ranges::lower_bound(ports, end, {}, &PortCounters::end);
    return found != ports.end() && found->end == end ? &*found : nullptr;
}

std::vector<const mad::CounterField*> Sweep::given_fields() const {
    const std::span<const mad::CounterField> all = mad::counter_fields();
    std::vector<const mad::CounterField*> given(all.size());
    for (const PortCounters& port : ports) {
        for (const uint16_t field : port.fields()) given[field] = &all[field];
    }
    std::erase(given, nullptr);
    return given;
}

std::vector<PortCounters> read_counters(mad::Window& window, const Topology& topology,
                                        const std::vector<End>& ports, unsigned groups) {
    return Sweeper(window, topology, groups, Action::kRead).sweep(ports);
}

std::vector<PortCounters> clear_counters(mad::Window& window, const Topology& topology,
                                         const std::vector<End>& ports) {
    return Sweeper(window, topology, mad::kAllGroups, Action::kClear).sweep(ports);
}

Gaps gaps_in(const Topology& topology, const std::vector<PortCounters>& ports) {
    Gaps gaps;
    for (auto first = ports.begin(); first != ports.end();) {
        const auto past = std::find_if(
            first, ports.end(), [&](const PortCounters& port) { return port.end.node != first->end.node; });
        const bool is_shared = past - first > 1 && topology.node(first->end).is_switch() &&
                               std::all_of(first, past, [&](const PortCounters& port) {
                                   return port.failure == first->failure;
                               });
        for (const PortCounters& port : std::span(first, is_shared ? first + 1 : past)) {
            if (port.failure.empty() ||
                (!is_shared && ports.size() > 1 && !topology.port(port.end).is_linked()))
                continue;
            const End end = is_shared ? topology.addressed(port.end) : port.end;
            gaps.push_back(
                {end, cat(port.failure, "; its directed route is ", topology.route_to(end).text())});
        }
        first = past;
    }
    return gaps;
}

}  // namespace rdmastat::fabric
