#include "model/job.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat {
namespace {

using Folders = std::vector<std::string_view>;

std::string_view without_suffix(std::string_view folder) {
    const bool is_unit = folder.ends_with(".slice") || folder.ends_with(".scope");
    return is_unit ? folder.substr(0, folder.rfind('.')) : folder;
}

bool consists_of(std::string_view text, size_t length, std::string_view characters) {
    return text.size() == length && text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_sluid(std::string_view folder) {
    constexpr size_t kDigits = 13;
    return folder.starts_with('s') &&
           consists_of(folder.substr(1), kDigits, "0123456789ABCDEFGHJKMNPQRSTVWXYZ");
}

std::optional<std::string> slurm_job_numbered(std::string_view id) {
    return to_number<uint64_t>(id) ? std::optional(cat(kOfSlurm, id)) : std::nullopt;
}

// slurm/uid_1000/job_42/step_0, slurmstepd.scope/job_42/step_0, or slurmstepd.scope/SLUID/step_0.
std::optional<std::string> slurm_job(const Folders& folders) {
    bool in_slurm = false;
    for (const std::string_view folder : folders) {
        if (in_slurm && is_sluid(folder)) return cat(kOfSlurm, folder);
        if (in_slurm && folder.starts_with("job_")) {
            if (std::optional<std::string> job = slurm_job_numbered(folder.substr(4))) return job;
        }
        in_slurm = in_slurm || folder.find("slurm") != std::string_view::npos;
    }
    return std::nullopt;
}

std::optional<std::string> sluid_step(const Folders& folders) {
    const auto job = std::ranges::find_if(folders, is_sluid);
    if (folders.end() - job < 2 || slurm_job(folders) != cat(kOfSlurm, *job)) return std::nullopt;
    return join(Folders(folders.begin(), job + 2), "/");
}

// kubepods/burstable/podUID, or kubepods-burstable-podUID.slice with underscores for the UID's dashes.
std::optional<std::string> pod(const Folders& folders) {
    bool in_kubernetes = false;
    for (const std::string_view folder : folders) {
        in_kubernetes = in_kubernetes || folder.find("kubepods") != std::string_view::npos;
        // systemd's cgroup driver may put ":runtime:container" after the slice.
        const std::string_view unit = without_suffix(folder.substr(0, folder.find(':')));
        const size_t start = unit.starts_with("pod") ? 0 : unit.rfind("-pod");
        if (!in_kubernetes || start == std::string_view::npos) continue;
        std::string uid(unit.substr(unit.find("pod", start) + 3));
        std::ranges::replace(uid, '_', '-');
        if (!uid.empty()) return "pod:" + uid;
    }
    return std::nullopt;
}

// docker/ID, docker-ID.scope, libpod-ID.scope and their like, or lxc.payload.NAME.
std::optional<std::string> container(const Folders& folders) {
    constexpr size_t kIdLength = 64;
    constexpr size_t kShortIdLength = 12;
    constexpr std::string_view kLxc = "lxc.payload.";
    for (const std::string_view folder : folders) {
        const std::string_view id = without_suffix(folder).substr(without_suffix(folder).rfind('-') + 1);
        if (consists_of(id, kIdLength, "0123456789abcdef"))
            return cat("container:", id.substr(0, kShortIdLength));
        if (folder.starts_with(kLxc)) return cat("container:", folder.substr(kLxc.size()));
    }
    return std::nullopt;
}

std::optional<std::string> first_in_paths(std::string_view cgroups,
                                          std::optional<std::string> (*find)(const Folders&)) {
    for (const std::string_view line : split(cgroups, '\n')) {
        const size_t path = line.find('/');
        if (path == std::string_view::npos) continue;
        if (std::optional<std::string> found = find(split(line.substr(path), '/'))) return found;
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> job_in_cgroups(std::string_view text) {
    // A job may run in a pod, and a pod has containers.
    for (const auto find : {slurm_job, pod, container}) {
        if (std::optional<std::string> job = first_in_paths(text, find)) return job;
    }
    return std::nullopt;
}

std::optional<std::string> pod_in_cgroups(std::string_view text) {
    const std::optional<std::string> job = first_in_paths(text, pod);
    return job ? std::optional<std::string>(id_of_job(*job)) : std::nullopt;
}

std::optional<std::string> sluid_step_in_cgroups(std::string_view text) {
    return first_in_paths(text, sluid_step);
}

// "slurmstepd: [4242.batch]".
std::optional<std::string> job_in_stepd_title(std::string_view title) {
    constexpr std::string_view kStart = "slurmstepd: [";
    if (!title.starts_with(kStart)) return std::nullopt;
    title.remove_prefix(kStart.size());
    return slurm_job_numbered(title.substr(0, title.find('.')));
}

std::optional<std::string> job_in_environment(std::string_view variables) {
    constexpr std::string_view kStart = "SLURM_JOB_ID=";
    for (const std::string_view variable : split(variables, '\0')) {
        if (variable.starts_with(kStart)) return slurm_job_numbered(variable.substr(kStart.size()));
    }
    return std::nullopt;
}

}  // namespace rdmastat
