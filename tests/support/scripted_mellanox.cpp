#include "tests/support/scripted_mellanox.h"

#include "base/text.h"

namespace rdmastat::test {
namespace {

constexpr size_t kRegister = 36;

void put_bits(mad::Datagram& bytes, size_t bit, size_t width, uint64_t value) {
    for (size_t place = bit + width; place-- > bit; value >>= 1) {
        const auto mask = static_cast<uint8_t>(0x80 >> place % 8);
        uint8_t& byte = bytes.at(place / 8);
        byte = static_cast<uint8_t>((value & 1) != 0 ? byte | mask : byte & ~mask);
    }
}

}  // namespace

ScriptedMellanox::ScriptedMellanox(ScriptedFabric& fabric) : fabric_(fabric) {
    fabric.tamper = [this](Exchange& exchange) {
        if (!exchange.is_lost) answer(exchange);
        tamper(exchange);
    };
    const auto set = [&](Page page, std::initializer_list<std::array<uint64_t, 3>> fields) {
        for (const auto& [bit, width, value] : fields) plant("*", page, bit, width, value);
    };
    set(kGeneral, {{224, 32, 3'000'000}, {544, 32, 31}, {576, 32, 2012}, {608, 32, 68}, {1024, 32, 1 << 20}});
    plant("*", kGeneral, 384, "MT_0000000063");
    for (const size_t feature : {0U, 30U, 43U, 51U, 54U, 66U}) plant("*", kFeatures, 447 - feature, 1, 1);
    set(kChip, {{48, 16, 55 * 8ULL}, {80, 16, 61 * 8ULL}, {112, 16, 100 * 8ULL}});
    plant("*", kLabel, 0, "MT2101X00001");
    set(kFanList, {{32, 16, 0b110}});
    set(fan(1), {{48, 16, 6000}});
    set(fan(2), {{48, 16, 7000}});
    // An hour at 200 Gb/s, with a raw BER of 1e-8.
    set(kBits, {{64, 64, 3'600'000}, {128, 64, 720'000'000'000'000}, {256, 64, 7'200'000}});
    for (size_t lane = 0; lane < 4; ++lane) {
        set(kLaneMap, {{24, 8, 4}, {44 + 32 * lane, 4, lane}});
        set(kBits, {{320 + 64 * lane, 64, 1'800'000}});
        set(kModule, {{704 + 16 * lane, 16, 1000}, {832 + 16 * lane, 16, 2000}, {960 + 16 * lane, 16, 4000}});
    }
    set(kBits, {{848, 16, 0x0801}, {880, 16, 0xff0f}, {912, 16, 0xff0f}});
    set(kOperation, {{288, 16, 12}});
    set(kResent, {{384, 64, 3}});
    set(kModule, {{96, 4, 2},
                  {104, 8, 20},
                  {672, 16, 45 * 256ULL},
                  {688, 16, 33'000},
                  {1088, 32, 80 << 24 | 0xf600},
                  {1120, 32, 36'000ULL << 16 | 30'000},
                  {1152, 32, 4000 << 16 | 100},
                  {1184, 32, 4000 << 16 | 200},
                  {1328, 8, 0x1f}});
    plant("*", kModule, 224, "Mellanox        ");
    plant("*", kModule, 352, "MFS1S00-H020E   ");
    plant("*", kModule, 544, "SN1             ");
}

void ScriptedMellanox::plant(std::string where, Page page, size_t bit, size_t width, uint64_t value) {
    plants_.push_back({std::move(where), page, bit, width, value});
}

void ScriptedMellanox::plant(const std::string& where, Page page, size_t bit, std::string_view text) {
    for (size_t i = 0; i < text.size(); ++i)
        plant(where, page, bit + 8 * i, 8, static_cast<uint8_t>(text[i]));
}

void ScriptedMellanox::refuse(std::string where, Page page, uint16_t status) {
    plant(std::move(where), page, 0, 0, status);
}

ScriptedMellanox::Page ScriptedMellanox::page_of(const Exchange& exchange) {
    const mad::Datagram& request = exchange.request;
    const auto id = static_cast<uint16_t>(get(request, 20, 4));
    return {id,
            id == kBits.first ? request[kRegister + 3] : request[kRegister + (id == kModule.first ? 7 : 0)]};
}

void ScriptedMellanox::answer(Exchange& exchange) const {
    const ScriptedNode& node = fabric_.nodes[exchange.node];
    mad::Datagram& reply = exchange.reply.bytes;
    if (exchange.request[1] != 0x0a) {
        if (exchange.is_performance || exchange.attribute != 0x11) return;
        put(reply, 64 + 30, 2, node.is_switch ? 0xd2f0 : adapter_model);
        return put(reply, 64 + 37, 3, 0x2c9);
    }
    put(reply, 4, 2, 0);
    const Page page = page_of(exchange);
    unsigned port = exchange.request[kRegister + 1];
    if (node.is_switch && port != 0) {
        const bool is_own = exchange.request[kRegister + 2] >> 6 == 0;
        const bool wants_own = has_own_numbers || page == kLaneMap || page == kPortNumber;
        if (is_own != wants_own || (is_own && port % 2 == 0)) return put(reply, 4, 2, 0x1c);
        if (is_own) port = (port + 1) / 2;
        if (page == kPortNumber) put_bits(reply, 8 * kRegister + 22, 10, port);
    }
    const std::string here = cat(node.description, '/', port);
    for (const Plant& planted : plants_) {
        if (planted.page != page ||
            (planted.where != "*" && planted.where != node.description && planted.where != here))
            continue;
        if (planted.width == 0) put(reply, 4, 2, planted.value);
        put_bits(reply, 8 * (page == kGeneral ? 32 : kRegister) + planted.bit, planted.width, planted.value);
    }
}

}  // namespace rdmastat::test
