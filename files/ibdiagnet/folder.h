#pragma once

#include <optional>
#include <string>

// The folder that a run of ibdiagnet leaves.
namespace rdmastat::files {

struct FolderPaths {
    std::string fabric;  // The file that tells the most.
    std::optional<std::string> cables = std::nullopt;
};

// Absent if the path is no folder. Throws if no file in it has the links, or several runs' files do.
std::optional<FolderPaths> paths_in_folder(const std::string& path);

}  // namespace rdmastat::files
