#include "counters/reading.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_set>

#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat {
namespace {

// sysfs does not say how wide a counter is, but the data and packet counters are widened together.
bool proves_extended(const Counter& counter) {
    const CatalogueRow* row = find_row(counter.name, Source::kPort);
    return row != nullptr && is_traffic(row->role) && counter.value > UINT32_MAX;
}

// Broadcom's VFs list the fresh counters too, but never fill them. They must not stand for the traffic.
void disown_unfilled(Readings& readings) {
    for (const Reading& stale : readings) {
        if (stale.value == 0 || !moves_in_steps(stale)) continue;
        for (Reading& fresh : readings) {
            if (fresh.value == 0 && fresh.source == Source::kHw && fresh.role() == stale.role())
                fresh.row = nullptr;
        }
    }
}

Reading reading_of(Counter counter, Source source, bool extended, const CatalogueSection* driver) {
    const CatalogueRow* row = find_row(counter.name, source, driver);
    Reading reading{{std::move(counter.name), source, row}, counter.value};
    if (reading.row != nullptr) reading.bits = reading.row->bits;
    if (source == Source::kPort &&
        (reading.value > reading.maximum() || (extended && is_traffic(reading.role()))))
        reading.bits = 64;
    return reading;
}

}  // namespace

const CatalogueSection* driver_of(const Counters& hw) {
    for (const Counter& counter : hw) {
        if (const CatalogueSection* section = section_marked_by(counter.name)) return section;
    }
    return nullptr;
}

CounterKey CounterKey::of(std::string name, Source source) {
    const CatalogueRow* row = find_row(name, source);
    return {std::move(name), source, row};
}

std::string_view Reading::name_at_source() const {
    return std::string_view(name).substr(is_qualified ? name_of(source).size() + 1 : 0);
}

Readings readings_of(RawCounters raw) {
    const bool extended = raw.extended || std::ranges::any_of(raw.port, proves_extended);
    const CatalogueSection* driver = raw.driver != nullptr ? raw.driver : driver_of(raw.hw);
    Readings readings;
    // The set points into the readings, so they must not move.
    readings.reserve(raw.port.size() + raw.hw.size() + raw.netdev.size() + raw.device.size() +
                     raw.pci.size());
    std::pmr::monotonic_buffer_resource memory(readings.capacity() * 64 + 1);
    std::pmr::unordered_set<std::string_view> taken(readings.capacity(), &memory);
    const auto add = [&](Counters& counters, Source source) {
        for (Counter& counter : counters) {
            // The device's count of what a port counts too would have each fault twice.
            if (source == Source::kDevice && taken.contains(counter.name)) continue;
            Reading& reading =
                readings.emplace_back(reading_of(std::move(counter), source, extended, driver));
            // An interface's own tx_bytes leaves out RDMA, so it must not pass for the port's.
            reading.is_qualified = taken.contains(reading.name) ||
                                   (source == Source::kNetdev && traffic_role_named(reading.name));
            if (reading.is_qualified) reading.name = cat(name_of(source), '_', reading.name);
            if (!taken.insert(reading.name).second) readings.pop_back();
        }
    };
    add(raw.port, Source::kPort);
    add(raw.hw, Source::kHw);
    add(raw.netdev, Source::kNetdev);
    add(raw.device, Source::kDevice);
    add(raw.pci, Source::kPci);
    disown_unfilled(readings);
    return readings;
}

std::vector<std::string> saturated_names(const Readings& readings) {
    std::vector<std::string> names;
    for (const Reading& reading : readings) {
        if (reading.is_saturated()) names.push_back(reading.name);
    }
    return names;
}

void add_distinct_keys(const Readings& readings, std::vector<CounterKey>& seen) {
    for (const CounterKey& key : readings) {
        const auto position = std::ranges::lower_bound(seen, key.name, {}, &CounterKey::name);
        if (position == seen.end() || position->name != key.name) seen.insert(position, key);
    }
}

}  // namespace rdmastat
