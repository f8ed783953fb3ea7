#include "mad/port_registers.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "mad/vendor_fields.h"

namespace rdmastat::mad {
namespace {

constexpr size_t kMostLanes = 8;

uint64_t index_of(RegisterPort port) {
    const uint64_t number = port.number;
    return (number & 0xff) << 48 | uint64_t{!port.is_chips_own} << 46 | (number >> 8 & 3) << 44;
}

// As PDDR and PMLP have it. PPCNT has the plane elsewhere.
uint64_t index_with_plane(RegisterPort port) { return index_of(port) | uint64_t{port.plane} << 40; }

// A coefficient times a negative power of ten. 15e-255 stands for no errors.
std::optional<double> reported_ber(const VendorFields& fields, size_t bit) {
    const uint64_t magnitude = fields.at(bit, 8);
    const uint64_t coefficient = fields.at(bit + 12, 4);
    if (magnitude == UINT8_MAX) return 0;
    const std::optional<double> rate = to_real(cat(coefficient, "e-", magnitude));
    return rate > 0 && rate < 1 ? rate : std::nullopt;
}

// In whole dBm, darkness may be any very low number.
double power_in(const VendorFields& fields, size_t bit, const PortFeatures& features) {
    if (features.has_microwatts) return dbm_of_microwatts(static_cast<double>(fields.at(bit, 16)));
    return std::max(fields.signed_at(bit), dbm_of_microwatts(0));
}

void add_measurements(Module& module, const VendorFields& fields, const PortFeatures& features) {
    enum Measure : unsigned { kTemperature = 1, kVoltage = 2, kSent = 4, kReceived = 8, kBias = 16 };
    // Older firmware leaves the mask at 0, and then a module that measures has a supply voltage.
    const uint64_t mask = fields.at(1328, 8) != 0    ? fields.at(1328, 8)
                          : fields.at(688, 16) == 0  ? 0
                          : fields.at(1152, 64) == 0 ? uint64_t{kTemperature | kVoltage}
                                                     : UINT8_MAX;
    const auto if_measured = [&](Measure measure, auto value) {
        return (mask & measure) != 0 ? std::optional(value) : std::nullopt;
    };
    const auto celsius = [&](size_t bit) { return fields.signed_at(bit) / 256; };
    const auto volts = [&](size_t bit) { return static_cast<double>(fields.at(bit, 16)) / 10'000; };
    const auto dbm = [&](size_t bit) { return power_in(fields, bit, features); };
    const auto range = [](auto unit, size_t bit) { return Module::Range{unit(bit + 16), unit(bit)}; };
    module.temperature = if_measured(kTemperature, celsius(672));
    module.temperature_limits = if_measured(kTemperature, range(celsius, 1088));
    module.voltage = if_measured(kVoltage, volts(688));
    module.voltage_limits = if_measured(kVoltage, range(volts, 1120));
    module.rx_limits = if_measured(kReceived, range(dbm, 1152));
    module.tx_limits = if_measured(kSent, range(dbm, 1184));
    if ((mask & (kSent | kReceived | kBias)) == 0) return;
    module.lanes.resize(kMostLanes);
    for (size_t lane = 0; lane < module.lanes.size(); ++lane) {
        const uint64_t microamperes = 2 * fields.at(960 + 16 * lane, 16) << fields.at(1300, 2);
        module.lanes[lane] = {if_measured(kReceived, dbm(704 + 16 * lane)),
                              if_measured(kSent, dbm(832 + 16 * lane)),
                              if_measured(kBias, static_cast<double>(microamperes) / 1000)};
    }
}

struct Codes {
    uint16_t first;
    uint16_t last;
    char words[48];  // A pointer would have to be relocated at the start of every command.
    bool is_bad_signal = false;
};

constexpr Codes kTroubles[] = {{1, 1, "it was shut down by a command"},
                               {2, 4, "the negotiation fails"},
                               {5, 8, "the training fails"},
                               {9, 13, "the two ends disagree"},
                               {14, 14, "the other end reports a fault"},
                               {15, 15, "the signal is bad", true},
                               {16, 16, "the cable's protocol does not fit the port"},
                               {17, 17, "the signal is bad", true},
                               {24, 32, "the cable's protocol does not fit the port"},
                               {34, 35, "its speed was lowered"},
                               {38, 39, "the negotiation fails"},
                               {42, 42, "the signal is bad", true},
                               {48, 49, "the signal is bad", true},
                               {52, 52, "the signal is bad", true},
                               {57, 57, "no signal arrives"},
                               {60, 60, "the negotiation fails"},
                               {62, 66, "the training fails"},
                               {69, 69, "the negotiation fails"},
                               {70, 70, "the BER is too high", true},
                               {128, 128, "the firmware is still looking"},
                               {1023, 1023, "the firmware does not know"},
                               {1024, 1024, "no cable is plugged in"},
                               {1025, 1025, "the cable is not supported"},
                               {1026, 1026, "the module's I2C bus is stuck"},
                               {1027, 1027, "the module's EEPROM is bad"},
                               {1029, 1029, "the cable is not supported"},
                               {1030, 1030, "the module is too hot"},
                               {1031, 1031, "the module is shorted"},
                               {1032, 1032, "the module needs more power than the port has"},
                               {1033, 1034, "it was shut down by the management"},
                               {1035, 1035, "the system has no power left for the module"},
                               {1040, 1040, "the PCIe slot has no power left for the module"},
                               {1042, 1042, "the module has a fault"},
                               {1047, 1048, "the module has a fault"},
                               {1050, 1053, "the module fails to start"}};

constexpr Codes kDownReasons[] = {{1, 1, "for no known reason"},
                                  {2, 2, "the BER was high"},
                                  {3, 6, "lock or alignment was lost"},
                                  {10, 10, "a retransmission timed out"},
                                  {11, 11, "the heartbeat stopped"},
                                  {12, 12, "no credits arrived"},
                                  {13, 13, "too many packets were damaged"},
                                  {14, 14, "the receive buffer overran"},
                                  {15, 18, "by a command"},
                                  {20, 20, "the other end reported a fault"},
                                  {22, 22, "by a command"},
                                  {23, 23, "the cable was unplugged"},
                                  {25, 25, "the cable was too hot"},
                                  {27, 27, "the module needed more power than the port has"},
                                  {28, 30, "the BER passed the firmware's limit"},
                                  {31, 31, "no credits arrived"},
                                  {32, 37, "the peer went down"},
                                  {39, 39, "too much had to be sent again"},
                                  {43, 43, "it had to recover too often"},
                                  {45, 45, "too much had to be sent again"},
                                  {47, 47, "the symbol error rate was high"},
                                  {60, 60, "the module reset itself"}};

const Codes* row_for(std::span<const Codes> table, uint64_t code) {
    const auto found =
        std::ranges::find_if(table, [&](const Codes& row) { return code >= row.first && code <= row.last; });
    return found != table.end() ? &*found : nullptr;
}

// The number stays, since the vendor's support asks for it.
std::string words_for(std::span<const Codes> table, uint64_t code) {
    const Codes* row = row_for(table, code);
    return row != nullptr ? cat(std::string_view(row->words), " (code ", code, ')') : cat("code ", code);
}

}  // namespace

PortFeatures port_features_in(const Reply& reply) {
    const VendorFields fields(reply);
    if (fields.at(320, 64) == 0 && fields.at(384, 64) == 0) return {};
    const auto has = [&](size_t bit) { return fields.at(447 - bit, 1) != 0; };
    return {has(0), has(43), has(51), has(54), has(30), has(66)};
}

Register port_number_register(uint16_t own_number) { return {"PLIB", 0x500a, index_of({own_number, true})}; }

uint16_t port_number_in(const Reply& reply) { return static_cast<uint16_t>(VendorFields(reply).at(22, 10)); }

Register port_register(RegisterPort port, CountGroup group) {
    // Without this bit, 255 stands for all ports.
    const uint64_t is_one_port = uint64_t{(port.number & 0xff) == 0xff} << 30;
    return {"PPCNT", 0x5008,
            index_of(port) | static_cast<uint64_t>(group) << 32 | is_one_port | uint64_t{port.plane} << 8,
            uint64_t{0x3f} << 32};
}

Register port_register(RegisterPort port, DiagnosisPage page, const PortFeatures& features) {
    const bool in_microwatts = page == DiagnosisPage::kModule && features.has_microwatts;
    return {"PDDR", 0x5031,
            index_with_plane(port) | uint64_t{in_microwatts} << 29 | static_cast<uint64_t>(page), 0xff};
}

std::optional<BitCounts> bit_counts_in(const Reply& reply, const PortFeatures& features, size_t lanes) {
    const VendorFields fields(reply);
    BitCounts counts;
    const uint64_t bits = fields.at(128, 64);
    const uint64_t symbol_errors = fields.at(192, 64);
    uint64_t lane_sum = 0;
    bool is_sensible = true;
    for (size_t lane = 0; lane < std::min(lanes, kMostLanes); ++lane) {
        const uint64_t errors = counts.lane_errors.emplace_back(fields.at(320 + 64 * lane, 64));
        is_sensible = is_sensible && errors <= bits - lane_sum;
        lane_sum += errors;
    }
    // Without FEC nothing is corrected, and some chips count no lanes.
    const uint64_t raw_errors = std::max(lane_sum, fields.at(256, 64));
    if (lane_sum == 0 && raw_errors > 0) counts.lane_errors.clear();
    counts.errors = {
        {raw_errors, features.has_effective_errors ? fields.at(1056, 64) : symbol_errors, symbol_errors}};
    if (!is_sensible || bits == UINT64_MAX || std::ranges::max(counts.errors.values) > bits)
        return std::nullopt;
    if (bits == 0) return BitCounts{};
    counts.seconds = static_cast<double>(fields.at(64, 64)) / 1000;
    counts.counted_bits = bits;
    counts.bits = static_cast<double>(bits);
    counts.reported = {{reported_ber(fields, 848), reported_ber(fields, 880),
                        features.has_symbol_ber ? reported_ber(fields, 912) : std::nullopt}};
    return counts;
}

std::vector<uint64_t> retransmission_counters_in(const Reply& reply, const PortFeatures& features) {
    std::vector<uint64_t> values(std::size(kRetransmissionCounters) - (features.has_most_retries ? 0 : 1));
    for (size_t i = 0; i < values.size(); ++i) values[i] = VendorFields(reply).at(64 + 64 * i, 64);
    return values;
}

uint64_t retransmissions_in(const Reply& reply) { return VendorFields(reply).at(384, 64); }

std::vector<uint64_t> histogram_in(const Reply& reply) {
    constexpr size_t kBins = 21;
    std::vector<uint64_t> bins(kBins);
    for (size_t bin = 0; bin < kBins; ++bin) bins[bin] = VendorFields(reply).at(64 + 64 * bin, 64);
    while (!bins.empty() && bins.back() == 0) bins.pop_back();
    return bins;
}

void add_fec(LinkSignal& signal, const Reply& operation) {
    constexpr std::array kNames{"none",        "Fire code",   "RS(528,514)", "RS(271,257)", "RS(544,514)",
                                "RS(546,516)", "RS(544,514)", "RS(544,514)", "RS(546,516)", "RS(272,258)",
                                "RS(272,258)", "RS(544,514)", "RS(544,514)", "RS(271,257)", "RS(272,258)",
                                "RS(272,258)", "RS(288,258)", "RS(288,258)", "RS(288,258)"};
    const uint64_t code = VendorFields(operation).at(288, 16);
    signal.fec = code < kNames.size() ? kNames.at(code) : cat("mode ", code);
    signal.retransmits = code == 5 || code == 8 || (code >= 11 && code <= 18);
}

std::optional<Module> module_in(const Reply& reply, const PortFeatures& features) {
    using Kind = Module::Kind;
    constexpr std::array kKinds{Kind::kUnknown,    Kind::kActive,        Kind::kOptical,
                                Kind::kCopper,     Kind::kUnplugged,     Kind::kCopper,
                                Kind::kCoPackaged, Kind::kOpticalEngine, Kind::kExternalLaser};
    const VendorFields fields(reply);
    Module module;
    if (const uint64_t kind = fields.at(96, 4); kind < kKinds.size()) module.kind = kKinds.at(kind);
    if (module.kind == Kind::kUnplugged) return module;
    module.vendor = fields.text_at(224, 128);
    module.part = fields.text_at(352, 128);
    module.revision = fields.text_at(480, 32);
    module.serial = fields.text_at(544, 128);
    if (module.kind == Kind::kUnknown && !module.vendor && !module.serial) return std::nullopt;

    const uint64_t form = fields.at(112, 8);
    const auto length = static_cast<uint8_t>(fields.at(104, 8));
    if (length > 0) module.length_m = (form >= 5 && form <= 8) || form == 10 ? cmis_length_m(length) : length;
    if (module.kind != Kind::kCopper) add_measurements(module, fields, features);
    module.drop_nonsense();
    return module;
}

Register lane_map_register(RegisterPort port) { return {"PMLP", 0x5002, index_with_plane(port)}; }

std::vector<Module::Lane> own_lanes_in(const Reply& map, const std::vector<Module::Lane>& all, size_t lanes) {
    const VendorFields fields(map);
    const uint64_t width = fields.at(24, 8);
    if (width > kMostLanes) return {};
    const bool receives_apart = fields.at(0, 1) != 0;
    std::vector<Module::Lane> own;
    for (size_t lane = 0; lane < std::min<size_t>(width, lanes); ++lane) {
        const uint64_t sending = fields.at(44 + 32 * lane, 4);
        const uint64_t receiving = receives_apart ? fields.at(36 + 32 * lane, 4) : sending;
        const bool is_same_module = fields.at(56 + 32 * lane, 8) == fields.at(56, 8);
        if (std::max(sending, receiving) >= all.size() || !is_same_module) return {};
        own.push_back({all[receiving].rx_dbm, all[sending].tx_dbm, all[sending].bias_ma});
    }
    return own;
}

bool fills_module(const Reply& module, size_t lanes) {
    const uint64_t form = VendorFields(module).at(112, 8);
    const bool is_qsfp = form == 0 || form == 1 || form == 7;
    return lanes >= (is_qsfp ? 4 : kMostLanes);
}

void add_trouble(LinkSignal& signal, const Reply& reply) {
    const VendorFields fields(reply);
    const uint64_t code = fields.at(112, 16);
    if (code == 0) return;
    const std::optional<std::string> text = fields.text_at(160, 1600);
    signal.trouble = words_for(kTroubles, code) + (text ? cat("; the firmware says \"", *text, '"') : "");
    const Codes* row = row_for(kTroubles, code);
    signal.is_called_bad = row != nullptr && row->is_bad_signal;
}

std::optional<std::string> last_down_in(const Reply& reply) {
    constexpr uint64_t kRemoteSide = 2;
    const VendorFields fields(reply);
    std::vector<std::string> reasons;
    if (const uint64_t code = fields.at(120, 8)) reasons.push_back("here: " + words_for(kDownReasons, code));
    if (const uint64_t code = fields.at(152, 8))
        reasons.push_back("at the other end: " + words_for(kDownReasons, code));
    // The side that took it down comes first.
    if (fields.at(92, 4) == kRemoteSide) std::ranges::reverse(reasons);
    return reasons.empty() ? std::nullopt : std::optional(join(reasons, "; "));
}

}  // namespace rdmastat::mad
