#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What is known about counters. Rates, checks, `explain`, the exporter and the fabric all take it from here.
namespace rdmastat {

enum class Source : uint8_t {
    kPort,    // The performance agent: sysfs counters/, or management datagrams.
    kHw,      // The driver: netlink, or sysfs hw_counters/.
    kNetdev,  // The port's Ethernet interface: its ethtool statistics, and sysfs.
    kPci,     // The adapter's PCI function: sysfs aer_dev_*.
    kDevice,  // The driver, for all ports together: the device's hw_counters/. It has the rows of kHw.
};

inline constexpr size_t kSourceCount = static_cast<size_t>(Source::kDevice) + 1;

enum class Kind : uint8_t {
    kTraffic,
    kEvent,  // Neither good nor bad in itself.
    kCongestion,
    kError,
    kCriticalError,  // The link went down, lost its integrity or overran a buffer, or the adapter failed.
    kGauge,          // A level, which may fall.
};

enum class Unit : uint8_t { kEvents, kPackets, kBytes, kWords, kTicks, kMicroseconds };

inline constexpr unsigned kBytesPerWord = 4;

// What a counter stands for in the vocabulary that is common to all drivers.
enum class Role : uint8_t {
    kNone,
    kTxBytes,
    kRxBytes,
    kTxPackets,
    kRxPackets,
    kEcnMarks,
    kCnpsSent,
    kCnpsReceived,
    kCnpsIgnored,
    kRetransmissions,
    kTransmitWait,
    kPausesSent,
    kPausesReceived,
    kPauseTimeSent,
    kPauseTimeReceived,
    kTxBytesOfPriority,  // Of RDMA and all else.
    kFlaps,              // The link went down.
    kCrcErrors,          // Frames that arrived damaged.
    kDamage,             // Other signs of a bad signal on the port's own link.
    kDrops,              // Packets that were dropped, or found missing by their receiver.
    kRetriesExceeded,    // A QP gave up, which a dead peer causes too.
};

inline constexpr size_t kRoleCount = static_cast<size_t>(Role::kRetriesExceeded) + 1;

struct CatalogueRow {
    std::string_view name;  // As the kernel spells it. Each # stands for a number, as in rx_prio#_pause.
    std::string_view aliases = {};  // The spellings of perfquery and ibdiagnet, separated by spaces.
    Kind kind = Kind::kEvent;
    Unit unit = Unit::kEvents;

    // The narrowest that it comes. Port counters stop at their maximum; the others wrap.
    uint8_t bits = 64;

    // Counters of one role and tier, from 0 to 2, add up. Another tier counts the same things again, and tier
    // 0 is preferred.
    Role role = Role::kNone;
    uint8_t tier = 0;

    // It may stand above 0 on a healthy machine, so `threshold all` passes it over.
    bool only_its_rise_counts = false;

    // The adapter rewrites it once a second, and it stands still in between.
    bool is_refreshed_each_second = false;

    // A counter set lists it too, but the driver never fills it there.
    bool is_for_whole_port = false;

    // The port counter that counts these events too, among others.
    std::string_view part_of = {};

    // Only another tool can read it, since its layout is not public. This counter comes closest.
    std::string_view nearest = {};

    std::string_view meaning;
    std::string_view advice = {};  // What to do when it rises.
};

struct CatalogueSection {
    std::string_view origin;  // "mlx5"
    Source source;
    std::span<const CatalogueRow> rows;

    // A counter that only this driver has. On a port with it, this section comes first.
    std::string_view marker = {};
};

// Where two drivers share a name, the earlier section's row describes it.
std::span<const CatalogueSection> catalogue();

// The row for a name as a source gives it, or none.
const CatalogueRow* find_row(std::string_view name, Source source, const CatalogueSection* first = nullptr);

// The section whose marker this hw counter is, or none.
const CatalogueSection* section_marked_by(std::string_view name);

struct CatalogueMatch {
    const CatalogueSection* section;
    const CatalogueRow* row;
    std::string name;  // The kernel's spelling, with the numbers filled in.

    // That of the row, with the same numbers.
    std::string nearest() const;
};

// The rows that a person could mean, in any spelling and letter case.
std::vector<CatalogueMatch> look_up(std::string_view typed);

// "unknown counter 'x'; did you mean y?", choosing among the catalogue's spellings and `others`.
std::string unknown_counter_message(std::string_view typed, const std::vector<std::string>& others = {});

inline bool is_error(Kind kind) { return kind == Kind::kError || kind == Kind::kCriticalError; }
std::string_view name_of(Kind kind);
std::string_view name_of(Unit unit);
std::string_view name_of(Source source);

}  // namespace rdmastat
