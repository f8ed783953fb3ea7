#pragma once

#include <map>
#include <vector>

#include "fabric/topology.h"
#include "mad/device_registers.h"
#include "model/signal.h"

// What Mellanox's nodes say about themselves and their cables, at one time.
namespace rdmastat::fabric {

// Bits, so that they can be combined.
enum Topic : unsigned {
    kFirmware = 1,  // With the PSID and the uptime.
    kTemperatures = 2,
    kFans = 4,
    kSerials = 8,
    kBitErrors = 16,    // With the FEC mode and the retransmissions.
    kModules = 32,      // With kBitErrors, also why a link is down or poor.
    kLinkHistory = 64,  // The FEC histogram, and why a link fell.
    kRetransmissionCounts = 128,
};

inline constexpr unsigned kHardwareTopics = kFirmware | kTemperatures | kFans | kSerials;
inline constexpr unsigned kCableTopics = kBitErrors | kModules;

struct Fan {
    uint8_t number = 0;
    std::optional<uint16_t> rpm;
    bool is_slow = false;  // By the switch's own limit.
};

struct Hardware {
    mad::GeneralInfo general;
    mad::ProductLabel label;
    mad::ChipTemperature temperature;
    std::vector<Fan> fans;

    unsigned topics() const;
};

struct PortSignal {
    LinkSignal signal;
    Nanoseconds uptime{};  // Of this host, when the bits were counted.

    unsigned topics() const;
};

// Why a node does not give something. None is a fault.
enum class SkipReason : uint8_t { kOtherVendor, kSilence, kFirmware, kFile };

struct Survey {
    std::map<uint32_t, Hardware> nodes;  // Those that answered.
    std::map<End, PortSignal> ports;
    std::map<std::pair<SkipReason, uint32_t>, unsigned> skipped;  // The topics that a node has not given.
    Gaps gaps;                                     // What was promised, and did not come or made no sense.
    std::optional<std::string> remark_on_modules;  // Where they were read at another time than the rest.

    const Hardware* hardware_of(uint32_t node) const;
    const PortSignal* signal_at(End end) const;
    const Module* module_at(End end) const;
    std::optional<std::string> serial_at(End end) const;
    unsigned given_topics() const;
    bool has_any(unsigned of_topics) const { return (given_topics() & of_topics) != 0; }

    // All of those topics that was skipped, in one sentence. Absent if nothing was.
    std::optional<std::string> skipped_text(const Topology& topology, unsigned of_topics) const;
};

// "the fans of leaf7, since the firmware does not offer that".
std::string skip_text(SkipReason reason, unsigned topics, std::string_view of_whom);

// "Quantum-2".
std::string model_of(const Node& node, const Hardware* hardware);

}  // namespace rdmastat::fabric
