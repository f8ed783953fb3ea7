#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rdmastat {

enum class PortRole : uint8_t {
    kPhysical,     // One end of a cable.
    kVf,           // A virtual function. It shows the whole link's rate, and counts only its own traffic.
    kRepresentor,  // A function's port on the adapter's embedded switch.
    kPlane,        // A part of another port, whose traffic and errors it repeats.
    kBond,         // Several cables as one port.
    kBridge,       // On no cable: it manages switches inside the machine.
    kAuxiliary,    // It has neither an address nor a counter, as for raw Ethernet.
};

std::string_view name_of(PortRole role);

// Which ports a listing has. Each step includes those before it.
enum class PortFilter : uint8_t {
    kDistinct,    // Each byte and each fault is in one of them.
    kWithEchoes,  // Also representors that repeat the errors of a VF, and go on when that leaves for a pod.
    kEverything,
};

// What a port is. host/roles.h decides it.
struct PortClass {
    using Text = std::optional<std::string>;

    PortRole role = PortRole::kPhysical;
    PortFilter port_filter = PortFilter::kDistinct;  // The narrowest that has it.

    // The device of a VF's physical function or of a plane's whole port, or the VF that a representor
    // repeats.
    Text parent;

    Text pci_address;
    Text pci_id;  // "15B3:1021"
    Text driver;
    std::vector<std::string> interfaces;  // Its own, or a bond's slaves.

    bool is_uplink = false;          // Of an embedded switch, so it has no GID.
    bool has_port_counters = true;   // Not if they are another port's.
    bool speaks_for_device = false;  // What the whole device counts goes to this port.

    // A guest's VF is all that the guest has of its link, and so stands for it.
    bool is_link() const {
        return role == PortRole::kPhysical || role == PortRole::kBond || (role == PortRole::kVf && !parent);
    }

    // "0000:18:00" and "1" of 0000:18:00.1. Both are empty without an address.
    std::string pci_slot() const;
    std::string pci_function() const;
};

}  // namespace rdmastat
