#include "health/history/state_log.h"

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "health/history/limits.h"

namespace rdmastat::history {
namespace {

Sign sign_of_state(CheckId check) {
    switch (check) {
        case CheckId::kLinkDown:
        case CheckId::kPortDown:
        case CheckId::kLinkTraining:
        case CheckId::kLinkState:
        case CheckId::kVanished:
        case CheckId::kNoGid: return Sign::kLinkLost;
        case CheckId::kPcieLink:
        case CheckId::kLinkWidth:
        case CheckId::kLinkSpeed:
        case CheckId::kPcieSlot:
        case CheckId::kRateFell:
        case CheckId::kSlowPort:
        case CheckId::kExpectRate:
        case CheckId::kSlaveDown: return Sign::kNarrow;
        case CheckId::kUnreadable:
        case CheckId::kMissing:
        case CheckId::kAbsent:
        case CheckId::kNoPorts: return Sign::kUnseen;
        default: return Sign::kSetup;
    }
}

bool is_same_state(const Finding& a, const Finding& b) {
    return a.check == b.check && a.counter == b.counter && a.place.text() == b.place.text();
}

bool tells_of_flap(const Event& event) {
    const CheckId check = event.finding.check;
    return event.sign == Sign::kLinkLost && !event.finding.place.text().empty() &&
           (check == CheckId::kIncrease || check == CheckId::kLinkDown || check == CheckId::kPortDown);
}

}  // namespace

void StateLog::take(Findings findings, double time, std::optional<double> former) {
    Events open;
    for (Finding& finding : findings) {
        const auto known = std::ranges::find_if(
            open_, [&](const Event& event) { return is_same_state(event.finding, finding); });
        if (known != open_.end()) {
            open.push_back(std::move(*known));
            open_.erase(known);
            // A value above its threshold goes on rising.
            if (finding.counter) open.back().finding = std::move(finding);
        } else if (finding.severity != Severity::kNote) {
            account_.spend(2 * sizeof(Event) + finding.message.size() + finding.advice.size());
            const Sign sign = sign_of_state(finding.check);
            open.push_back({std::move(finding), sign, Period{time, time}, !former});
            open.back().is_of_check = true;
        }
    }
    for (Event& event : std::exchange(open_, std::move(open))) {
        event.when = event.when->with({former.value_or(time), former.value_or(time)});
        const CheckId check = event.finding.check;
        const bool is_sudden =
            check == CheckId::kLinkDown || check == CheckId::kVanished || check == CheckId::kRateFell;
        if (is_sudden || event.finding.counter || event.when->seconds() >= kShortestState)
            closed_.push_back(std::move(event));
    }
}

void StateLog::follow_renames(const std::map<std::string, std::string>& devices) {
    for (Events* events : {&open_, &closed_}) {
        for (Event& event : *events) {
            std::optional<HostPort>& link = event.finding.place.link;
            const auto renamed = link ? devices.find(cat(link->device, '/', link->port)) : devices.end();
            if (renamed != devices.end()) link->device = renamed->second;
        }
    }
}

Events StateLog::finish(double last) && {
    for (Event& event : open_) {
        event.when = event.when->with({last, last});
        event.goes_on = true;
        closed_.push_back(std::move(event));
    }
    for (Event& event : closed_) {
        // Nothing tells when a value passed its threshold.
        if (event.finding.counter) event.when.reset();
    }
    return std::move(closed_);
}

// The counters see the flaps between two samples, and the states a link that stays down.
void merge_flaps(Events& events) {
    const auto first = std::stable_partition(events.begin(), events.end(), std::not_fn(tells_of_flap));
    Events parts(std::make_move_iterator(first), std::make_move_iterator(events.end()));
    events.erase(first, events.end());
    std::ranges::sort(parts, {}, [](const Event& event) { return event.when->from; });
    for (auto part = parts.begin(); part != parts.end();) {
        Event flaps = *part;
        flaps.bursts.clear();
        uint64_t counted = 0;
        uint64_t seen = 0;
        for (; part != parts.end() && part->when->from <= flaps.when->to + kSameFault; ++part) {
            counted += static_cast<uint64_t>(part->count);
            seen += part->finding.check == CheckId::kLinkDown ? 1U : 0U;
            flaps.when = flaps.when->with(*part->when);
            flaps.goes_on = flaps.goes_on || part->goes_on;
            flaps.finding.severity = std::max(flaps.finding.severity, part->finding.severity);
            std::ranges::copy(part->times(), std::back_inserter(flaps.bursts));
        }
        flaps.bursts = merged(std::move(flaps.bursts));
        if (const uint64_t downs = std::max(counted, seen); downs > 0) {
            flaps.is_of_check = false;
            flaps.finding = {flaps.finding.severity,
                             CheckId::kLinkDown,
                             flaps.finding.place,
                             downs > 1
                                 ? cat("went down ", downs, " times", flaps.goes_on ? ", and stays down" : "")
                                 : cat("went down", flaps.goes_on ? ", and stays down" : " once"),
                             "Reseat its cable, look at its switch port, and read the kernel log.",
                             std::nullopt,
                             downs};
        }
        events.push_back(std::move(flaps));
    }
}

}  // namespace rdmastat::history
