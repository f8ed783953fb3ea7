#pragma once

#include <memory>
#include <vector>

#include "counters/snapshot.h"
#include "fabric/hardware/survey.h"
#include "mad/performance.h"

// The counters of ports in the fabric at one time.
namespace rdmastat::fabric {

// One port's counters. A fabric has so many that names are kept only in mad::counter_fields().
class PortCounters {
public:
    End end;
    Nanoseconds uptime{};
    std::string failure;           // Why some or all are missing.
    bool is_unanswered = false;    // That is silence at its LID.
    bool is_misaddressed = false;  // That is another port's answer at its LID.
    std::optional<uint8_t> tick;   // As PortSamplesControl gives it. See waiting.h.

    explicit PortCounters(End port) : end(port) {}

    // A counter's two widths become one value, in whichever order they come.
    void set(size_t field, uint64_t value);
    void shrink();

    // The value at that place in fields().
    void replace(size_t position, uint64_t value) { values_[position] = value; }

    bool empty() const { return fields_.empty(); }
    bool has(uint16_t field) const;
    std::optional<uint64_t> value_of(Role role) const;

    // Whether the other sample of this port has that one of its fields, so that the two can be subtracted.
    bool is_continued_in(const PortCounters& other, uint16_t field) const;

    const std::vector<uint16_t>& fields() const { return fields_; }
    const std::vector<uint64_t>& values() const { return values_; }
    Readings readings() const;

private:
    std::vector<uint16_t> fields_;
    std::vector<uint64_t> values_;
};

struct Sweep {
    Origin origin;
    Nanoseconds uptime{};  // At origin.time.
    std::shared_ptr<const Topology> topology;
    std::vector<PortCounters> ports;    // In order.
    unsigned groups = mad::kAllGroups;  // The mad::Group bits that were asked for, or may have been.
    Survey survey = {};

    const PortCounters* find(End end) const;

    bool has_counters() const;
    // Those of its discovery, and then those of its counters.
    Gaps gaps() const;

    // Whether only the other end of its link was asked for the traffic, as in a recording.
    bool has_traffic_at_peer(const PortCounters& port) const;

    // Those that any port has.
    std::vector<const mad::CounterField*> given_fields() const;
};

// One for each failure on a port that is linked or was asked for alone, or for a whole switch whose ports all
// share it.
Gaps gaps_in(const Topology& topology, const std::vector<PortCounters>& ports);

}  // namespace rdmastat::fabric
