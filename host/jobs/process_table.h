#pragma once

#include <map>
#include <optional>
#include <string>

#include "counters/usage.h"
#include "host/machine.h"

namespace rdmastat::host {

// What procfs says about threads and processes. It remembers its answers, so it serves one reading only.
class ProcessTable {
public:
    explicit ProcessTable(const Sources& sources)
        : procfs_(sources.procfs), cgroupfs_(sources.sysfs + "/fs/cgroup") {}

    // A thread that procfs hides has to stand for itself.
    uint32_t process_of(uint32_t thread);

    std::optional<std::string> command_of(uint32_t pid) const;
    Process describe(uint32_t pid);
    std::optional<std::string> job_of(uint32_t pid);
    bool descends_from(uint32_t pid, uint32_t ancestor) const;

private:
    std::optional<std::string> job_of_step(const std::string& step) const;

    std::string procfs_;
    std::string cgroupfs_;
    std::map<uint32_t, uint32_t> processes_;
    std::map<uint32_t, std::string> users_;  // Each may cost a question to a directory server.
    std::map<std::string, std::string> jobs_by_sluid_;
};

}  // namespace rdmastat::host
