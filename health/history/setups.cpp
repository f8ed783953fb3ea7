#include "health/history/setups.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "health/history/limits.h"
#include "health/host/settings.h"

namespace rdmastat::history {
namespace {

size_t bytes_in(const PortSetup& setup) {
    size_t bytes = sizeof setup + setup.pkeys.size() * sizeof(uint16_t);
    for (const GidEntry& entry : setup.gids.value_or(std::vector<GidEntry>{}))
        bytes += sizeof entry + entry.netdev.value_or("").size();
    for (const InterfaceAddress& address : setup.addresses) bytes += sizeof address + address.netdev.size();
    for (const SwitchPort& far : setup.switch_ports)
        bytes += sizeof far + far.netdev.size() + far.text().size();
    return bytes;
}

void add_change(const SettingChange& change, double time, PortSummary& port) {
    const Sign sign = change.cuts_off ? Sign::kFailure : Sign::kRemark;
    const auto told = std::ranges::find_if(port.events, [&](const Event& event) {
        return event.finding.check == change.setting && event.when && event.when->from == time;
    });
    if (told != port.events.end()) {
        if (change.cuts_off) told->sign = sign;
        return;
    }
    port.events.push_back(
        {{change.cuts_off ? Severity::kWarning : Severity::kNote, change.setting, port.place, change.text(),
          std::string(change.cuts_off ? advice_on_setting(change.setting) : "")},
         sign,
         Period{time, time}});
}

}  // namespace

void SetupLog::take(const PortFacts* info, double time, bool has_rebooted, Budget::Account& account) {
    if (has_rebooted) settling_time_ = kBootTime;
    if (info == nullptr || !info->is_active()) settling_time_ = std::max(settling_time_, kShortestState);
    if (info == nullptr || !info->is_active() || !info->setup) return;
    const double settling_time = std::exchange(settling_time_, 0);
    if (!stages_.empty() && settling_time == 0 && *stages_.back().setup == *info->setup) return;
    // With the events that it may give.
    account.spend(bytes_in(*info->setup) + (stages_.empty() ? 0 : 4 * sizeof(Event)));
    stages_.push_back(
        {info->setup, time, std::max(time + settling_time, stages_.empty() ? time : stages_.back().settles)});
}

void SetupLog::add_events(PortSummary& port) const {
    const Stage* former = nullptr;
    for (auto stage = stages_.begin(); stage != stages_.end(); ++stage) {
        if (std::next(stage) != stages_.end() && std::next(stage)->start <= stage->settles) continue;
        if (former != nullptr) {
            for (const SettingChange& change : changed_settings(*former->setup, *stage->setup))
                add_change(change, stage->start, port);
        }
        former = &*stage;
    }
}

void judge_like_setups(const LikePorts& ports) {
    LikePorts active;
    std::vector<const PortSetup*> setups;
    for (const auto& entry : ports) {
        if (!entry.second->is_active || !entry.second->identity.setup) continue;
        active.push_back(entry);
        setups.push_back(entry.second->identity.setup.get());
    }
    const std::vector<OddSetting> found = odd_settings(setups);
    std::map<std::string_view, size_t> holders;
    for (const OddSetting& odd : found) ++holders[odd.own];
    for (const OddSetting& odd : found) {
        // Hosts that share other partitions are another tenant's.
        if (!odd.has_majority || (odd.setting == CheckId::kPartition && holders[odd.own] > 1)) continue;
        const auto& [host, port] = active[odd.position];
        Event event{{Severity::kWarning, odd.setting, port->place,
                     cat("has ", odd.own, ", and most hosts have ", odd.usual),
                     std::string(advice_on_setting(odd.setting))},
                    Sign::kSetup,
                    host->covered,
                    true,
                    true};
        Event* change = nullptr;
        bool is_told = false;
        for (Event& known : port->events) {
            if (known.finding.check != odd.setting) continue;
            is_told = is_told || known.goes_on;
            if (!known.is_of_check) change = &known;
        }
        if (is_told) continue;
        if (change == nullptr) {
            port->events.push_back(std::move(event));
            continue;
        }
        event.when->from = change->when->from;
        event.was_there = false;
        event.sign = std::min(event.sign, change->sign);
        *change = std::move(event);
    }
}

}  // namespace rdmastat::history
