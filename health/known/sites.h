#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "health/check_id.h"
#include "health/place.h"

namespace rdmastat::known {

// A port, a node or a host as it is now. A link that is down has no finding on the second day, so only this
// can tell it from one that is mended.
struct Site {
    Place place;
    std::string name;  // For a new line.
    std::string key;   // The same however it is named.
    std::optional<std::string> far_key = std::nullopt;
    std::optional<bool> is_up = std::nullopt;
    std::optional<double> gbps = std::nullopt;
    bool is_judged = true;

    bool is_down() const { return is_up == false; }
};

// What one check has looked at.
class Sites {
public:
    virtual ~Sites() = default;

    // Empty if it names nothing, or is ambiguous.
    virtual std::vector<Site> named(const std::string& text) const = 0;
    virtual Site at(const Place& place) const = 0;

    CheckSet checks;           // That ran.
    double seconds = 0;        // For which the counters were watched.
    bool is_complete = false;  // What it lacks is gone, and not merely elsewhere.
};

// Only `report` makes such findings.
bool needs_many_hosts(CheckId check);

// One host, or those of a report.
class HostSites final : public Sites {
public:
    // Without `only_host`, a port's name needs its host's.
    explicit HostSites(std::optional<std::string> only_host = std::nullopt);

    void add_host(const std::string& host);
    void add_port(const Place& place, std::optional<bool> is_up, std::optional<double> gbps,
                  const std::optional<FabricPort>& far_end = std::nullopt);

    std::vector<Site> named(const std::string& text) const override;
    Site at(const Place& place) const override;

private:
    std::optional<std::string> only_host_;
    std::map<std::string, Site> by_key_;
    std::multimap<std::string, std::string> keys_by_name_;
};

}  // namespace rdmastat::known
