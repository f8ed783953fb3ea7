#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <unordered_map>

#include "mad/pacing.h"
#include "mad/query.h"

namespace rdmastat::mad {

// Keeps a bounded number of queries in flight, and few for any one node.
class Window {
public:
    // Is called exactly once, and may submit more.
    using Handler = std::function<void(const Reply&)>;

    Window(std::unique_ptr<Transport> transport, Clock& clock, Pacing pacing)
        : transport_(std::move(transport)), clock_(clock), pacing_(pacing) {}

    Clock& clock() const { return clock_; }
    const Pacing& pacing() const { return pacing_; }

    void submit(Query query, Handler handler);

    // Until every query has ended.
    void run();

    // One query by itself, without retries if so wished.
    Reply ask(Query query, bool may_retry = true);

    // What has not ended by then ends as abandoned.
    void set_deadline(Nanoseconds uptime) { deadline_ = uptime; }

    // Is told how many queries have ended, and with `true` that run() is about to return. It may set the
    // deadline.
    std::function<void(size_t ended, bool is_idle)> on_progress;

private:
    struct Task {
        Query query;
        Handler handler;
        size_t retries_left;
        std::optional<size_t> answers_before = std::nullopt;  // Of its node, when it was first sent.
    };
    struct Flight {
        Task task;
        Nanoseconds deadline;
    };
    struct Node {
        std::list<Task> waiting;
        size_t admitted = 0;
        size_t answers = 0;
        bool is_dead = false;
    };

    void enqueue(Task task);
    bool may_launch();
    void launch_next();
    void await_one();
    void land(std::map<uint64_t, Flight>::iterator flight, const Reply& reply);
    void finish(const Task& task, const Reply& reply);

    std::unique_ptr<Transport> transport_;
    Clock& clock_;
    Pacing pacing_;
    Nanoseconds deadline_ = Nanoseconds::max();

    std::unordered_map<uint32_t, Node> nodes_;
    std::deque<Task> ready_;
    std::map<uint64_t, Flight> flights_;  // In the order of sending, which is that of their deadlines.
    std::map<uint64_t, Nanoseconds> fresh_smps_;  // Until when each may still take up a buffer.
    uint64_t sent_ = 0;
    size_t ended_ = 0;
};

}  // namespace rdmastat::mad
