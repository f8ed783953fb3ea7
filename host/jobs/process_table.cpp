#include "host/jobs/process_table.h"

#include <pwd.h>

#include "base/file.h"
#include "base/text.h"
#include "model/job.h"

namespace rdmastat::host {
namespace {

// The first number of a line of /proc/ID/status.
std::optional<uint32_t> status_field(const std::string& procfs, uint32_t id, std::string_view name) {
    const std::string status = read_attribute(cat(procfs, '/', id, "/status")).value_or("");
    const std::string label = cat('\n', name, ":\t");
    const size_t start = status.find(label);
    if (start == std::string::npos) return std::nullopt;
    const std::string_view rest = std::string_view(status).substr(start + label.size());
    return to_number<uint32_t>(rest.substr(0, rest.find_first_of("\t\n")));
}

std::string user_name(uint32_t uid) {
    passwd entry{};
    passwd* found = nullptr;
    char buffer[16384];
    getpwuid_r(uid, &entry, buffer, sizeof buffer, &found);
    return found != nullptr ? found->pw_name : cat(uid);
}

// Only the process's user and root may read it.
std::string environment_of(const std::string& procfs, uint32_t pid) {
    std::string variables;
    try {
        InputFile file(cat(procfs, '/', pid, "/environ"));
        while (file.read_more(variables)) {
        }
    } catch (const Error&) {
        return "";
    }
    return variables;
}

}  // namespace

uint32_t ProcessTable::process_of(uint32_t thread) {
    const auto [entry, is_new] = processes_.try_emplace(thread);
    if (is_new) entry->second = status_field(procfs_, thread, "Tgid").value_or(thread);
    return entry->second;
}

std::optional<std::string> ProcessTable::command_of(uint32_t pid) const {
    return read_attribute(cat(procfs_, '/', pid, "/comm"));
}

Process ProcessTable::describe(uint32_t pid) {
    Process process{pid, command_of(pid), std::nullopt, job_of(pid)};
    if (const std::optional<uint32_t> uid = status_field(procfs_, pid, "Uid")) {
        if (!users_.contains(*uid)) users_[*uid] = user_name(*uid);
        process.user = users_[*uid];
    }
    return process;
}

bool ProcessTable::descends_from(uint32_t pid, uint32_t ancestor) const {
    // Pids that are given away during the walk could close a circle.
    constexpr int kMostGenerations = 1000;
    for (int generation = 0; pid > 1 && generation < kMostGenerations; ++generation) {
        pid = status_field(procfs_, pid, "PPid").value_or(0);
        if (pid == ancestor) return true;
    }
    return false;
}

std::optional<std::string> ProcessTable::job_of(uint32_t pid) {
    const std::string cgroups = read_attribute(cat(procfs_, '/', pid, "/cgroup")).value_or("");
    std::optional<std::string> job = job_in_cgroups(cgroups);
    const std::optional<std::string> step = sluid_step_in_cgroups(cgroups);
    if (!job || !step) return job;

    const auto [entry, is_new] = jobs_by_sluid_.try_emplace(*job);
    if (is_new) {
        // The environment comes second, since the user can change it.
        std::optional<std::string> numbered = job_of_step(*step);
        if (!numbered) numbered = job_in_environment(environment_of(procfs_, pid));
        entry->second = numbered.value_or(*job);
    }
    return entry->second;
}

std::optional<std::string> ProcessTable::job_of_step(const std::string& step) const {
    const std::string daemons = read_attribute(cat(cgroupfs_, step, "/slurm/cgroup.procs")).value_or("");
    for (const std::string_view line : split(daemons, '\n')) {
        const std::optional<uint32_t> pid = to_number<uint32_t>(line);
        if (!pid) continue;
        if (auto job = job_in_stepd_title(read_attribute(cat(procfs_, '/', *pid, "/cmdline")).value_or("")))
            return job;
    }
    return std::nullopt;
}

}  // namespace rdmastat::host
