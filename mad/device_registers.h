#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What a switch or an adapter of Mellanox says about itself. A value that cannot be true is absent.
namespace rdmastat::mad {

struct Reply;

// One reading of a register.
struct Register {
    std::string_view name;
    uint16_t id;
    uint64_t index = 0;     // As Query::register_index.
    uint64_t selector = 0;  // Those of its bits that choose between layouts.

    // False for a reply in another layout. Firmware need not repeat the choice.
    bool is_layout_of(const Reply& reply) const;
};

// Whether a refusal is for the index, and not for the register as a whole.
bool is_bad_parameter(const Reply& reply);

struct GeneralInfo {
    uint16_t device = 0;
    std::optional<uint32_t> uptime;  // In seconds.
    std::optional<std::string> firmware;
    std::optional<std::string> psid;
    bool has_registers = false;
};

GeneralInfo general_info_in(const Reply& reply);

// Major, minor and sub-minor as the kernel's fw_ver has them. Absent if they are no version.
std::optional<std::string> firmware_text(const std::array<uint64_t, 3>& parts);

// "Quantum-2", or "device 0x1234".
std::string model_name(uint16_t device);

// ConnectX-6, BlueField-2, Quantum and what came after them.
bool is_hdr_or_later(uint16_t device);

// Whether such an adapter's ports, if it has several, are the planes of one.
bool has_planes(uint16_t device);

inline constexpr Register kLabelRegister{"MSGI", 0x9021};

struct ProductLabel {
    std::optional<std::string> serial;
    std::optional<std::string> part;
};

ProductLabel label_in(const Reply& reply);

// Of the chip, which is sensor 0.
inline constexpr Register kTemperatureRegister{"MTMP", 0x900a};

// In °C. A higher reading cannot be true.
inline constexpr double kHottestChip = 150;
struct ChipTemperature {
    std::optional<double> now;
    std::optional<double> highest;
    std::optional<double> limit;
    bool is_nonsense = false;  // As against a sensor that is not there.
};

ChipTemperature temperature_in(const Reply& reply);

inline constexpr Register kFanListRegister{"MFCR", 0x9001};
inline constexpr Register kFanAlarmRegister{"FORE", 0x9007};
inline constexpr uint8_t kMostFans = 16;

Register fan_speed_register(uint8_t fan);

// A bit for each fan.
uint16_t fans_in(const Reply& list);
uint16_t slow_fans_in(const Reply& alarms);

std::optional<uint16_t> rpm_in(const Reply& speed);

}  // namespace rdmastat::mad
