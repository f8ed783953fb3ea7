#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What one end of a link knows of its cable, and of the bits that arrive through it. What it does not say is
// absent.
namespace rdmastat {

// The plug at that end, with the values of its EEPROM.
struct Module {
    enum class Kind : uint8_t {
        kUnknown,
        kCopper,
        kActive,
        kOptical,
        kUnplugged,
        kCoPackaged,
        kOpticalEngine,
        kExternalLaser
    };

    // Its maker's alarm limits.
    struct Range {
        double low = 0;
        double high = 0;
    };
    struct Lane {
        std::optional<double> rx_dbm;
        std::optional<double> tx_dbm;
        std::optional<double> bias_ma;
    };

    Kind kind = Kind::kUnknown;
    std::optional<std::string> vendor;
    std::optional<std::string> part;
    std::optional<std::string> revision;
    std::optional<std::string> serial;
    std::optional<double> length_m;
    std::optional<double> temperature;  // °C
    std::optional<double> voltage;
    std::optional<Range> temperature_limits;
    std::optional<Range> voltage_limits;
    std::optional<Range> rx_limits;
    std::optional<Range> tx_limits;
    std::vector<Lane> lanes;  // Those that the link uses.

    // Makes absent what no module can have, as an erased or misread EEPROM gives.
    void drop_nonsense();
};

std::string_view name_of(Module::Kind kind);

// No light at all is -40 dBm, the least that a module can tell.
double dbm_of_microwatts(double microwatts);

// The length in the one byte that CMIS has for it. Absent for 0, which stands for a fibre that can be
// unplugged.
std::optional<double> cmis_length_m(uint8_t code);

// A field that is padded with spaces or NULs. Absent if it is blank, or not ASCII text.
std::optional<std::string> padded_text(std::string_view field);

// Where errors are counted: before FEC, after it, and after the link's retransmissions too.
enum class Stage : uint8_t { kRaw, kEffective, kSymbol };
inline constexpr Stage kStages[] = {Stage::kRaw, Stage::kEffective, Stage::kSymbol};

std::string_view name_of(Stage stage);

template <class Value>
struct ByStage {
    std::array<std::optional<Value>, std::size(kStages)> values = {};

    std::optional<Value>& operator[](Stage stage) { return values.at(static_cast<size_t>(stage)); }
    const std::optional<Value>& operator[](Stage stage) const {
        return values.at(static_cast<size_t>(stage));
    }

    bool has_any() const { return values != decltype(values){}; }
};

// A bit error rate. Without errors it is 0, which says only that the true one is below `vouched`.
struct Ber {
    double value = 0;
    std::optional<double> vouched;

    double at_most() const { return value > 0 ? value : vouched.value_or(0); }
};

// What has arrived, since the counters were cleared or between two samples.
struct BitCounts {
    std::optional<double> seconds;
    std::optional<double> bits;
    std::optional<uint64_t> counted_bits;  // Or else `bits` is the line rate times the time.
    ByStage<uint64_t> errors;
    std::vector<uint64_t> lane_errors;  // Raw.
    std::optional<uint64_t> retransmissions;
    ByStage<double> reported;  // The firmware's own rates, of one digit.
    bool is_interval = false;

    std::optional<Ber> ber(Stage stage) const;
    bool has_ber() const;
    std::optional<double> vouched() const;  // The same for every stage that is counted.
    std::optional<Ber> lane_ber(size_t lane) const;
};

// What was counted between two samples that are so many seconds apart. If the counters were cleared in
// between, it is the later ones as they are.
BitCounts counts_between(const BitCounts& before, const BitCounts& after, double seconds,
                         std::optional<double> gbps);

struct LinkSignal {
    std::optional<std::string> fec;  // "RS(544,514)"
    bool retransmits = false;        // The link sends again what FEC cannot repair.
    BitCounts counts;
    std::optional<Module> module;
    std::vector<uint64_t> histogram;       // FEC codewords, by their number of errors.
    std::optional<std::string> trouble;    // Why the link is down or poor.
    bool is_called_bad = false;            // That trouble is a bad signal.
    std::optional<std::string> last_down;  // Why it last fell.

    // Each names what is missing, and why: "the module needs CAP_NET_ADMIN".
    std::vector<std::string> unread;
};

}  // namespace rdmastat
