#pragma once

#include "mad/device_registers.h"
#include "model/signal.h"

// What a port of Mellanox says about its link and its cable.
namespace rdmastat::mad {

inline constexpr Register kPortFeaturesRegister{"PCAM", 0x507f};

// Where a device does not list them, all but the unit is worth a try.
struct PortFeatures {
    bool has_bit_counts = true;
    bool has_diagnosis = true;  // PDDR.
    bool has_symbol_ber = true;
    bool has_effective_errors = true;
    bool has_most_retries = true;
    bool has_microwatts = false;
};

PortFeatures port_features_in(const Reply& reply);

// A switch's chip numbers its ports in its own way, and also takes InfiniBand's numbers.
struct RegisterPort {
    uint16_t number = 0;
    bool is_chips_own = false;
    uint8_t plane = 0;  // From 1, or 0 for the whole port.
};

// Gives the InfiniBand number of one of the chip's own.
Register port_number_register(uint16_t own_number);
uint16_t port_number_in(const Reply& reply);

enum class CountGroup : uint8_t { kBits = 0x16, kRetransmissions = 0x22, kHistogram = 0x23 };
enum class DiagnosisPage : uint8_t { kOperation = 0, kTrouble = 1, kModule = 3, kLastDown = 6 };

Register port_register(RegisterPort port, CountGroup group);
Register port_register(RegisterPort port, DiagnosisPage page, const PortFeatures& features);

// Absent if they cannot be true. All is absent in the counts of a port that counts nothing.
std::optional<BitCounts> bit_counts_in(const Reply& reply, const PortFeatures& features, size_t lanes);

// The counters of CountGroup::kRetransmissions, in their order.
inline constexpr std::string_view kRetransmissionCounters[] = {
    "plr_rcv_codes",   "plr_rcv_code_err",     "plr_rcv_uncorrectable_code",
    "plr_xmit_codes",  "plr_xmit_retry_codes", "plr_xmit_retry_events",
    "plr_sync_events", "plr_codes_loss",       "plr_xmit_retry_events_max"};

std::vector<uint64_t> retransmission_counters_in(const Reply& reply, const PortFeatures& features);

// How often the other end has asked for something to be sent again.
uint64_t retransmissions_in(const Reply& reply);

std::vector<uint64_t> histogram_in(const Reply& reply);

void add_fec(LinkSignal& signal, const Reply& operation);

// Absent if the port does not know what is plugged in. Its lanes are all of the module's, which two or more
// ports may share.
std::optional<Module> module_in(const Reply& reply, const PortFeatures& features);

// It takes only the chip's own numbers.
Register lane_map_register(RegisterPort port);

// Of a module's lanes, those that the first `lanes` of the port use, in the port's order. Empty if the map
// does not tell.
std::vector<Module::Lane> own_lanes_in(const Reply& map, const std::vector<Module::Lane>& all, size_t lanes);

// Whether a port with so many lanes leaves none of the module to another.
bool fills_module(const Reply& module, size_t lanes);

void add_trouble(LinkSignal& signal, const Reply& reply);

// In words. Absent if the link has not fallen.
std::optional<std::string> last_down_in(const Reply& reply);

}  // namespace rdmastat::mad
