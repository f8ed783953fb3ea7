#include "counters/usage.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.h"

namespace rdmastat {
namespace {

template <class Value>
void keep_if_common(std::optional<Value>& common, const std::optional<Value>& other) {
    if (common != other) common.reset();
}

class Attribution {
public:
    Attribution(const DeviceUsage& usage, Grouping grouping) : usage_(usage), grouping_(grouping) {
        for (const QueuePair& qp : usage.qps) add_qp(qp);
    }

    void add_set(const SetSample& sample, const SetCounters& tally) {
        std::set<Consumer*> owners;
        std::set<uint32_t> pids;
        bool has_stranger = false;
        for (const uint32_t number : sample.set.qps) {
            if (usage_.anchors.contains(number)) continue;
            const auto found = holders_.find(number);
            has_stranger = has_stranger || found == holders_.end();
            if (found == holders_.end()) continue;
            Consumer& holder = *found->second.consumer;
            holder.bound_qps = holder.bound_qps.value_or(0) + 1;
            owners.insert(&holder);
            if (found->second.pid) pids.insert(*found->second.pid);
        }
        // A set of auto mode by type alone has counted for every process that ever had such a QP. In one that
        // was bound by hand, a QP that no process holds may be the kernel's.
        const bool is_open_to_all = !sample.set.owner.pid && (sample.set.qp_type || has_stranger);
        for (Consumer* owner : owners) {
            if (owners.size() > 1 || is_open_to_all) {
                owner->shared_sets.push_back({sample.set.id, {pids.begin(), pids.end()}, tally});
            } else {
                owner->own_sets.push_back(sample.set.id);
                add_to(owner->tally, tally);
            }
        }
    }

    std::vector<Consumer> take() {
        std::vector<Consumer> consumers;
        for (auto& [key, consumer] : consumers_) {
            if (consumer.bound_qps != consumer.qps && consumer.port &&
                std::ranges::count(usage_.cut_short, *consumer.port, &Link::port) > 0) {
                consumer.bound_qps.reset();
                consumer.own_sets.clear();
                consumer.tally = {};
            }
            consumers.push_back(std::move(consumer));
        }
        return consumers;
    }

private:
    struct Holder {
        Consumer* consumer;
        std::optional<uint32_t> pid;
    };
    using Key = std::tuple<std::optional<uint32_t>, std::optional<std::string>, std::optional<uint32_t>>;

    void add_qp(const QueuePair& qp) {
        static const Process kUnknown;
        const Process& process = qp.owner.pid ? usage_.processes.at(*qp.owner.pid) : kUnknown;
        const auto [entry, is_new] = consumers_.try_emplace(
            grouping_ == Grouping::kByJob ? Key{qp.port, process.job, {}} : Key{qp.port, {}, process.pid});
        Consumer& consumer = entry->second;
        if (is_new) {
            consumer.device = usage_.links.front().device;
            consumer.port = qp.port;
            consumer.process = process;
        }
        keep_if_common(consumer.process.pid, process.pid);
        keep_if_common(consumer.process.command, process.command);
        keep_if_common(consumer.process.user, process.user);
        if (process.pid && !std::ranges::binary_search(consumer.pids, *process.pid)) {
            consumer.pids.insert(std::ranges::lower_bound(consumer.pids, *process.pid), *process.pid);
        }
        if (qp.owner.thread) consumer.threads.insert(*qp.owner.thread);
        ++consumer.qps;
        ++consumer.qps_by_type_and_state[{qp.type_name(), qp.state_name()}];
        holders_.emplace(qp.number, Holder{&consumer, process.pid});
    }

    const DeviceUsage& usage_;
    Grouping grouping_;
    std::map<Key, Consumer> consumers_;
    std::unordered_map<uint32_t, Holder> holders_;  // By QP number.
};

// For a set that the earlier sample lacks: it has counted, but since when is not known.
Difference of_new_set(const CounterSet& set, double seconds) {
    const Readings readings = readings_of({.hw = set.counters});
    return difference(readings, readings, seconds, Continuity::kRestarted);
}

}  // namespace

std::string Consumer::link_name() const { return port ? cat(device, '/', *port) : device; }

bool Consumer::is_among(const NumberSet& ids) const {
    const auto is_wanted = [&](uint32_t id) { return ids.contains(id); };
    return std::ranges::any_of(pids, is_wanted) || std::ranges::any_of(threads, is_wanted);
}

void add_to(SetCounters& sum, const SetCounters& part) {
    sum.misses_congestion |= part.misses_congestion;
    for (const Counter& counter : part.counters) {
        const auto found = std::ranges::find(sum.counters, counter.name, &Counter::name);
        if (found == sum.counters.end()) {
            sum.counters.push_back(counter);
        } else {
            found->value += counter.value;
        }
    }
    if (!part.moved) return;
    if (!sum.moved) sum.moved = Difference{part.moved->seconds, {}};
    for (const Change& change : part.moved->changes) {
        const auto found = std::ranges::find(sum.moved->changes, change.name, &Change::name);
        if (found == sum.moved->changes.end()) {
            sum.moved->changes.push_back(change);
        } else {
            found->amount += change.amount;
        }
    }
}

std::vector<SetCounters> counters_of(const std::vector<SetSample>& sets,
                                     const std::vector<SetSample>* earlier) {
    std::map<std::pair<uint32_t, uint32_t>, Difference> moved;
    if (earlier != nullptr) {
        for (SetChange& change : set_changes(*earlier, sets, 0))
            moved[{change.change.link.port, change.set.id}] = std::move(change.change.difference);
    }
    const double seconds = moved.empty() ? 0 : moved.begin()->second.seconds;

    std::vector<SetCounters> all;
    for (const SetSample& sample : sets) {
        all.push_back({sample.set.counters, std::nullopt, sample.misses_congestion});
        const auto found = moved.find({sample.link.port, sample.set.id});
        if (earlier != nullptr)
            all.back().moved = found != moved.end() ? found->second : of_new_set(sample.set, seconds);
    }
    return all;
}

std::vector<Consumer> consumers_of(const DeviceUsage& usage, const std::vector<SetSample>* earlier,
                                   Grouping grouping) {
    const std::vector<SetCounters> counted = counters_of(usage.sets, earlier);
    Attribution attribution(usage, grouping);
    for (size_t i = 0; i < counted.size(); ++i) attribution.add_set(usage.sets[i], counted[i]);
    return attribution.take();
}

}  // namespace rdmastat
