#pragma once

#include <functional>

#include "counters/reading.h"

namespace rdmastat::host {

// How much of a port to read. Nearly every file is a query to the firmware, so each view asks for what it
// shows.
struct Scope {
    enum class Info {
        kIdentity,  // What costs no query.
        kStatus,    // And the state, rate and model.
        kEverything,
    };
    enum class Hw {
        kAlways,
        kIfWanted,    // Only if `wants` accepts one of their names.
        kAsFallback,  // Only on a port without port counters.
    };

    Info info = Info::kStatus;
    Hw hw = Hw::kAlways;
    bool netdev = true;
    bool known_netdev_only = false;  // Of the interface's statistics, those in the catalogue.
    std::function<bool(const CounterKey&)> wants = nullptr;  // Null accepts all.

    bool accepts(const std::string& name, Source source) const {
        if (wants) return wants(CounterKey::of(name, source));
        return source != Source::kNetdev || !known_netdev_only || find_row(name, source) != nullptr;
    }
};

}  // namespace rdmastat::host
