#include "health/port_chronicle.h"

#include <algorithm>

#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat {
namespace {

bool drop_findings_of(Events& events, CheckId check) {
    return std::erase_if(events, [&](const Event& event) { return event.finding.check == check; }) > 0;
}

}  // namespace

size_t PortChronicle::slot_of(const CounterKey& key) {
    const auto [entry, is_new] = slots_.try_emplace(key.name, moved_.changes.size());
    if (is_new) {
        moved_.changes.push_back({key, {}});
        rose_.emplace_back();
    }
    return entry->second;
}

void PortChronicle::add(size_t slot, const Amount& amount, Period step) {
    moved_.changes[slot].amount += amount;
    if (amount.delta > 0) rose_[slot] = {rose_[slot].value_or(step).from, step.to};
}

// The traffic of a step in which counters began anew is the least that it can have been, which serves a mean.
void PortChronicle::add(const Difference& difference, Period step) {
    moved_.seconds += difference.seconds;
    for (const Change& change : difference.changes) {
        const Movement movement = change.amount.movement;
        if (movement == Movement::kMissing) continue;
        const bool is_news =
            movement == Movement::kSaturated ||
            (movement == Movement::kReset && is_error(change.kind()) && reloaded_at_ != step.to);
        add(slot_of(change), {change.amount.delta, is_news ? movement : Movement::kCounted}, step);
    }
}

void PortChronicle::take_whole(const PortPair& pair, bool has_rebooted, const std::optional<Period>& step) {
    const PortSample& port = *pair.after;
    if (has_rebooted) last_good_.reset();
    if (!has_rebooted && !gave_nothing(pair.before) && gave_nothing(&port)) last_good_ = *pair.before;
    const PortSample* earlier = last_good_ ? &*last_good_ : pair.before;
    if (step && !has_rebooted) {
        if (is_gone_ || continuity_of(pair) == Continuity::kRestarted) reloaded_at_ = step->to;
        if (const std::optional<PortChange> change = change_of({earlier, &port}, 0))
            add(change->difference, *step);
        if (info_.is_active() && port.info.state && !port.info.is_active() && reloaded_at_ != step->to) {
            ++downs_;
            last_down_ = step->to;
        }
    }
    if (!gave_nothing(&port)) last_good_.reset();
    if (step || !was_seen_) {
        gone_at_.reset();
        link_ = port.link;
        if (port.info.state) info_ = port.info;
        rail_ = rail_at(link_, info_);
    }
    is_gone_ = false;
    slot_by_reading_.clear();
    for (const Reading& reading : port.readings)
        slot_by_reading_.push_back(reading.kind() == Kind::kGauge ? SIZE_MAX : slot_of(reading));
}

// Rises add up as they are. Only a fall or a full counter needs the whole of difference().
void PortChronicle::take_moves(const PortSample& port, std::span<const Moment::Move> moves, double seconds,
                               Period step) {
    const bool is_plain = std::ranges::all_of(moves, [&](const Moment::Move& move) {
        const Reading& reading = port.readings[move.reading];
        return (reading.value >= move.former && !reading.is_saturated()) || reading.row == nullptr ||
               reading.kind() == Kind::kGauge;
    });
    if (!is_plain) {
        Readings before = port.readings;
        for (const Moment::Move& move : moves) before[move.reading].value = move.former;
        return add(difference(before, port.readings, seconds), step);
    }
    moved_.seconds += seconds;
    for (const Moment::Move& move : moves) {
        const uint64_t value = port.readings[move.reading].value;
        if (slot_by_reading_[move.reading] != SIZE_MAX && value > move.former)
            add(slot_by_reading_[move.reading], {value - move.former}, step);
    }
}

void PortChronicle::see(const PortSample& port, double time) {
    if (!std::exchange(was_seen_, true)) {
        // One that was full from the start never moves.
        for (const Reading& reading : port.readings) {
            if (reading.is_saturated())
                moved_.changes[slot_of(reading)].amount.movement = Movement::kSaturated;
        }
    }
    if (!port.failure.empty()) {
        if (!unread_) unread_ = {{Severity::kUnknown, CheckId::kUnreadable, {}, port.failure}, "from", time};
        unread_->last = time;
    }
    if (!first_up_ && port.info.state == "DOWN") ++samples_down_;
    if (!port.info.is_active()) return;
    if (!first_up_) first_up_ = time;
    if (port.info.rate_gbps)
        rates_.try_emplace(*port.info.rate_gbps, Period{time, time}).first->second.to = time;
}

Rail PortChronicle::take_slice() {
    Rail rail = rail_;
    const double seconds = moved_.seconds - std::exchange(sliced_seconds_, moved_.seconds);
    const std::optional<Amount> sent = total_of(moved_, Role::kTxBytes);
    const std::optional<Amount> received = total_of(moved_, Role::kRxBytes);
    if (!sent || !received || !sent->is_exact() || !received->is_exact()) return rail;
    const uint64_t bytes = sent->delta + received->delta;
    if (const uint64_t former = std::exchange(sliced_bytes_, bytes); seconds > 0 && bytes >= former)
        rail.gbps = in_gbps(static_cast<double>(bytes - former) / seconds) / 2;
    return rail;
}

std::optional<Event> PortChronicle::slowness() const {
    if (rates_.size() < 2) return std::nullopt;
    const auto& [least, when] = *rates_.begin();
    const double most = rates_.rbegin()->first;
    return Event{{Severity::kWarning,
                  CheckId::kRateFell,
                  {},
                  cat("ran at ", compact(least), " of ", compact(most), " Gb/s"),
                  "Reseat the cable, and check that it and the switch port allow the full width and speed.",
                  std::nullopt,
                  least,
                  most},
                 "from",
                 when.from,
                 when.to};
}

void PortChronicle::lose(const std::optional<Period>& step) {
    is_gone_ = true;
    if (step) gone_at_ = step->to;
}

void PortChronicle::tell_counters(const CounterRules& rules, Events& events) const {
    Difference judged = moved_;
    if (!first_up_) keep_only_flaps(judged);
    // A VF's interface follows its pod, and its counters begin anew with each tenant.
    if (!link_.port_class.is_link())
        std::erase_if(judged.changes, [](const Change& change) { return change.role() == Role::kFlaps; });
    Findings findings;
    rules.judge_increases(judged, Place::of(link_), findings);
    for (Finding& finding : findings) {
        if (!finding.counter) {
            if (link_.port_class.is_link()) events.push_back({std::move(finding)});
            continue;
        }
        const size_t slot = slots_.at(*finding.counter);
        const Change& change = moved_.changes[slot];
        finding.message =
            cat(change.name, " +", change.amount.delta, change.amount.is_exact() ? "" : " or more");
        if (change.role() == Role::kFlaps) finding.check = CheckId::kLinkDown;
        events.push_back({std::move(finding), "from", rose_[slot]->from, rose_[slot]->to});
    }
}

// The counters see the flaps between two samples, and the states a link that stays down.
void PortChronicle::tell_states(Events& events) const {
    const auto add_event = [&](Severity severity, CheckId check, std::string message, std::string_view advice,
                               std::string_view preposition, std::optional<double> time) {
        events.insert(events.begin(),
                      {{severity, check, Place::of(link_), std::move(message), std::string(advice)},
                       preposition,
                       time});
    };
    if (!link_.port_class.is_link()) return;
    uint64_t downs = downs_;
    std::optional<double> last = last_down_;
    for (const Event& event : events) {
        if (event.finding.check != CheckId::kLinkDown) continue;
        downs = std::max(downs, std::get<uint64_t>(*event.finding.value));
        last = std::max(last, event.last);
    }
    if (downs > 0) {
        const bool stays_down = !info_.is_active();
        for (const CheckId check : {CheckId::kLinkDown, CheckId::kPortDown, CheckId::kLinkTraining})
            drop_findings_of(events, check);
        add_event(Severity::kCritical, CheckId::kLinkDown,
                  downs > 1    ? cat("down ", downs, " times,", stays_down ? " and" : "")
                  : stays_down ? "down"
                               : "down once,",
                  "Check the cable and the switch port, and read the kernel log.",
                  stays_down  ? "since"
                  : downs > 1 ? "last at"
                              : "at",
                  last);
        events.front().finding.value = downs;
    }
    // One sample may have caught it on its way up after a boot.
    if (samples_down_ > 1 && first_up_)
        add_event(Severity::kCritical, CheckId::kLinkDown, "down",
                  "Check the cable and the switch port, and read the kernel log.", "until", first_up_);
    constexpr std::string_view kReadLog = "Read the kernel log for PCIe and firmware errors.";
    if (reloaded_at_)
        add_event(Severity::kWarning, CheckId::kReload, "removed and added again", kReadLog, "at",
                  reloaded_at_);
    if (gone_at_)
        add_event(first_up_ ? Severity::kCritical : Severity::kWarning, CheckId::kVanished,
                  "the device is gone", kReadLog, "since", gone_at_);
}

PortStory PortChronicle::story(const CounterRules& rules, Events states) const {
    PortStory story{Place::of(link_), rail_of({link_, 0, moved_, info_}), info_.is_active() && !gone_at_,
                    gone_at_.has_value(), info_.firmware};
    if (gone_at_) story.rail.line_gbps = 0;
    if (const std::optional<Amount> events = total_congestion_events(moved_))
        story.congestion = moved_.rate_of(*events);
    story.waiting = rate_of(moved_, Role::kTransmitWait);

    const std::optional<Event> slowed = slowness();
    tell_counters(rules, story.events);
    for (Event& event : states) {
        const CheckId check = event.finding.check;
        if (!(check == CheckId::kSlowPort && slowed) && !(check == CheckId::kUnreadable && unread_))
            story.events.push_back(std::move(event));
    }
    for (const std::optional<Event>* event : {&slowed, &unread_}) {
        if (*event) story.events.emplace_back(**event).finding.place = story.place;
    }
    tell_states(story.events);
    return story;
}

}  // namespace rdmastat
