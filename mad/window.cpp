#include "mad/window.h"

#include <algorithm>

#include "mad/subnet.h"

namespace rdmastat::mad {

using namespace std::chrono_literals;

Window::Window(std::unique_ptr<Transport> transport, Clock& clock, const Access& access)
    : transport_(std::move(transport)),
      clock_(clock),
      pacing_(access.pacing),
      local_(transport_->local_port()),
      m_key_(access.m_key),
      service_level_(access.service_level),
      smps_(pacing_) {}

void Window::submit(Query query, Handler handler) {
    auto task = std::make_shared<Task>(Task{std::move(query), std::move(handler)});
    ++open_;
    Node& node = nodes_[task->query.node];
    if (task->query.node != kUnknownNode && node.admitted >= pacing_.node_window)
        return node.waiting.push_back(std::move(task));
    ++node.admitted;
    make_ready(std::move(task));
}

Reply Window::ask(Query query) {
    Reply answer;
    submit(std::move(query), [&](const Reply& reply) { answer = reply; });
    run();
    return answer;
}

void Window::reconsider_local_port() {
    if (local_.is_active && !was_cut_off()) return;
    const std::optional<PortInfo> port = port_info_in(ask({.attribute = &kPortInfo}));
    local_.is_active = port && port->state == PortState::kActive;
    cutoff_ = !port ? Cutoff::kSilence : port->has_no_signal() ? Cutoff::kNoLink : Cutoff::kNone;
}

void Window::make_ready(SharedTask task) {
    const bool is_smp = task->query.is_smp();
    Queue queue = is_smp ? kFirstSmps : kFirstOthers;
    if (task->failures > 0)
        queue = !is_smp ? kOtherRetries : task->failures < retries_of(task->query) ? kSmpRetries : kLastSmps;
    ready_.at(queue).push_back(std::move(task));
}

// Most agents of a fabric will not answer a limited member, and each would cost the whole wait.
size_t Window::retries_of(const Query& query) const {
    return query.may_retry && (query.is_smp() || local_.membership == LocalPort::Membership::kFull)
               ? pacing_.retries
               : 0;
}

// Where answers are known to take longer than the time-out, asking again would only add to the load.
Nanoseconds Window::timeout_of(size_t failures) const {
    return std::max(pacing_.timeout * static_cast<int64_t>(2 + failures) / 2,
                    std::min(slowest_ * 5 / 4, 4 * pacing_.timeout));
}

Nanoseconds Window::patience_for(const Query& query) const {
    Nanoseconds total{};
    for (size_t failures = 0; failures <= retries_of(query); ++failures) total += timeout_of(failures);
    return total;
}

void Window::run() {
    try {
        while (open_ > 0 && !is_cancelled_) {
            Nanoseconds wake = Nanoseconds::max();
            if (!launch_next(clock_.uptime(), wake)) await_one(wake);
        }
    } catch (...) {
        // The handlers point into the caller's frames.
        come_to_rest();
        throw;
    }
    come_to_rest();
}

// What is still in flight keeps its room until it is answered or expires.
void Window::come_to_rest() {
    std::erase_if(tries_, [&](const auto& entry) {
        return !flights_.contains({entry.second.deadline, entry.first});
    });
    for (auto& [id, attempt] : tries_) attempt.task->has_ended = true;
    for (std::deque<SharedTask>& queue : ready_) queue.clear();
    paused_.clear();
    nodes_.clear();
    open_ = 0;
    is_cancelled_ = is_cut_off_ = false;
    if (on_progress) on_progress(ended_, true);
}

std::optional<Result> Window::foregone_result(const Task& task, Nanoseconds now) {
    if (now >= deadline_ || is_cut_off_) return Result::kAbandoned;
    if (!task.query.is_smp() && !local_.is_active) return Result::kBarred;
    return nodes_[task.query.node].is_dead ? std::optional(Result::kSilent) : std::nullopt;
}

// A node answers one SMP after another, so a second for it would only wait there, in one of the few places
// that SMPs have.
void Window::put_an_idle_node_first(std::deque<SharedTask>& smps) {
    const auto idle = std::ranges::find_if(smps, [&](const SharedTask& task) {
        return task->query.node == kUnknownNode || !smps_.is_unanswered(nodes_[task->query.node].latest_smp);
    });
    if (idle != smps.end()) std::rotate(smps.begin(), idle, std::next(idle));
}

// False if nothing can be done before `wake`, or an answer.
bool Window::launch_next(Nanoseconds now, Nanoseconds& wake) {
    while (!paused_.empty() && std::min(paused_.begin()->first, deadline_) <= now)
        make_ready(std::move(paused_.extract(paused_.begin()).mapped()));
    if (!paused_.empty()) wake = std::min(paused_.begin()->first, deadline_);

    bool smps_wait = false;
    for (size_t index = 0; index < kQueueCount; ++index) {
        std::deque<SharedTask>& queue = ready_[index];
        if (index == kFirstSmps) put_an_idle_node_first(queue);
        while (!queue.empty() && queue.front()->has_ended) queue.pop_front();
        if (queue.empty()) continue;
        const std::optional<Result> result = foregone_result(*queue.front(), now);
        if (!result && flights_.size() >= pacing_.window) continue;
        if (!result && queue.front()->query.is_smp()) {
            const std::optional<Nanoseconds> chance =
                smps_wait ? std::nullopt : smps_.next_chance(index == kLastSmps);
            smps_wait = !chance || *chance > now;
            if (smps_wait && chance) wake = std::min(wake, *chance);
            if (smps_wait) continue;
        }
        const SharedTask task = std::move(queue.front());
        queue.pop_front();
        result ? finish(task, {*result}) : send(task, now, index == kLastSmps);
        return true;
    }
    return false;
}

void Window::send(const SharedTask& task, Nanoseconds now, bool alone) {
    const Query& query = task->query;
    if (task->latest_try == 0) task->answers_before = nodes_[query.node].answers;
    // Each try has an id of its own, so a late answer cannot pass for that of a later query.
    const uint64_t id = task->latest_try = ++sent_;
    Destination destination = query.destination();
    if (!query.is_smp()) destination.service_level = service_level_;
    transport_->send(query.datagram(static_cast<uint32_t>(id), m_key_), destination, patience_for(query));
    if (query.is_smp()) smps_.note_sent(nodes_[query.node].latest_smp = id, now, alone);
    const Nanoseconds deadline = std::min(now + timeout_of(task->failures), deadline_);
    tries_.emplace(id, Try{task, now, deadline});
    flights_.emplace(deadline, id);
}

void Window::await_one(Nanoseconds wake) {
    if (!flights_.empty()) wake = std::min(wake, flights_.begin()->first);
    // Also after the deadline, since the answer may have come while this process did not run.
    const std::optional<Transport::Arrival> arrival = transport_->receive(wake - clock_.uptime());
    const Nanoseconds now = clock_.uptime();
    if (arrival) return take(*arrival, now);
    // Nothing waits to be read, so all that are due are lost.
    while (!flights_.empty() && (flights_.begin()->first <= now || is_cut_off_) && !is_cancelled_)
        expire(flights_.begin()->second, now);
}

void Window::take(const Transport::Arrival& arrival, Nanoseconds now) {
    const uint64_t id =
        sent_ - static_cast<uint32_t>(static_cast<uint32_t>(sent_) - transaction_of(arrival.bytes));
    const auto found = tries_.find(id);
    if (found == tries_.end()) return;
    const Try attempt = found->second;
    Task& task = *attempt.task;
    const Reply reply{result_of(arrival, task.query), arrival.bytes};
    if (reply.result == Result::kSilent) {
        // Sooner than any time-out: it was handed back, and not lost on the way.
        task.has_bounced = task.has_bounced || now - attempt.sent < (attempt.deadline - attempt.sent) / 2;
        if (flights_.contains({attempt.deadline, id})) expire(id, now);
        return;
    }
    tries_.erase(found);
    const bool was_awaited = flights_.erase({attempt.deadline, id}) > 0;
    // One that was read only in a later run says nothing about its round trip.
    const Nanoseconds round_trip = task.has_ended ? Nanoseconds{} : now - attempt.sent;
    if (task.query.is_smp()) smps_.note_answered(id, round_trip);
    slowest_ = std::max(slowest_, round_trip);
    last_answer_ = now;
    silent_probes_ = 0;
    if (task.has_ended) return;
    ++nodes_[task.query.node].answers;

    if (reply.result == Result::kBusy || reply.result == Result::kMalformed) {
        if (was_awaited) retry_or_finish(attempt.task, reply);
        return;
    }
    if (task.first_silent_try != 0 && id > task.first_silent_try) repeated_.push_back(task.query);
    finish(attempt.task, reply);
}

void Window::expire(uint64_t id, Nanoseconds now) {
    const Try attempt = tries_.at(id);
    flights_.erase({attempt.deadline, id});
    if (attempt.task->query.is_smp()) smps_.note_lost(id);
    if (attempt.task->has_ended) return;
    if (attempt.task->first_silent_try == 0) attempt.task->first_silent_try = id;
    if (now >= deadline_ || is_cut_off_) return finish(attempt.task, {Result::kAbandoned});
    // A lost probe starts no other, or a silent adapter would be asked for ever.
    if (!attempt.task->is_probe && now - last_answer_ >= pacing_.timeout) probe_local_link(now);
    retry_or_finish(attempt.task, {Result::kSilent});
}

// When all is silent the fault may be here, and then every node would be waited for in vain.
void Window::probe_local_link(Nanoseconds now) {
    if (now < next_probe_) return;
    next_probe_ = now + pacing_.timeout;
    ++open_;
    ++nodes_[kUnknownNode].admitted;
    ready_[kFirstSmps].push_front(
        std::make_shared<Task>(Task{.query = {.attribute = &kPortInfo, .may_retry = false},
                                    .handler = std::bind_front(&Window::take_probe, this),
                                    .is_probe = true}));
}

void Window::take_probe(const Reply& reply) {
    // Probes are a time-out apart or more, so the adapter gets at least the patience that any node does.
    constexpr int64_t kFewestProbes = 10;
    const bool is_silent = reply.result == Result::kSilent && ++silent_probes_ >= kFewestProbes &&
                           silent_probes_ * pacing_.timeout >= patience_for({.attribute = &kPortInfo});
    const std::optional<PortInfo> port = port_info_in(reply);
    if (!is_silent && !(port && port->has_no_signal())) return;
    is_cut_off_ = true;
    cutoff_ = is_silent ? Cutoff::kSilence : Cutoff::kNoLink;
}

void Window::retry_or_finish(const SharedTask& task, const Reply& reply) {
    const size_t retries = retries_of(task->query);
    if (reply.result == Result::kBusy) {
        constexpr Nanoseconds kFirstPause = 25ms;
        task->pause = std::max(2 * task->pause, kFirstPause);
        if (retries == 0 || 2 * task->pause > patience_for(task->query)) return finish(task, reply);
        paused_.emplace(clock_.uptime() + task->pause, task);
        return;
    }
    if (task->failures < retries) {
        ++task->failures;
        return make_ready(task);
    }
    if (reply.result != Result::kSilent) return finish(task, reply);
    // A simulator hands back what it does not know. Otherwise silence is never taken for an answer.
    if (task->query.is_optional)
        return finish(task, {task->has_bounced ? Result::kUnsupported : Result::kSilent});
    // Or each port of a dead switch would wait in turn.
    Node& node = nodes_[task->query.node];
    if (task->answers_before == node.answers && task->query.node != kUnknownNode) node.is_dead = true;
    finish(task, reply);
}

void Window::finish(const SharedTask& task, const Reply& reply) {
    task->has_ended = true;
    --open_;
    Node& node = nodes_[task->query.node];
    if (node.waiting.empty()) {
        --node.admitted;
    } else {
        make_ready(std::move(node.waiting.front()));
        node.waiting.pop_front();
    }
    ++ended_;
    if (on_progress) on_progress(ended_, false);
    std::exchange(task->handler, nullptr)(reply);
}

}  // namespace rdmastat::mad
