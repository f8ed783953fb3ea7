#pragma once

#include <array>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "mad/access.h"
#include "mad/query.h"
#include "mad/smp_limit.h"

namespace rdmastat::mad {

// Keeps a bounded number of queries in flight, and few for any one node. First tries go before retries, so
// that dead nodes hold up no others.
class Window {
public:
    // Is called once, and may submit more.
    using Handler = std::function<void(const Reply&)>;

    Window(std::unique_ptr<Transport> transport, Clock& clock, const Access& access);

    Clock& clock() const { return clock_; }
    const Pacing& pacing() const { return pacing_; }
    const LocalPort& local_port() const { return local_; }

    void submit(Query query, Handler handler);

    // Until every query has ended.
    void run();

    Reply ask(Query query);

    // For a handler: run() returns, and calls no other.
    void cancel() { is_cancelled_ = true; }

    // What has not ended by then ends as abandoned.
    void set_deadline(Nanoseconds uptime) { deadline_ = uptime; }

    // Whether the local link was found down at some time, or its adapter silent, and the queries of then
    // abandoned.
    enum class Cutoff : uint8_t { kNone, kNoLink, kSilence };
    Cutoff cutoff() const { return cutoff_; }
    bool was_cut_off() const { return cutoff_ != Cutoff::kNone; }

    // For a command that goes on for long: a local port that was down or not active may be well again.
    void reconsider_local_port();

    // The queries that were answered only after a try had been lost, since the last call.
    std::vector<Query> take_repeated() { return std::exchange(repeated_, {}); }

    // Is told how many queries have ended, and with `true` that run() is about to return. It may set the
    // deadline.
    std::function<void(size_t ended, bool is_idle)> on_progress;

private:
    struct Task {
        Query query;
        Handler handler;
        size_t failures = 0;
        uint64_t first_silent_try = 0;
        uint64_t latest_try = 0;
        Nanoseconds pause{};        // After the last BUSY.
        size_t answers_before = 0;  // Of its node, when it was first sent.
        bool has_bounced = false;
        bool has_ended = false;
        bool is_probe = false;
    };
    using SharedTask = std::shared_ptr<Task>;

    // One datagram. It is remembered beyond its time-out, since a late answer is as good as any.
    struct Try {
        SharedTask task;
        Nanoseconds sent;
        Nanoseconds deadline;
    };
    struct Node {
        std::list<SharedTask> waiting;
        size_t admitted = 0;
        size_t answers = 0;
        uint64_t latest_smp = 0;
        bool is_dead = false;
    };

    // In the order in which they are served.
    enum Queue : size_t { kFirstSmps, kFirstOthers, kSmpRetries, kOtherRetries, kLastSmps, kQueueCount };

    void make_ready(SharedTask task);
    size_t retries_of(const Query& query) const;
    Nanoseconds timeout_of(size_t failures) const;
    Nanoseconds patience_for(const Query& query) const;
    std::optional<Result> foregone_result(const Task& task, Nanoseconds now);

    void put_an_idle_node_first(std::deque<SharedTask>& smps);
    bool launch_next(Nanoseconds now, Nanoseconds& wake);
    void send(const SharedTask& task, Nanoseconds now, bool alone);
    void await_one(Nanoseconds wake);
    void take(const Transport::Arrival& arrival, Nanoseconds now);
    void expire(uint64_t id, Nanoseconds now);
    void probe_local_link(Nanoseconds now);
    void take_probe(const Reply& reply);
    void retry_or_finish(const SharedTask& task, const Reply& reply);
    void finish(const SharedTask& task, const Reply& reply);
    void come_to_rest();

    std::unique_ptr<Transport> transport_;
    Clock& clock_;
    Pacing pacing_;
    LocalPort local_;
    uint64_t m_key_;
    uint8_t service_level_;
    SmpLimit smps_;
    Nanoseconds deadline_ = Nanoseconds::max();

    std::unordered_map<uint32_t, Node> nodes_;
    std::array<std::deque<SharedTask>, kQueueCount> ready_;
    std::multimap<Nanoseconds, SharedTask> paused_;
    std::unordered_map<uint64_t, Try> tries_;
    std::set<std::pair<Nanoseconds, uint64_t>>
        flights_;  // Deadlines and ids of the tries that have not expired.
    std::vector<Query> repeated_;
    Nanoseconds slowest_{};
    Nanoseconds last_answer_{};
    Nanoseconds next_probe_{};
    int64_t silent_probes_ = 0;  // Since the last answer of any node.
    uint64_t sent_ = 0;
    size_t open_ = 0;
    size_t ended_ = 0;
    bool is_cancelled_ = false;
    bool is_cut_off_ = false;
    Cutoff cutoff_ = Cutoff::kNone;
};

}  // namespace rdmastat::mad
