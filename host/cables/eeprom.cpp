#include "host/cables/eeprom.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::host {
namespace {

// Some bytes of one page, under the offsets that the specifications give them.
class EepromPart {
public:
    EepromPart(const EepromReader& read, uint8_t page, uint8_t first, uint8_t last) : first_(first) {
        const auto length = static_cast<uint8_t>(last - first + 1);
        bytes_ = read(page, first, length);
        // That is how mlx5 tells of a read that failed.
        if (bytes_.size() != length) throw Error("it did not answer");
    }

    uint8_t byte(size_t offset) const { return bytes_.at(offset - first_); }
    bool bit(size_t offset, int number) const { return (byte(offset) >> number & 1) != 0; }
    uint16_t word(size_t offset) const { return static_cast<uint16_t>(byte(offset) << 8 | byte(offset + 1)); }

    std::optional<std::string> text(size_t offset, size_t length = 16) const {
        std::string field;
        for (size_t i = 0; i < length; ++i) field += static_cast<char>(byte(offset + i));
        return padded_text(field);
    }

    double celsius(size_t offset) const { return static_cast<int16_t>(word(offset)) / 256.0; }
    double volts(size_t offset) const { return word(offset) / 1e4; }
    double dbm(size_t offset) const { return dbm_of_microwatts(word(offset) / 10.0); }
    double milliamperes(size_t offset) const { return word(offset) / 500.0; }

    // The high alarm comes first.
    Module::Range limits(size_t offset, double (EepromPart::*value)(size_t) const) const {
        return {(this->*value)(offset + 2), (this->*value)(offset)};
    }

private:
    size_t first_;
    std::vector<uint8_t> bytes_;
};

// A module that lacks a sensor leaves its bytes at 0.
void take_sensors(const EepromPart& part, size_t temperature, size_t voltage, Module& module) {
    if (part.word(temperature) != 0) module.temperature = part.celsius(temperature);
    if (part.word(voltage) != 0) module.voltage = part.volts(voltage);
}

// Both layouts have the same codes for the transmitter's technology, and for the connector.
Module::Kind module_kind_of(uint8_t technology, uint8_t connector) {
    constexpr uint8_t kNotSeparable = 0x23;
    if (technology == 0x0a || technology == 0x0b) return Module::Kind::kCopper;
    return connector == kNotSeparable || (technology >= 0x0c && technology <= 0x0f) ? Module::Kind::kActive
                                                                                    : Module::Kind::kOptical;
}

bool has_lasers(uint8_t technology) { return technology < 0x0a || technology == 0x10 || technology == 0x11; }

void read_sff8636(const EepromReader& read, const EepromPart& head, std::optional<Module>& result) {
    const EepromPart identity(read, 0, 130, 220);
    const auto technology = static_cast<uint8_t>(identity.byte(147) >> 4);
    Module& module = result.emplace(Module{});
    module.kind = module_kind_of(technology, identity.byte(130));
    module.vendor = identity.text(148);
    module.part = identity.text(168);
    module.revision = identity.text(184, 2);
    module.serial = identity.text(196);
    // Where the fibre can be unplugged, this byte is the module's reach.
    if (module.kind != Module::Kind::kOptical && identity.byte(146) > 0) module.length_m = identity.byte(146);
    if (module.kind == Module::Kind::kCopper) return;
    if (head.bit(2, 0)) throw Error("it is not ready");

    const EepromPart levels(read, 0, 22, 57);
    take_sensors(levels, 22, 26, module);
    const bool measures_tx = identity.bit(220, 2);
    for (size_t i = 0; has_lasers(technology) && i < 4; ++i) {
        module.lanes.push_back({levels.dbm(34 + 2 * i),
                                measures_tx ? std::optional(levels.dbm(50 + 2 * i)) : std::nullopt,
                                levels.milliamperes(42 + 2 * i)});
    }
    if (head.bit(2, 2)) return;  // It has only page 0.

    const EepromPart alarms(read, 3, 128, 195);
    module.temperature_limits = alarms.limits(128, &EepromPart::celsius);
    module.voltage_limits = alarms.limits(144, &EepromPart::volts);
    if (has_lasers(technology)) module.rx_limits = alarms.limits(176, &EepromPart::dbm);
    if (has_lasers(technology) && measures_tx) module.tx_limits = alarms.limits(192, &EepromPart::dbm);
}

void read_cmis(const EepromReader& read, const EepromPart& head, std::optional<Module>& result) {
    const EepromPart identity(read, 0, 129, 212);
    const uint8_t technology = identity.byte(212);
    Module& module = result.emplace(Module{});
    module.kind = module_kind_of(technology, identity.byte(203));
    module.vendor = identity.text(129);
    module.part = identity.text(148);
    module.revision = identity.text(164, 2);
    module.serial = identity.text(166);
    module.length_m = cmis_length_m(identity.byte(202));
    if (head.bit(2, 7)) return;  // It has only page 0, and no sensors.

    take_sensors(EepromPart(read, 0, 14, 17), 14, 16, module);
    const EepromPart alarms(read, 2, 128, 195);
    module.temperature_limits = alarms.limits(128, &EepromPart::celsius);
    module.voltage_limits = alarms.limits(136, &EepromPart::volts);
    if (!has_lasers(technology)) return;

    const EepromPart monitors(read, 1, 160, 160);
    const bool measures_tx = monitors.bit(160, 1);
    const bool measures_rx = monitors.bit(160, 2);
    const int bias_shift = monitors.byte(160) >> 3 & 3;
    const bool measures_bias = monitors.bit(160, 0) && bias_shift < 3;
    if (!measures_tx && !measures_rx && !measures_bias) return;
    if (measures_tx) module.tx_limits = alarms.limits(176, &EepromPart::dbm);
    if (measures_rx) module.rx_limits = alarms.limits(192, &EepromPart::dbm);

    // A twin module serves two interfaces, and the kernel does not say which half is whose. Its first
    // application has the fibres of one half. Those past them that it lacks are blank.
    const size_t fibres = EepromPart(read, 0, 88, 88).byte(88) & 0x0fU;
    const EepromPart levels(read, 0x11, 154, 201);
    const auto is_blank = [&](size_t i) {
        return std::ranges::all_of(std::array<size_t, 3>{154, 170, 186}, [&](size_t first) {
            return levels.word(first + 2 * i) == 0 || levels.word(first + 2 * i) == UINT16_MAX;
        });
    };
    size_t lanes = 8;
    while (fibres > 0 && lanes > fibres && is_blank(lanes - 1)) --lanes;
    module.lanes.resize(lanes);
    for (size_t i = 0; i < module.lanes.size(); ++i) {
        Module::Lane& lane = module.lanes[i];
        if (measures_tx) lane.tx_dbm = levels.dbm(154 + 2 * i);
        if (measures_bias) lane.bias_ma = levels.milliamperes(170 + 2 * i) * (1 << bias_shift);
        if (measures_rx) lane.rx_dbm = levels.dbm(186 + 2 * i);
    }
}

// A link falls when one of its lanes goes dark. So on one that is up such a lane is spare, as with a
// breakout.
void drop_spare_lanes(std::vector<Module::Lane>& lanes) {
    constexpr double kDarkDbm = -30;
    for (Module::Lane& lane : lanes) {
        if (lane.rx_dbm.value_or(lane.tx_dbm.value_or(0)) <= kDarkDbm) lane = {};
        // With light coming in, the lane is in use, and so it is the sensor that is dark.
        if (lane.tx_dbm.value_or(0) <= kDarkDbm) lane.tx_dbm.reset();
    }
    while (!lanes.empty() && !lanes.back().rx_dbm && !lanes.back().tx_dbm && !lanes.back().bias_ma)
        lanes.pop_back();
}

}  // namespace

void read_module(const EepromReader& read, bool is_link_up, LinkSignal& signal) {
    const EepromPart head(read, 0, 0, 2);
    const uint8_t type = head.byte(0);
    const bool is_cmis = type == 0x18 || type == 0x19 || type == 0x1e;
    if (!is_cmis && type != 0x0c && type != 0x0d && type != 0x11)
        throw Error(cat("its type, 0x", hex(type, 2), ", is neither SFF-8636 nor CMIS"));
    try {
        (is_cmis ? read_cmis : read_sff8636)(read, head, signal.module);
    } catch (const Error& error) {
        if (!signal.module) throw;
        signal.unread.push_back(cat("some of the module's levels or limits cannot be read: ", error.what()));
    }
    if (!signal.module) return;
    signal.module->drop_nonsense();
    if (is_link_up) drop_spare_lanes(signal.module->lanes);
}

}  // namespace rdmastat::host
