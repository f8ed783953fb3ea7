#include "fabric/checks/past.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/quantile.h"
#include "base/text.h"

namespace rdmastat::fabric {
namespace {

// Ports are alike if they are of one model and lead to the same type of node. A host's switch port counts a
// flap at each of its reboots, and so has more than one that leads to a switch.
using Likeness = std::tuple<mad::NodeType, uint32_t, uint16_t, bool>;

Likeness likeness_of(const Topology& topology, End end) {
    const mad::NodeInfo& info = topology.node(end).info;
    return {info.type, info.vendor, info.device,
            topology.node(topology.port(end).peer.value_or(end)).is_switch()};
}

class UsualCounts {
public:
    explicit UsualCounts(const Sweep& sweep) : sweep_(sweep) {}

    // What half of the port's like have at most. A port that is down is compared with a spare one.
    uint64_t beside(End end, const CounterKey& key) {
        const Topology& topology = *sweep_.topology;
        if (!topology.port(end).is_linked()) return 0;
        const Likeness likeness = likeness_of(topology, end);
        const auto [median, is_new] = medians_.try_emplace({likeness, key.name}, 0);
        if (!is_new) return median->second;

        std::vector<uint64_t> counts;
        for (const PortCounters& port : sweep_.ports) {
            if (!topology.port(port.end).is_linked() || likeness_of(topology, port.end) != likeness) continue;
            for (size_t i = 0; i < port.fields().size(); ++i) {
                if (mad::counter_fields()[port.fields()[i]].key.name == key.name)
                    counts.push_back(port.values()[i]);
            }
        }
        return median->second = counts.size() > 1 ? median_of(std::move(counts)) : 0;
    }

private:
    const Sweep& sweep_;
    std::map<std::pair<Likeness, std::string>, uint64_t> medians_;
};

Finding note_on(const Topology& topology, End end, CheckId check, const std::string& counts, uint64_t usual,
                uint64_t highest) {
    const bool is_up = topology.port(end).is_linked();
    return {.severity = Severity::kNote,
            .check = check,
            .place = topology.place_of(end),
            .message = !is_up ? cat("it is down, after ", counts)
                              : cat(counts, " so far, while most of its like have ",
                                    usual == 0 ? "none" : cat("no more than ", usual)),
            .advice = is_up ? "They may be old. 'rdmastat fabric check interval 60' tells whether they go on."
                            : "If it should have a link, check its cable and the other end.",
            .value = highest};
}

}  // namespace

Findings odd_histories(const Evidence& evidence, const std::vector<const PortCounters*>& ports,
                       const std::set<std::pair<End, std::string>>& told) {
    constexpr uint64_t kFarMore = 10;
    const CounterRules& rules = evidence.rules;
    UsualCounts usual_counts(evidence.sweep);
    // Discards follow from faults elsewhere too, so they do not add to a note's weight.
    std::multimap<uint64_t, Finding, std::greater<>> by_weight;
    for (const PortCounters* port : ports) {
        std::vector<std::string> errors;
        uint64_t most_errors = 0;
        uint64_t weight = 0;
        uint64_t most_usual = 0;
        for (size_t i = 0; i < port->fields().size(); ++i) {
            const mad::CounterField& field = mad::counter_fields()[port->fields()[i]];
            const CounterKey& key = field.key;
            const uint64_t count = port->values()[i];
            if (count == 0 || !field.is_basic() || !is_error(key.kind()) || !rules.concern(key) ||
                limit_for(rules.thresholds, key) != nullptr || told.contains({port->end, key.name}))
                continue;
            // Multicast leaves these on any switch.
            if (key.name == "port_rcv_switch_relay_errors") continue;
            const uint64_t usual = usual_counts.beside(port->end, key);
            if (count / kFarMore < usual) continue;
            const bool has_stopped = count == field.maximum();
            if (key.role() == Role::kFlaps) {
                by_weight.emplace(
                    count, note_on(evidence.topology(), port->end, CheckId::kPastFlaps,
                                   cat(plural(count, "flap"), has_stopped ? " or more" : ""), usual, count));
                continue;
            }
            errors.push_back(cat(key.name, '=', count, has_stopped ? "+" : ""));
            most_errors = std::max(most_errors, count);
            if (key.name != "port_xmit_discards") weight = std::max(weight, count);
            most_usual = std::max(most_usual, usual);
        }
        if (!errors.empty())
            by_weight.emplace(weight, note_on(evidence.topology(), port->end, CheckId::kPastErrors,
                                              join(errors, " "), most_usual, most_errors));
    }
    Findings notes;
    for (auto& [weight, note] : by_weight) notes.push_back(std::move(note));
    return notes;
}

}  // namespace rdmastat::fabric
