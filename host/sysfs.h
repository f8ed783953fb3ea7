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

std::string path_of_device(const std::string& sysfs, const Link& link);
std::string path_of_port(const std::string& sysfs, const Link& link);

// Reads "100 Gb/sec (2X HDR)".
void parse_rate(std::string_view text, PortFacts& info);

// What follows `label` on the line that starts with it.
std::optional<std::string> value_in_lines(std::string_view text, std::string_view label);

// One port's files.
class SysfsPort {
public:
    SysfsPort(const std::string& sysfs, const Link& link,
              Folder::Files files = Folder::Files::kClosedAfterUse);

    bool exists() const { return static_cast<bool>(port_); }
    bool has_folder(Source source) const;
    bool has_extended_counters() const;

    // The folder of its PCI function.
    Folder function() const { return {device_, "device"}; }

    PortFacts info(Scope::Info depth) const;
    std::optional<std::string> gid_interface() const { return port_.text("gid_attrs/ndevs/0"); }

    // Of the port, its driver or its device. Adds the names of those that gave no number to `unreadable`.
    // "N/A" is an answer: there is no such counter. The driver's marker is read whatever the scope.
    // The files of those that are `known` are not read.
    Counters counters(Source source, const Scope& scope, std::vector<std::string>& unreadable,
                      const Counters& known = {}) const;

    // Where the port can ask its own agent. A limited member of a partition cannot talk to itself.
    std::optional<uint16_t> own_agent_lid() const;

private:
    struct CounterFile {
        std::string name;
        std::string path;
    };

    static std::vector<CounterFile> files_in(const Folder& folder);
    void prefer_vendor_counters();

    Folder device_;
    Folder port_;
    Folder counters_;
    std::vector<CounterFile> counter_files_;
};

}  // namespace rdmastat::host
