#include "counters/job.h"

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

// slurm/uid_1000/job_42/step_0, or slurmstepd.scope/job_42/step_0.
std::optional<std::string> slurm_job(const Folders& folders) {
    bool in_slurm = false;
    for (const std::string_view folder : folders) {
        if (in_slurm && folder.starts_with("job_") && to_number<uint64_t>(folder.substr(4)))
            return cat("slurm:", folder.substr(4));
        in_slurm = in_slurm || folder.find("slurm") != std::string_view::npos;
    }
    return std::nullopt;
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

}  // namespace

std::optional<std::string> job_in_cgroups(std::string_view text) {
    // A job may run in a pod, and a pod has containers.
    for (const auto find : {slurm_job, pod, container}) {
        for (const std::string_view line : split(text, '\n')) {
            const size_t path = line.find('/');
            if (path == std::string_view::npos) continue;
            if (std::optional<std::string> job = find(split(line.substr(path), '/'))) return job;
        }
    }
    return std::nullopt;
}

}  // namespace rdmastat
