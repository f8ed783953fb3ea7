#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/recorded_sample.h"

// The names and places of recordings. docs/formats.md describes them.
namespace rdmastat::files {

// No file's samples span more seconds.
inline constexpr double kLongestRecording = 1800;

// The recorder's other files in a host's folder.
inline constexpr std::string_view kLockName = "lock";
inline constexpr std::string_view kKeepingName = "keep";

// 20261229T021000Z-000042.jsonl.gz, and the .jobs beside it.
struct RecordingFile {
    int64_t start;    // The time of its first sample.
    uint64_t number;  // It gives the order, since clocks can be set back.
    bool is_of_fabric = false;

    std::string samples_name() const;
    std::string jobs_name() const;
};

bool is_fabric_recording(std::string_view path);

// "fabric@admin1", or "fabric@admin1@mlx5_1" where that host records a fabric by each of several ports.
std::string fabric_folder_name(const std::string& host, const std::string& port);

// In order.
std::vector<RecordingFile> recordings_in(const std::string& folder);

// One host's files, or those of one recorder of a fabric.
struct HostFiles {
    std::string name;
    std::string folder;  // Of its recordings. Without one it has plain snapshots.
    std::vector<std::pair<double, std::string>> snapshots = {};  // Their times and paths, in order.
    std::vector<std::string> problems = {};                      // With files that should have been its own.

    // From list_recordings().
    std::vector<RecordingFile> recordings = {};
};

// The fabrics' recordings in the same places, with their files listed. There may be none.
std::vector<HostFiles> fabrics_in(const std::vector<std::string>& folders);

// Both from one search, and either may be empty.
struct Recordings {
    std::vector<HostFiles> hosts;
    std::vector<HostFiles> fabrics;
    std::vector<std::string> fabric_files;  // Snapshots, dumps and ibdiagnet's folders.

    // Throws if there is no host.
    void require_hosts(const std::vector<std::string>& folders) const;
};

// A folder is one host's, or has a folder or plain snapshots for each.
Recordings hosts_and_fabrics_in(const std::vector<std::string>& folders);

// It is a step of its own, since on a shared file system each host's takes long.
void list_recordings(HostFiles& host);

}  // namespace rdmastat::files
