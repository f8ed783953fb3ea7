#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.h"
#include "fabric/routing/link_loads.h"
#include "output/format.h"
#include "output/stream.h"
#include "output/table.h"

// Links with their load and errors, as `fabric watch` and `fabric paths` show them.
namespace rdmastat::output {

struct LinkEvent {
    enum Reason : uint8_t { kState, kErrors, kFull, kWait };

    fabric::LinkLoad load;
    std::vector<Reason> reasons;
    std::optional<fabric::End> former;  // The same port in the earlier topology, if its link has changed.
};

class FabricWatchPrinter {
public:
    FabricWatchPrinter(Stream& stream, const Format& format);

    // One interval, and flushes it.
    void write(const fabric::Topology& before, const fabric::Sweep& now,
               const std::vector<LinkEvent>& events);

private:
    Stream& stream_;
    Format format_;
    Table table_;
    std::string titles_;  // As last written.
};

Json shared_link_json(const fabric::Sweep& sweep, const fabric::LinkLoad& load, size_t routes,
                      const Findings& findings);
std::string shared_links_text(const fabric::Sweep& sweep, const std::vector<fabric::LinkLoad>& loads,
                              const std::map<fabric::End, size_t>& routes);

}  // namespace rdmastat::output
