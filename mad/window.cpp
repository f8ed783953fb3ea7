#include "mad/window.h"

namespace rdmastat::mad {
namespace {

bool takes_vl15(const Query& query) { return query.destination().queue_pair == QueuePair::kSubnet; }

}  // namespace

void Window::submit(Query query, Handler handler) {
    enqueue({std::move(query), std::move(handler), pacing_.retries});
}

Reply Window::ask(Query query, bool may_retry) {
    Reply answer;
    enqueue({std::move(query), [&](const Reply& reply) { answer = reply; }, may_retry ? pacing_.retries : 0});
    run();
    return answer;
}

void Window::enqueue(Task task) {
    Node& node = nodes_[task.query.node];
    if (task.query.node != kUnknownNode && node.admitted >= pacing_.node_window)
        return node.waiting.push_back(std::move(task));
    ++node.admitted;
    ready_.push_back(std::move(task));
}

void Window::run() {
    const auto come_to_rest = [&] {
        ready_.clear();
        flights_.clear();
        fresh_smps_.clear();
        nodes_.clear();
        if (on_progress) on_progress(ended_, true);
    };
    try {
        while (!ready_.empty() || !flights_.empty()) may_launch() ? launch_next() : await_one();
    } catch (...) {
        // The handlers point into the caller's frames.
        come_to_rest();
        throw;
    }
    come_to_rest();
}

bool Window::may_launch() {
    if (ready_.empty() || flights_.size() >= pacing_.window) return false;
    if (!takes_vl15(ready_.front().query) || fresh_smps_.size() < pacing_.smp_window) return true;
    if (clock_.uptime() < fresh_smps_.begin()->second) return false;
    fresh_smps_.erase(fresh_smps_.begin());
    return true;
}

void Window::launch_next() {
    Task task = std::move(ready_.front());
    ready_.pop_front();
    const Node& node = nodes_[task.query.node];
    const Nanoseconds now = clock_.uptime();
    if (now >= deadline_) return finish(task, {Result::kAbandoned});
    if (node.is_dead) return finish(task, {Result::kSilent});

    if (!task.answers_before) task.answers_before = node.answers;
    // Each try has an id of its own, so a late answer cannot pass for that of a later query.
    transport_->send(task.query.datagram(static_cast<uint32_t>(++sent_)), task.query.destination(),
                     pacing_.timeout);
    // One that has been out for this long is lost, and must not hold up the others for its whole time-out.
    if (takes_vl15(task.query)) fresh_smps_[sent_] = now + pacing_.timeout / 25;
    flights_.emplace(sent_, Flight{std::move(task), std::min(now + pacing_.timeout, deadline_)});
}

void Window::await_one() {
    const Nanoseconds deadline = flights_.begin()->second.deadline;
    const bool waits_for_room = !ready_.empty() && flights_.size() < pacing_.window;
    const Nanoseconds wake = waits_for_room ? std::min(deadline, fresh_smps_.begin()->second) : deadline;
    // Also after the deadline, since the answer may have come while this process did not run.
    const std::optional<Transport::Arrival> arrival = transport_->receive(wake - clock_.uptime());
    if (arrival) {
        const uint32_t age = static_cast<uint32_t>(sent_) - transaction_of(arrival->bytes);
        if (const auto flight = flights_.find(sent_ - age); flight != flights_.end())
            return land(flight, {result_of(*arrival, flight->second.task.query), arrival->bytes});
    }
    if (clock_.uptime() >= deadline) land(flights_.begin(), {Result::kSilent});
}

void Window::land(std::map<uint64_t, Flight>::iterator flight, const Reply& reply) {
    fresh_smps_.erase(flight->first);
    Task task = std::move(flights_.extract(flight).mapped().task);
    Node& node = nodes_[task.query.node];
    const bool is_silent = reply.result == Result::kSilent;
    if (!is_silent) ++node.answers;

    const bool may_pass = is_silent || reply.result == Result::kBusy || reply.result == Result::kMalformed;
    if (may_pass && task.retries_left > 0) {
        --task.retries_left;
        return ready_.push_front(std::move(task));
    }
    // Otherwise each port of a dead switch would wait in turn.
    if (is_silent && task.answers_before == node.answers && !task.query.is_optional &&
        task.query.node != kUnknownNode)
        node.is_dead = true;
    finish(task, reply);
}

void Window::finish(const Task& task, const Reply& reply) {
    Node& node = nodes_[task.query.node];
    if (node.waiting.empty()) {
        --node.admitted;
    } else {
        ready_.push_back(std::move(node.waiting.front()));
        node.waiting.pop_front();
    }
    ++ended_;
    if (on_progress) on_progress(ended_, false);
    task.handler(reply);
}

}  // namespace rdmastat::mad
