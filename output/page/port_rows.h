#pragma once

#include <map>
#include <vector>

#include "base/json.h"
#include "health/history/report.h"
#include "output/page/levels.h"

// The rows of the heat map: each port of a host, a host of which no port is known, and a switch or a switch's
// port where something happened.
namespace rdmastat::output {

// The report's period, in columns of equal width.
struct Columns {
    history::Slots slots;
    history::Slot width;

    static Columns of(history::Slots slots, history::Slot most);

    size_t size() const { return static_cast<size_t>((slots.size() + width - 1) / width); }
    history::Slots at(size_t column) const;

    // NaN where nothing is known.
    std::vector<float> means_of(const history::Series& series) const;
    std::vector<float> peaks_of(const history::Series& series) const;
};

class PortRows {
public:
    // The hosts of causes come first.
    PortRows(const history::Report& report, history::Slots slots);

    // Those of a port, or without one, of the whole host.
    std::vector<size_t> rows_at(const history::HostSummary* host, const history::PortSummary* port) const;

    // As many columns as fit in so many bytes. Only where the fewest do not are the last hosts left out.
    Json json(size_t room) const;

private:
    Json host_json(const history::HostSummary& host, const Columns& columns) const;
    std::vector<float> errors_of(const history::PortSummary& port, bool of_causes,
                                 const Columns& columns) const;

    const history::Grid& grid_;
    const history::FabricSummary& fabric_;
    history::Slots slots_;
    std::vector<const history::HostSummary*> hosts_;
    std::map<const history::HostSummary*, size_t> first_rows_;
    Levels gbps_;
    Levels errors_;  // A minute.
    Levels shares_ = Levels::linear(1);
};

}  // namespace rdmastat::output
