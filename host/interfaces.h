#pragma once

#include <string>
#include <vector>

#include "base/folder.h"
#include "counters/snapshot.h"
#include "host/scope.h"

namespace rdmastat::host {

// The Ethernet interface of a port, or the slaves of its bond.
class Interfaces {
public:
    Interfaces(const std::string& sysfs, std::vector<std::string> names)
        : net_(sysfs + "/class/net"), names_(std::move(names)) {}

    // Their sum. sysfs has flaps and CRC errors for every driver, and ethtool the rest.
    Counters counters(const Scope& scope, bool with_ethtool) const;

    // Sets the slaves, and the rate to that of all that carry traffic. The port itself tells one slave's.
    void describe_bond(PortFacts& info) const;

    bool had_carrier() const;

private:
    Counters counters_of(const std::string& name, const Scope& scope, bool with_ethtool) const;

    Folder net_;
    std::vector<std::string> names_;
};

}  // namespace rdmastat::host
