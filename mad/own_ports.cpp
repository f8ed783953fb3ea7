#include "mad/own_ports.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "mad/performance.h"
#include "mad/subnet.h"
#include "mad/window.h"

namespace rdmastat::mad {
namespace {

// The answer does not leave the adapter, and sysfs is there if it is late.
constexpr Pacing kOwnPacing{.timeout = std::chrono::milliseconds(100), .retries = 1};
constexpr Nanoseconds kRest = std::chrono::minutes(1);

class OwnPorts {
public:
    OwnPorts(PortOpener open, Clock& clock) : open_(std::move(open)), clock_(clock) {}

    Counters read(const Link& link, const LidFinder& find_lid);

private:
    struct Agent {
        uint32_t device_index = 0;
        std::optional<Window> window;
        std::optional<unsigned> abilities;
        Nanoseconds next_try{};
    };

    Agent& agent_of(const Link& link);
    Counters ask(Agent& agent, const Link& link, const LidFinder& find_lid);

    PortOpener open_;
    Clock& clock_;
    std::mutex mutex_;
    std::map<std::string, Agent> agents_;
};

OwnPorts::Agent& OwnPorts::agent_of(const Link& link) {
    const std::lock_guard lock(mutex_);
    return agents_[link.name()];
}

Counters OwnPorts::read(const Link& link, const LidFinder& find_lid) {
    Agent& agent = agent_of(link);
    if (std::exchange(agent.device_index, link.device_index) != link.device_index) {
        agent.window.reset();
        agent.abilities.reset();
        agent.next_try = {};
    }
    if (clock_.uptime() < agent.next_try) return {};
    try {
        return ask(agent, link, find_lid);
    } catch (const Error&) {
        agent.window.reset();
        agent.abilities.reset();
        agent.next_try = clock_.uptime() + kRest;
        return {};
    }
}

// All must go on from a sample that sysfs gave, as to a user without umad. So the errors keep their narrow
// form, and traffic is left out: mlx5's sysfs counts that of the function, which is not the port's count.
Counters OwnPorts::ask(Agent& agent, const Link& link, const LidFinder& find_lid) {
    if (!agent.window) agent.window.emplace(open_(link), clock_, Access{.pacing = kOwnPacing});
    // Each time, since the last LID may be another node's by now.
    const std::optional<uint16_t> lid = find_lid();
    if (!lid) return {};
    const auto answer_to = [&](const Attribute& attribute) {
        const Reply reply = agent.window->ask(
            {.attribute = &attribute, .route = Route(*lid), .port = static_cast<uint8_t>(link.port)});
        if (!reply) throw Error(failure_of(attribute, reply));
        return reply;
    };
    if (!agent.abilities) agent.abilities = abilities_in(answer_to(kClassPortInfo));
    const unsigned abilities = *agent.abilities;
    const bool has_wide_wait = (abilities & kWideErrors) != 0 && (abilities & kTransmitWait) != 0;
    const Reply narrow = answer_to(kPortCounters);
    const Reply wide = has_wide_wait ? answer_to(kPortCountersExtended) : Reply{};
    Counters counters;
    for (const CounterField& field : counter_fields()) {
        const bool is_wide = has_wide_wait && field.key.role() == Role::kTransmitWait;
        if (field.group == kErrors && (field.needs & ~abilities) == 0 &&
            field.attribute == (is_wide ? &kPortCountersExtended : &kPortCounters))
            counters.push_back({field.key.name, field.value_in(is_wide ? wide : narrow)});
    }
    return counters;
}

}  // namespace

std::function<Counters(const Link&, const LidFinder&)> own_port_reader(Clock& clock, PortOpener open) {
    return [ports = std::make_shared<OwnPorts>(std::move(open), clock)](
               const Link& link, const LidFinder& find_lid) { return ports->read(link, find_lid); };
}

}  // namespace rdmastat::mad
