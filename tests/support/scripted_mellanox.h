#pragma once

#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {

// Makes every node of a scripted fabric a healthy one of Mellanox, with optical cables. The layouts are those
// of mstflint's public description of the registers.
class ScriptedMellanox {
public:
    // What is asked for: a register's id, and its group, page or fan.
    using Page = std::pair<uint16_t, uint8_t>;
    static constexpr Page kGeneral{0, 0}, kFeatures{0x507f, 0}, kChip{0x900a, 0}, kLabel{0x9021, 0},
        kFanList{0x9001, 0}, kFanAlarms{0x9007, 0}, kBits{0x5008, 0x16}, kResent{0x5008, 0x22},
        kHistogram{0x5008, 0x23}, kOperation{0x5031, 0}, kTrouble{0x5031, 1}, kModule{0x5031, 3},
        kLastDown{0x5031, 6}, kLaneMap{0x5002, 0}, kPortNumber{0x500a, 0};
    static constexpr Page fan(uint8_t number) { return {0x9003, number}; }

    explicit ScriptedMellanox(ScriptedFabric& fabric);

    // `where` is "*", "leaf" or "leaf/2". A field is so many bits wide, at so many bits from the top.
    void plant(std::string where, Page page, size_t bit, size_t width, uint64_t value);
    void plant(const std::string& where, Page page, size_t bit, std::string_view text);
    void refuse(std::string where, Page page, uint16_t status);

    static Page page_of(const Exchange& exchange);

    // Switches then take only their chips' own port numbers, in which port N is 2N - 1. PLIB and PMLP always
    // do.
    bool has_own_numbers = false;
    uint16_t adapter_model = 0x101b;
    std::function<void(Exchange&)> tamper = [](Exchange&) {};

private:
    struct Plant {
        std::string where;
        Page page;
        size_t bit;
        size_t width;  // 0 for a status.
        uint64_t value;
    };

    void answer(Exchange& exchange) const;

    ScriptedFabric& fabric_;
    std::vector<Plant> plants_;
};

}  // namespace rdmastat::test
