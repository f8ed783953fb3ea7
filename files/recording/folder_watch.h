#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "files/recording/playback.h"
#include "files/recording/recording_folder.h"

namespace rdmastat::files {

// Finds the files that a host's recorder begins. It asks, since a shared file system tells of no change.
class FolderWatch {
public:
    // The host's recordings must have been listed.
    FolderWatch(const HostFiles& host, double clock_lead);

    // Since the last call, in order. None while the folder cannot be read.
    std::vector<Playback::File> new_files();

private:
    std::string folder_;
    double clock_lead_;
    std::optional<RecordingFile> last_;
    std::optional<std::filesystem::file_time_type> changed_;
    bool is_settled_ = false;
};

}  // namespace rdmastat::files
