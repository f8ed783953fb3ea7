#include "host/cables/ethernet_signal.h"

#include <array>
#include <cerrno>
#include <functional>

#include "base/text.h"
#include "host/cables/eeprom.h"

namespace rdmastat::host {
namespace {

constexpr const char* kReceivedBits = "rx_bits_phy";
constexpr const char* kCorrectedBits = "rx_corrected_bits_phy";
constexpr const char* kUncorrectedErrors = "rx_pcs_symbol_err_phy";
constexpr uint8_t kNoCable = 4;

std::string down_reason_text(netlink::DownReason reason) {
    // For each state, its own words and then those of its substates.
    constexpr std::array<const char*, 7> kReasons[] = {
        {"negotiation failed", "no partner was found", "no acknowledgement came",
         "the exchange of pages failed", "no partner was found at the forced speed", "the ends differ in FEC",
         "the ends share no speed"},
        {"link training failed", "no frame lock", "it timed out", "the partner's receiver was not ready",
         "the partner reports a fault"},
        {"the ends disagree", "no block lock", "no lock on the alignment markers",
         "the lanes are not aligned", "BASE-R FEC is not locked", "RS FEC is not locked"},
        {"the signal is bad", "too many physical errors", "the rate is not supported",
         "the reference clock is lost", "no signal arrives"},
        {"no cable is plugged in"},
        {"the cable is at fault", "it is not supported", "it failed its test"},
        {"the module's EEPROM cannot be read"},
        {"calibration failed"},
        {"the module needs more power than the port has"},
        {"the module is too hot"},
        {"the module is at fault", "it did not become ready"}};
    if (reason.state >= std::size(kReasons)) return cat("the driver gives reason ", unsigned{reason.state});
    const auto& words = kReasons[reason.state];
    const char* detail =
        reason.substate > 0 && reason.substate < words.size() ? words[reason.substate] : nullptr;
    return detail != nullptr ? cat(words[0], ": ", detail) : words[0];
}

void take_fec(const netlink::FecState& fec, LinkSignal& signal) {
    constexpr std::array kNames{"none", "BASE-R", "RS", "LL-RS"};
    if (fec.mode) signal.fec = kNames.at(static_cast<size_t>(*fec.mode));
    BitCounts& counts = signal.counts;
    if (fec.mode == netlink::FecState::Mode::kNone) {
        // Nothing corrects bits, so that none were corrected says nothing.
        counts.errors[Stage::kRaw].reset();
        counts.lane_errors.clear();
        return;
    }
    if (!counts.errors[Stage::kRaw]) counts.errors[Stage::kRaw] = fec.corrected_bits.total;
    if (counts.lane_errors.empty()) counts.lane_errors = fec.corrected_bits.lanes;
    if (!counts.errors[Stage::kEffective]) counts.errors[Stage::kEffective] = fec.uncorrectable_blocks.total;
}

// Returns false if the kernel or the driver has no such thing.
template <class Read>
bool read_if_offered(std::string_view what, LinkSignal& signal, Read read) {
    try {
        read();
    } catch (const netlink::Refusal& refusal) {
        if (refusal.code() == EOPNOTSUPP) return false;
        signal.unread.push_back(refusal.code() == EPERM ? cat(what, " needs CAP_NET_ADMIN")
                                                        : cat(what, " cannot be read: ", refusal.what()));
    } catch (const Error& error) {
        signal.unread.push_back(cat(what, " cannot be read: ", error.what()));
    }
    return true;
}

}  // namespace

bool counts_bits(const std::string& statistic) {
    return statistic == kReceivedBits || statistic == kCorrectedBits || statistic == kUncorrectedErrors ||
           statistic.starts_with("rx_err_lane_");
}

BitCounts bit_counts_in(const Counters& statistics, Stage last, std::optional<uint8_t> lanes) {
    BitCounts counts;
    // Firmware that does not count bits leaves 0.
    if (const std::optional<uint64_t> bits = value_of(statistics, kReceivedBits); bits && *bits > 0) {
        counts.counted_bits = bits;
        counts.bits = static_cast<double>(*bits);
    }
    counts.errors[Stage::kRaw] = value_of(statistics, kCorrectedBits);
    counts.errors[last] = value_of(statistics, kUncorrectedErrors);
    for (size_t lane = 0; lane < lanes.value_or(0); ++lane) {
        const std::optional<uint64_t> errors = value_of(statistics, cat("rx_err_lane_", lane, "_phy"));
        if (!errors) break;
        counts.lane_errors.push_back(*errors);
    }
    return counts;
}

void read_ethernet_signal(netlink::EthtoolClient& ethtool, bool with_module, CableSample& cable) {
    LinkSignal& signal = cable.signal;
    read_if_offered("the FEC mode", signal, [&] { take_fec(ethtool.fec(), signal); });
    if (!signal.counts.errors.has_any()) signal.unread.emplace_back("the driver counts no bit errors");
    if (!with_module) return;

    std::optional<netlink::DownReason> reason;
    if (!cable.is_up) read_if_offered("the link's state", signal, [&] { reason = ethtool.down_reason(); });
    if (reason) signal.trouble = down_reason_text(*reason);
    // Some drivers log an error for each read of an empty cage.
    if (reason && reason->state == kNoCable) {
        signal.module.emplace(Module{}).kind = Module::Kind::kUnplugged;
        return;
    }
    const bool is_offered = read_if_offered("the module", signal, [&] {
        read_module(std::bind_front(&netlink::EthtoolClient::eeprom, &ethtool), cable.is_up, signal);
    });
    if (!is_offered) signal.unread.emplace_back("the kernel or the driver cannot read modules");
}

}  // namespace rdmastat::host
