#include "mad/device_registers.h"

#include <algorithm>

#include "base/text.h"
#include "mad/vendor_fields.h"

namespace rdmastat::mad {
namespace {

std::optional<std::string> firmware_in(const VendorFields& fields) {
    std::array parts{fields.at(544, 32), fields.at(576, 32), fields.at(608, 32)};
    if (std::ranges::max(parts) == 0) parts = {fields.at(264, 8), fields.at(272, 8), fields.at(280, 8)};
    return firmware_text(parts);
}

}  // namespace

std::optional<std::string> firmware_text(const std::array<uint64_t, 3>& parts) {
    if (std::ranges::max(parts) == 0 || std::ranges::max(parts) >= UINT16_MAX) return std::nullopt;
    const std::string last = cat(parts[2]);
    return cat(parts[0], '.', parts[1], '.', std::string(4 - std::min<size_t>(4, last.size()), '0'), last);
}

bool Register::is_layout_of(const Reply& reply) const {
    const uint64_t choice = VendorFields(reply).at(0, 64) & selector;
    return choice == 0 || choice == (index & selector);
}

bool is_bad_parameter(const Reply& reply) {
    return reply.result == Result::kRefused &&
           field_of(reply.bytes, 0, IB_MAD_STATUS_F) == IB_MAD_STS_INV_ATTR_VALUE;
}

GeneralInfo general_info_in(const Reply& reply) {
    const VendorFields fields(reply, kMellanoxAgent.data_offset);
    const auto uptime = static_cast<uint32_t>(fields.at(224, 32));
    return {.device = static_cast<uint16_t>(fields.at(16, 16)),
            .uptime = uptime > 0 && uptime < UINT32_MAX ? std::optional(uptime) : std::nullopt,
            .firmware = firmware_in(fields),
            .psid = fields.text_at(384, 128),
            .has_registers = (fields.at(1024, 32) >> 20 & 1) != 0};
}

std::string model_name(uint16_t device) {
    constexpr std::pair<uint16_t, std::string_view> kModels[] = {
        {0x1003, "ConnectX-3"}, {0x1007, "ConnectX-3 Pro"}, {0x1011, "Connect-IB"},  {0x1013, "ConnectX-4"},
        {0x1017, "ConnectX-5"}, {0x1019, "ConnectX-5 Ex"},  {0x101b, "ConnectX-6"},  {0x1021, "ConnectX-7"},
        {0x1023, "ConnectX-8"}, {0x1025, "ConnectX-9"},     {0xa2d6, "BlueField-2"}, {0xa2dc, "BlueField-3"},
        {0xc738, "SwitchX"},    {0xcb20, "Switch-IB"},      {0xcf08, "Switch-IB 2"}, {0xd2f0, "Quantum"},
        {0xd2f2, "Quantum-2"},  {0xd2f4, "Quantum-3"}};
    const auto* found = std::ranges::find(kModels, device, [](const auto& model) { return model.first; });
    return found != std::end(kModels) ? std::string(found->second) : "device 0x" + hex(device, 4);
}

bool is_hdr_or_later(uint16_t device) {
    return (device >= 0x101b && device <= 0x10ff) || (device >= 0xa2d6 && device <= 0xa2ff) ||
           (device >= 0xd2f0 && device <= 0xd2ff);
}

// ConnectX-8 and ConnectX-9.
bool has_planes(uint16_t device) { return device == 0x1023 || device == 0x1025; }

ProductLabel label_in(const Reply& reply) {
    const VendorFields fields(reply);
    return {fields.text_at(0, 192), fields.text_at(256, 160)};
}

ChipTemperature temperature_in(const Reply& reply) {
    const VendorFields fields(reply);
    const auto celsius = [&](size_t bit, double least) -> std::optional<double> {
        const double value = fields.signed_at(bit) / 8;
        return value > least && value <= kHottestChip ? std::optional(value) : std::nullopt;
    };
    // A chip that runs is never frozen, and no maker warns of 50 °C.
    const std::optional<double> now = celsius(48, 0);
    return {now, celsius(80, 0), celsius(112, 50), !now && fields.at(48, 16) != 0};
}

Register fan_speed_register(uint8_t fan) { return {"MFSM", 0x9003, uint64_t{fan} << 56}; }

uint16_t fans_in(const Reply& list) { return static_cast<uint16_t>(VendorFields(list).at(32, 16)); }

uint16_t slow_fans_in(const Reply& alarms) { return static_cast<uint16_t>(VendorFields(alarms).at(0, 16)); }

std::optional<uint16_t> rpm_in(const Reply& speed) {
    const auto rpm = static_cast<uint16_t>(VendorFields(speed).at(48, 16));
    return rpm < UINT16_MAX ? std::optional(rpm) : std::nullopt;
}

}  // namespace rdmastat::mad
