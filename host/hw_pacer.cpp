#include "host/hw_pacer.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/time_budget.h"

namespace rdmastat::host {
namespace {

using namespace std::chrono_literals;

// A sample at the default pace can wait so long.
constexpr Nanoseconds kLongestWithinSample = 250ms;

// To notice that the sets have gone. Listing them costs one query each.
constexpr int64_t kRestsForEachListing = 400;

}  // namespace

struct HwPacer::Port {
    // Only the one who reads the port touches these.
    TimeBudget budget{kShare, kLongestWithinSample};
    int64_t queries = 0;  // That the sets add to a reading.
    std::optional<Nanoseconds> quickest_listed_query;
    std::optional<Nanoseconds> measured_query;
    Nanoseconds next_listing{};
    std::optional<Nanoseconds> last_asked;
    std::optional<double> period;

    struct Beside {
        bool is_due = false;
        bool is_running = false;
        std::optional<Nanoseconds> took;
        std::optional<Counters> counters;
        std::string failure;
    };
    std::mutex mutex;
    Beside beside;

    Nanoseconds cost() const {
        return measured_query.value_or(quickest_listed_query.value_or(0ns)) * queries;
    }

    void pay(Nanoseconds took) {
        budget.spend(took);
        if (queries > 0) measured_query = std::max(took, 0ns) / queries;
    }
};

void HwPacer::count_sets(netlink::Client& rdma, const Link& link, Port& port) const {
    const Nanoseconds start = clock_.time_asleep();
    std::vector<CounterSet> sets;
    try {
        sets = rdma.counter_sets(link).sets;
    } catch (const Error&) {
        // Then it has none, or the reading itself will say what is wrong.
    }
    const Nanoseconds took = std::max(clock_.time_asleep() - start, 0ns);
    port.next_listing = clock_.uptime() + took * kRestsForEachListing;
    port.queries = 0;
    for (const CounterSet& set : sets) port.queries += std::ssize(set.counters);
    if (sets.empty()) {
        port.measured_query = port.quickest_listed_query = std::nullopt;
        return;
    }
    const Nanoseconds query = took / std::ssize(sets);
    port.quickest_listed_query = std::min(query, port.quickest_listed_query.value_or(query));
}

HwPacer::Paced HwPacer::read(netlink::Client& rdma, const Link& link,
                             const std::function<Counters()>& read_now) {
    const std::shared_ptr<Port> entry = [&] {
        const std::lock_guard lock(mutex_);
        std::shared_ptr<Port>& known = ports_[{link.device_index, link.port}];
        return known ? known : known = std::make_shared<Port>();
    }();
    Port& port = *entry;
    const Nanoseconds now = clock_.uptime();
    const Nanoseconds interval =
        std::max<Nanoseconds>(now - std::exchange(port.last_asked, now).value_or(now), 1s);
    std::string failure;
    {
        const std::lock_guard lock(port.mutex);
        Port::Beside& beside = port.beside;
        if (beside.took) port.pay(*std::exchange(beside.took, std::nullopt));
        if (beside.counters) return {std::exchange(beside.counters, std::nullopt), port.period};
        if (beside.is_running) return {std::nullopt, port.period};
        failure = beside.failure;
    }
    if (!port.period || now >= port.next_listing) count_sets(rdma, link, port);

    const bool is_allowed = port.budget.allows(port.cost(), now);
    const bool is_short = port.cost() <= kLongestWithinSample;
    // It is told to people and recorded, so it does not follow each small change.
    const double period = std::ceil(port.budget.period_of(port.cost()));
    if (is_short && is_allowed && period <= in_seconds(interval)) {
        port.period.reset();
    } else if (port.period ? period > *port.period * 1.5 || period < *port.period / 1.5
                           : !is_short || !is_allowed) {
        port.period = period;
    }
    {
        const std::lock_guard lock(port.mutex);
        port.beside.is_due = is_allowed && !is_short;
        if (is_allowed && is_short) port.beside.failure.clear();
    }
    if (!is_allowed || !is_short) {
        if (!failure.empty()) throw Error(failure);
        return {std::nullopt, port.period};
    }
    const Nanoseconds start = clock_.time_asleep();
    Counters counters = read_now();
    if (port.queries > 0) port.pay(clock_.time_asleep() - start);
    return {std::move(counters), port.period};
}

void HwPacer::start_due(const std::vector<Link>& links, bool in_own_processes) {
    std::vector<Link> due;
    decltype(ports_) present;
    {
        const std::lock_guard lock(mutex_);
        for (const Link& link : links) {
            const auto found = ports_.find({link.device_index, link.port});
            if (found == ports_.end()) continue;
            present.insert(*found);
            const std::lock_guard port_lock(found->second->mutex);
            if (std::exchange(found->second->beside.is_due, false)) due.push_back(link);
        }
        ports_ = present;
    }
    if (due.empty()) return;
    const auto read = [present, clock = &clock_](netlink::Client& rdma, const Link& link) {
        Port& port = *present.at({link.device_index, link.port});
        const auto publish = [&](Port::Beside state) {
            const std::lock_guard lock(port.mutex);
            port.beside = std::move(state);
        };
        Port::Beside result;
        result.is_running = true;
        publish(result);
        const Nanoseconds start = clock->time_asleep();
        try {
            result.counters = rdma.port_counters(link);
        } catch (const Error& error) {
            result.failure = std::string("the hw counters cannot be read: ") + error.what();
        }
        result.is_running = false;
        result.took = clock->time_asleep() - start;
        publish(std::move(result));
        return true;
    };
    // A job that is late is left to go on, which is just what is wanted.
    beside_.read_each(
        due,
        {.workers = due.size(), .each = 10ms, .in_own_processes = in_own_processes, .start_together = true},
        read);
}

}  // namespace rdmastat::host
