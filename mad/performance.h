#pragma once

#include <optional>
#include <span>
#include <vector>

#include "counters/reading.h"
#include "mad/query.h"

// The attributes of a performance agent, and the counters in each.
namespace rdmastat::mad {

// Bits, so that they can be combined.
enum Group : unsigned {
    kErrors = 1,  // PortCounters, and its 64-bit form if there is one.
    kTraffic = 2,
    kPerVl = 4,
    kPerSl = 8,
    kExtendedSpeeds = 16,
    kPerLane = 32,
    kErrorDetails = 64,
    kRetransmissions = 128,  // Of Mellanox, and not of a performance agent.
};

inline constexpr unsigned kBasicGroups = kErrors | kTraffic;
inline constexpr unsigned kAllGroups = 2 * kRetransmissions - 1;

// What ClassPortInfo promises, and the one thing that PortInfoExtended adds. Bits too.
enum Ability : unsigned {
    kWideTraffic = 1,
    kCastCounters = 2,
    kTransmitWait = 4,
    kQp1Dropped = 8,
    kWideErrors = 16,
    kKnowsRsFec = 32,
    kRunsRsFec = 64,
    kRunsOtherFec = 128,  // Or none.
};

unsigned abilities_in(const Reply& class_port_info);
unsigned fec_ability_in(const Reply& port_info_extended);

// The unit of port_xmit_wait, less one. Absent if the query was not answered.
std::optional<uint8_t> tick_in(const Reply& port_samples_control);

// One counter in one attribute. A counter that comes in two widths has two.
struct CounterField {
    CounterKey key;
    uint8_t bits;
    Group group;
    const Attribute* attribute;
    MAD_FIELDS field;
    unsigned needs = 0;  // Abilities.
    uint8_t lane = 0;

    bool is_basic() const { return (group & kBasicGroups) != 0; }
    uint64_t maximum() const { return UINT64_MAX >> (64 - bits); }
    uint64_t value_in(const Reply& reply) const;
};

// Of two with one name, the wider comes later.
std::span<const CounterField> counter_fields();

struct CounterAttribute {
    const Attribute& attribute;
    unsigned groups;
    unsigned needs = 0;

    // No capability bit tells whether an agent has it.
    bool is_optional() const { return (groups & kBasicGroups) == 0; }
};

// Those that a port with these abilities may have for these groups.
std::vector<const CounterAttribute*> attributes_for(unsigned groups, unsigned abilities);

enum class Clearing { kEverything, kErrorsOnly };

// Turns a Get into the Set that clears those counters of a clearable attribute. With none to clear it stays a
// Get.
void make_clearing(Query& query, unsigned abilities, Clearing clearing);

}  // namespace rdmastat::mad
