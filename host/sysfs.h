#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/folder.h"
#include "counters/snapshot.h"
#include "host/scope.h"

namespace rdmastat::host {

// The ports under SYSFS/class/infiniband, without a look inside the devices that `skip` accepts.
// A link's device_index stands for its folder, which outlives a rename.
std::vector<Link> links_in_sysfs(const std::string& sysfs,
                                 const std::function<bool(const std::string&)>& skip);

// Reads "100 Gb/sec (2X HDR)".
void parse_rate(std::string_view text, PortInfo& info);

// One port's files. The device's own hw_counters/ is never read: in a container that has crashed kernels.
class SysfsPort {
public:
    SysfsPort(const std::string& sysfs, const Link& link,
              Folder::Files files = Folder::Files::kClosedAfterUse);

    bool exists() const { return static_cast<bool>(port_); }
    bool has_folder(Source source) const;
    bool has_extended_counters() const;

    PortInfo info(Scope::Info depth) const;

    // Adds the names of those that gave no number to `unreadable`. "N/A" is an answer: there is no such
    // counter.
    Counters counters(Source source, const Scope& scope, std::vector<std::string>& unreadable) const;

private:
    std::optional<std::string> netdev() const;

    uint32_t number_;
    Folder device_;
    Folder port_;
    Folder counters_;
    std::vector<std::string> counter_names_;
};

}  // namespace rdmastat::host
