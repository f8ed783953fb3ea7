#include "health/host/host_rules.h"

#include <algorithm>

#include "base/text.h"
#include "counters/totals.h"
#include "health/host/congestion.h"
#include "health/host/host_judges.h"

namespace rdmastat {
namespace {

// Whether all that the port's counters can tell has been read.
class Readability {
public:
    Readability(const PortPair& pair, const CounterRules& rules, Findings& findings)
        : pair_(pair), port_(*pair.after), rules_(rules), findings_(findings) {}

    void judge(bool has_baseline) {
        const PortSample& earlier = pair_.earliest();
        if (!port_.failure.empty() || !earlier.failure.empty())
            return unknown(port_.failure.empty() ? "at the start, " + earlier.failure : port_.failure,
                           kCheckAgain);
        if (is_down(pair_.before) && is_down(&port_)) return;
        if (port_.port_counters_hidden || earlier.port_counters_hidden)
            return unknown(std::string(kPortCountersHidden), "Run the check on the host.");
        if (!port_.info.state) unknown("its state cannot be read", kCheckAgain);
        // VFs come and go with their pods.
        if (has_baseline && pair_.before == nullptr && port_.link.port_class.is_link())
            unknown("it was not there at the start, so its errors cannot be compared",
                    "Check again, or take a new snapshot.");
        judge_counters();
    }

private:
    void unknown(std::string message, std::string_view advice) {
        findings_.push_back(
            finding_at(port_, Severity::kUnknown, CheckId::kUnreadable, std::move(message), advice));
    }

    bool has_judged(std::optional<Source> source) const {
        return std::ranges::any_of(port_.readings, [&](const Reading& reading) {
            // A carrier says too little to vouch for a port.
            const bool is_general = reading.source == Source::kPci ||
                                    (reading.source == Source::kNetdev && has_echoes(reading.role()));
            return (source ? reading.source == source : !is_general) && rules_.concern(reading);
        });
    }

    void judge_counters() {
        std::vector<std::string> names = unreadable_in(pair_);
        std::erase_if(names, [&](const std::string& name) {
            return !rules_.concern(CounterKey::of(name, Source::kPort)) &&
                   !rules_.concern(CounterKey::of(name, Source::kHw));
        });
        const auto is_of_port = [](const std::string& name) {
            return find_row(name, Source::kPort) != nullptr;
        };
        if (!names.empty() && std::ranges::all_of(names, is_of_port) && !has_judged(Source::kPort) &&
            has_judged(Source::kHw)) {
            return findings_.push_back(
                finding_at(port_, Severity::kWarning, CheckId::kUnreadable,
                           "the error counters of its link cannot be read, so only the driver's were judged",
                           kCheckAgain));
        }
        if (!names.empty())
            return unknown("these counters cannot be read: " + join(names, ", "),
                           "Read the kernel log. If this driver never gives them, add 'ignore' for them.");
        const PortClass& port_class = port_.link.port_class;
        if (port_class.is_link() && port_class.has_port_counters && !has_judged(std::nullopt) &&
            rules_.ignored.empty())
            unknown("it has no error counter that rdmastat knows",
                    "Name its counters with 'increase', or exclude the port.");
    }

    const PortPair& pair_;
    const PortSample& port_;
    const CounterRules& rules_;
    Findings& findings_;
};

// A VF's interface follows its pod, and its counters begin anew with each tenant.
void forgive_tenancy(Difference& moved) {
    std::erase_if(moved.changes, [](const Change& counter) {
        return counter.role() == Role::kFlaps || counter.amount.movement == Movement::kMissing;
    });
    for (Change& counter : moved.changes) {
        if (counter.amount.movement == Movement::kReset) counter.amount.movement = Movement::kCounted;
    }
}

// The transport mends some loss by design. The link's own counters have no such excuse, and a limit decides
// itself.
void forgive_stray_losses(Difference& moved, const Limits& increases) {
    const uint64_t of_sent = harmless_losses_in(packets_in(moved, Way::kSent).value_or(0));
    const uint64_t of_received = harmless_losses_in(packets_in(moved, Way::kReceived).value_or(0));
    for (Change& counter : moved.changes) {
        const bool is_resending = counter.role() == Role::kRetransmissions;
        if ((is_resending || (counter.role() == Role::kDrops && counter.source != Source::kPort)) &&
            counter.amount.delta <= (is_resending ? of_sent : of_received) &&
            limit_for(increases, counter) == nullptr)
            counter.amount.delta = 0;
    }
}

void judge_port_counters(const HostEvidence& evidence, size_t position, const CounterRules& rules,
                         Findings& findings) {
    const PortPair& pair = evidence.ports[position];
    const PortSample& port = pair.latest();
    const Place place = Place::of(port.link);
    const bool is_unused = is_down(pair.before) && is_down(pair.after);
    if (pair.after != nullptr) {
        Readability(pair, rules, findings).judge(evidence.has_baseline);
        rules.judge_values(port.readings, place, findings);
        if (!is_unused) rules.judge_saturation(port.readings, place, findings);
    }
    // What a port counted before it went, or failed, still counts.
    std::optional<PortChange> change = evidence.counted.empty()
                                           ? change_of(pair, 0)
                                           : change_with(evidence.counted[position], {pair.before, &port}, 0);
    if (!change) return;
    if (is_unused) keep_only_flaps(change->difference);
    if (port.link.port_class.role != PortRole::kPlane && !port.link.port_class.is_link())
        forgive_tenancy(change->difference);
    // What a failure has kept out of a sample is a finding already.
    std::erase_if(change->difference.changes, [&](const Change& counter) {
        return counter.amount.movement == Movement::kMissing &&
               (change->is_partial || std::ranges::count(change->unreadable, counter.name) > 0);
    });
    if (evidence.weighs_shares) forgive_stray_losses(change->difference, rules.increases);
    rules.judge_increases(change->difference, place, findings);
    if (port.link.port_class.is_link()) judge_priorities(pair, change->difference, findings);
    if (evidence.weighs_shares && port.link.port_class.is_link())
        judge_pause(std::move(*change), rules, findings);
}

// The counter of the port's parent that this one repeats.
std::optional<std::string> repeated_counter(const PortSample& port, const std::string& name) {
    constexpr std::string_view kOfVport = "vport_";
    if (name.starts_with(kOfVport)) return name.substr(kOfVport.size());
    const auto reading = std::ranges::find(port.readings, name, &Reading::name);
    return reading != port.readings.end() && reading->source == Source::kPort ? std::optional(name)
                                                                              : std::nullopt;
}

void drop_echoes(const std::vector<PortPair>& ports, Findings& findings) {
    for (const PortPair& pair : ports) {
        const Link& link = pair.latest().link;
        if (!link.port_class.parent) continue;
        Findings of_parent;
        std::ranges::copy_if(findings, std::back_inserter(of_parent), [&](const Finding& finding) {
            return finding.place.link && finding.place.link->device == link.port_class.parent;
        });
        std::erase_if(findings, [&](const Finding& finding) {
            if (!finding.counter || !finding.place.is_at(link)) return false;
            const std::optional<std::string> original = repeated_counter(pair.latest(), *finding.counter);
            return original && std::ranges::any_of(of_parent, [&](const Finding& other) {
                       return other.counter == original && other.check == finding.check &&
                              other.severity >= finding.severity;
                   });
        });
    }
}

bool has_nothing_to_judge(const PortPair& pair) {
    const PortRole role = pair.latest().link.port_class.role;
    return role == PortRole::kBridge || role == PortRole::kAuxiliary;
}

}  // namespace

std::vector<const PortSample*> HostEvidence::links() const {
    std::vector<const PortSample*> found;
    for (const PortPair& pair : ports) {
        if (pair.after != nullptr && pair.after->link.port_class.is_link()) found.push_back(pair.after);
    }
    return found;
}

std::string card_kind_of(const PortSample& port) {
    const std::optional<std::string>& pci_id = port.link.port_class.pci_id;
    if (!port.info.model && !port.info.board_id && !pci_id) return "";
    return cat(port.info.model.value_or(""), '\n', port.info.board_id.value_or(""), '\n',
               pci_id.value_or(""));
}

bool are_alike(const PortSample& a, const PortSample& b, bool at_same_position) {
    if (a.info.link_layer != b.info.link_layer || a.link.port_class.role != b.link.port_class.role)
        return false;
    if (at_same_position &&
        (a.link.port != b.link.port || a.link.port_class.pci_function() != b.link.port_class.pci_function()))
        return false;
    const std::string kind = card_kind_of(a);
    return !kind.empty() && kind == card_kind_of(b);
}

Findings judge_host(const HostEvidence& evidence, const HealthRules& rules) {
    Findings findings;
    judge_states(evidence, rules, findings);
    std::vector<CounterKey> seen;
    for (size_t position = 0; position < evidence.ports.size(); ++position) {
        judge_port_counters(evidence, position, rules.counters, findings);
        const PortSample* port = evidence.ports[position].after;
        if (port != nullptr && rules.counters.has_limits()) add_distinct_keys(port->readings, seen);
    }
    drop_echoes(evidence.ports, findings);
    if (evidence.ports.empty()) {
        findings.push_back({Severity::kUnknown, CheckId::kNoPorts, {}, "there are no RDMA ports to check"});
    } else if (std::ranges::all_of(evidence.ports, has_nothing_to_judge)) {
        findings.push_back({Severity::kUnknown,
                            CheckId::kNoPorts,
                            {},
                            "these ports are on no cable, so there is nothing to check"});
    } else {
        rules.counters.judge_coverage(seen, findings);
    }
    judge_rates(evidence, rules, findings);
    judge_adapters(evidence, findings);
    judge_setups(evidence, rules, findings);
    excuse_side_links(evidence, rules.selection, findings);
    if (const std::optional<std::string> missing = missing_link(evidence.ports, rules.selection))
        findings.push_back({Severity::kUnknown,
                            CheckId::kNoPorts,
                            {},
                            *missing,
                            "Check the name, and that the driver is loaded."});
    if (evidence.has_hidden_namespaces && rules.selection.wanted.empty()) {
        findings.push_back(
            {Severity::kNote,
             CheckId::kOtherNetns,
             {},
             "devices in other network namespaces were not judged",
             "The kernel gives each device to one namespace. As root, --all-netns covers them all."});
    }
    return findings;
}

Findings odd_histories(const HostEvidence& evidence) {
    struct History {
        std::optional<Amount> (*total)(const PortSample&);
        CheckId check;
        std::string_view noun;
    };
    Findings findings;
    const std::vector<const PortSample*> links = evidence.links();
    for (const History& history : {History{lifetime_flaps, CheckId::kPastFlaps, "flap"},
                                   History{lifetime_errors, CheckId::kPastErrors, "error"}}) {
        const auto count_of = [&](const PortSample* port) {
            return history.total(*port).value_or(Amount{}).delta;
        };
        for (const PortSample* port : links) {
            if (count_of(port) == 0 || !port->info.is_active()) continue;
            int64_t clean_majority = 0;
            for (const PortSample* other : links) {
                if (other != port && other->info.is_active() && are_alike(*port, *other, false))
                    clean_majority += count_of(other) == 0 ? 1 : -1;
            }
            if (clean_majority > 0)
                findings.push_back(finding_at(
                    *port, Severity::kNote, history.check,
                    cat(plural(count_of(port), history.noun), " so far, while most of its like have none"),
                    "They may be old. 'rdmastat check interval 60' tells whether they go on."));
        }
    }
    return findings;
}

}  // namespace rdmastat
