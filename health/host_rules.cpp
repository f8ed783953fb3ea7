#include "health/host_rules.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace rdmastat {
namespace {

constexpr std::string_view kCheckCable = "Check the cable and the switch port, and read the kernel log.";

Place place_of(const PortSample& port) { return {port.link.device, port.link.port}; }

bool is_down(const PortSample* port) { return port == nullptr || port->info.state == "DOWN"; }

class Judge {
public:
    Judge(const HealthRules& rules, bool has_baseline) : rules_(rules), has_baseline_(has_baseline) {}

    Findings judge(const std::vector<PortPair>& pairs) {
        std::vector<const PortSample*> active;
        std::vector<CounterKey> seen;
        for (const PortPair& pair : pairs) {
            judge_port(pair);
            if (pair.after != nullptr) add_distinct_keys(pair.after->readings, seen);
            if (pair.after != nullptr && is_active(*pair.after)) active.push_back(pair.after);
        }
        if (pairs.empty()) {
            findings_.push_back({Severity::kUnknown, "no-ports", {}, "there are no RDMA ports to check"});
        } else {
            rules_.counters.judge_coverage(seen, findings_);
        }
        judge_siblings(active);
        judge_expectations(active);
        return std::move(findings_);
    }

private:
    void add(Severity severity, std::string_view check, const PortSample& port, std::string message,
             std::string_view advice) {
        findings_.push_back({severity, check, place_of(port), std::move(message), std::string(advice)});
    }

    void judge_port(const PortPair& pair) {
        if (pair.after == nullptr) {
            return add(is_down(pair.before) ? Severity::kWarning : Severity::kCritical, "vanished",
                       *pair.before, "the device has gone",
                       "Read the kernel log for PCIe and firmware errors.");
        }
        const PortSample& port = *pair.after;
        const bool is_unused = is_down(pair.before) && is_down(pair.after);
        judge_readability(pair, is_unused);
        judge_state(pair);
        rules_.counters.judge_values(port.readings, place_of(port), findings_);
        if (!is_unused) rules_.counters.judge_saturation(port.readings, place_of(port), findings_);

        std::optional<PortChange> change = change_of(pair, 0);
        if (!change) return;
        if (is_unused) keep_only_flaps(change->difference);
        // What a failure has kept out of a sample is a finding already.
        std::erase_if(change->difference.changes, [&](const Change& counter) {
            return counter.amount.movement == Movement::kMissing &&
                   (change->is_partial || std::ranges::count(change->unreadable, counter.name) > 0);
        });
        rules_.counters.judge_increases(change->difference, place_of(port), findings_);
    }

    void judge_readability(const PortPair& pair, bool is_unused) {
        const PortSample& port = *pair.after;
        const auto unknown = [&](std::string message, std::string_view advice) {
            add(Severity::kUnknown, "unreadable", port, std::move(message), advice);
        };
        const PortSample& earlier = pair.before != nullptr ? *pair.before : port;
        if (!port.failure.empty() || !earlier.failure.empty()) {
            return unknown(port.failure.empty() ? "at the start, " + earlier.failure : port.failure,
                           "Read the kernel log, and check again.");
        }
        if (is_unused) return;
        if (port.port_counters_hidden || earlier.port_counters_hidden)
            return unknown(std::string(kPortCountersHidden), "Run the check on the host.");
        if (!port.info.state) unknown("its state cannot be read", "Read the kernel log, and check again.");
        if (has_baseline_ && pair.before == nullptr)
            unknown("it was not there at the start, so its errors cannot be compared",
                    "Check again, or take a new snapshot.");

        std::vector<std::string> names = unreadable_in(pair);
        std::erase_if(names, [&](const std::string& name) {
            return !rules_.counters.concern(CounterKey::of(name, Source::kPort)) &&
                   !rules_.counters.concern(CounterKey::of(name, Source::kHw));
        });
        if (!names.empty())
            return unknown("these counters cannot be read: " + join(names, ", "),
                           "Read the kernel log. If this driver never gives them, add 'ignore' for them.");
        const auto is_judged = [&](const Reading& reading) { return rules_.counters.concern(reading); };
        if (std::ranges::none_of(port.readings, is_judged) && rules_.counters.ignored.empty())
            unknown("it has no error counter that rdmastat knows",
                    "Name its counters with 'increase', or exclude the port.");
    }

    void judge_state(const PortPair& pair) {
        const PortSample& port = *pair.after;
        if (!port.info.state || is_active(port)) return;
        if (pair.before != nullptr && is_active(*pair.before)) {
            add(Severity::kCritical, "link-down", port, "the link went from ACTIVE to " + *port.info.state,
                kCheckCable);
        } else if (!is_down(&port)) {
            add(Severity::kWarning, "link-state", port, cat("the port is stuck in ", *port.info.state),
                "The link is up but not configured: check that a subnet manager runs and reaches it.");
        }
    }

    void judge_siblings(const std::vector<const PortSample*>& active) {
        std::map<std::string, std::vector<const PortSample*>> by_model;
        for (const PortSample* port : active) {
            const PortInfo& info = port->info;
            if (info.rate_gbps && (info.model || info.board_id)) {
                by_model[cat(info.model.value_or(""), '\n', info.board_id.value_or(""), '\n',
                             info.link_layer.value_or(""))]
                    .push_back(port);
            }
        }
        for (const auto& [model, siblings] : by_model) {
            const PortSample& fastest =
                *std::ranges::max(siblings, {}, [](const PortSample* port) { return port->info.rate_gbps; });
            for (const PortSample* port : siblings) {
                judge_rate(*port, *fastest.info.rate_gbps, Severity::kWarning, "slow-port",
                           cat("of ", fastest.link.name(), ", which is the same model"));
            }
        }
    }

    void judge_rate(const PortSample& port, double wanted, Severity severity, std::string_view check,
                    std::string_view whose) {
        const double rate = *port.info.rate_gbps;
        if (rate >= wanted) return;
        findings_.push_back(
            {severity, check, place_of(port),
             cat("it runs at ", compact(rate), " Gb/s, below the ", compact(wanted), " Gb/s ", whose),
             "Reseat the cable, and check that it and the switch port allow the full width and speed.",
             std::nullopt, rate, wanted});
    }

    void judge_expectations(const std::vector<const PortSample*>& active) {
        // A rate that no port is up to run at is not met either.
        const uint64_t least = rules_.active_ports.value_or(rules_.rate_gbps ? 1 : 0);
        if (active.size() < least) {
            findings_.push_back({Severity::kCritical,
                                 "expect-ports",
                                 {},
                                 cat(plural(active.size(), "active port"), ", and ", least, " expected"),
                                 "'rdmastat port' shows which are down; check their cables and switch ports.",
                                 std::nullopt,
                                 uint64_t{active.size()},
                                 least});
        }
        if (!rules_.rate_gbps) return;
        for (const PortSample* port : active) {
            if (port->info.rate_gbps) {
                judge_rate(*port, *rules_.rate_gbps, Severity::kCritical, "expect-rate", "expected");
            } else {
                add(Severity::kUnknown, "unreadable", *port, "its rate cannot be read",
                    "Read the kernel log, and check again.");
            }
        }
    }

    const HealthRules& rules_;
    bool has_baseline_;
    Findings findings_;
};

}  // namespace

bool is_active(const PortSample& port) { return port.info.state.value_or("").starts_with("ACTIVE"); }

Findings judge_host(const std::vector<PortPair>& ports, bool has_baseline, const HealthRules& rules) {
    return Judge(rules, has_baseline).judge(ports);
}

}  // namespace rdmastat
