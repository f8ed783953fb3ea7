#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rdmastat {

// "slurm:4242", "slurm:SLUID", "pod:UID" or "container:ID", from the text of /proc/PID/cgroup in either
// version.
std::optional<std::string> job_in_cgroups(std::string_view text);

// The UID alone, also where a Slurm job runs in the pod.
std::optional<std::string> pod_in_cgroups(std::string_view text);

// From 26.05 Slurm names a job's cgroup by its SLUID, which does not hold the job id. This is the path of the
// step in such a cgroup.
std::optional<std::string> sluid_step_in_cgroups(std::string_view text);

// "slurm:4242", from the text of slurmstepd's /proc/PID/cmdline, or of a task's /proc/PID/environ.
std::optional<std::string> job_in_stepd_title(std::string_view title);
std::optional<std::string> job_in_environment(std::string_view variables);

inline constexpr std::string_view kOfSlurm = "slurm:";

// Only such a label is sure to be the same on all of a job's hosts.
inline bool is_of_slurm(std::string_view job) { return job.starts_with(kOfSlurm); }

inline std::string_view id_of_job(std::string_view job) { return job.substr(job.find(':') + 1); }

// Whether somebody who types this means that job: "4242" and "slurm:4242" are one.
inline bool is_job(std::string_view job, std::string_view typed) {
    return job == typed || id_of_job(job) == typed;
}

}  // namespace rdmastat
