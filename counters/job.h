#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rdmastat {

// "slurm:4242", "pod:UID" or "container:ID", from the text of /proc/PID/cgroup in either version.
std::optional<std::string> job_in_cgroups(std::string_view text);

}  // namespace rdmastat
