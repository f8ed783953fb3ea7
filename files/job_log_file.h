#pragma once

#include <string>
#include <vector>

#include "cli/times.h"
#include "health/logs/job_log.h"

namespace rdmastat::files {

// Streams files of any size. A folder stands for all files in it, and "-" for standard input.
logs::JobLog load_job_log(const std::vector<std::string>& paths, cli::Times times, double now);

}  // namespace rdmastat::files
