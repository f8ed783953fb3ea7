#pragma once

#include <functional>
#include <memory>

#include "counters/reading.h"

namespace rdmastat::host {

class HwPacer;
class SetupReader;

// How much of a port to read. Nearly every file is a query to the firmware, so each view asks for what it
// shows.
struct Scope {
    enum class Info {
        kLink,    // The GUID, link layer, state and rate.
        kStatus,  // And the model and firmware.
        kHealth,  // And what the rules ask about the adapter.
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
    bool ethtool = true;             // Or else only what sysfs counts for the interface.
    bool known_netdev_only = false;  // Of the interface's statistics, those in the catalogue.
    std::function<bool(const CounterKey&)> wants = nullptr;  // Null accepts all.
    bool temperature = false;                                // With kHealth or more.
    std::shared_ptr<SetupReader> setups = nullptr;           // with_setup() sets these two.
    bool switch_ports = false;
    std::shared_ptr<HwPacer> pacer = nullptr;  // Without one, the hw counters are read whatever they cost.

    bool accepts(const std::string& name, Source source) const {
        if (wants) return wants(CounterKey::of(name, source));
        return source != Source::kNetdev || !known_netdev_only || find_row(name, source) != nullptr;
    }
};

// For a scope of kHealth or more. The switch ports cost the start of a program.
enum class SwitchPorts : bool { kLeftOut, kAsked };
Scope with_setup(Scope scope, SwitchPorts switch_ports);

inline Scope without_counters(Scope scope) {
    scope.hw = Scope::Hw::kIfWanted;
    scope.netdev = false;
    scope.wants = [](const CounterKey& /*key*/) { return false; };
    return scope;
}

}  // namespace rdmastat::host
