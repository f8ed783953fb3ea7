#include "files/recording/folder_watch.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::files {

FolderWatch::FolderWatch(const HostFiles& host, double clock_lead)
    : folder_(host.folder), clock_lead_(clock_lead) {
    if (!host.recordings.empty()) last_ = host.recordings.back();
}

std::vector<Playback::File> FolderWatch::new_files() {
    std::error_code error;
    const std::filesystem::file_time_type changed = std::filesystem::last_write_time(folder_, error);
    if (error || (is_settled_ && changed == changed_)) return {};
    std::vector<RecordingFile> all;
    try {
        all = recordings_in(folder_);
    } catch (const Error&) {
        return {};
    }
    // It is listed twice, since a change within the same tick leaves the folder's time as it is.
    is_settled_ = std::exchange(changed_, changed) == changed;

    auto first = std::ranges::find_if(all, [&](const RecordingFile& file) {
        return last_ && file.number == last_->number && file.start == last_->start;
    });
    // In a folder that was emptied, the numbers begin again.
    first = first != all.end() ? std::next(first) : std::ranges::find_if(all, [&](const RecordingFile& file) {
        return !last_ || file.start > last_->start;
    });
    std::vector<Playback::File> files;
    for (; first != all.end(); ++first) {
        files.push_back({cat(folder_, '/', first->samples_name()), clock_lead_});
        last_ = *first;
    }
    return files;
}

}  // namespace rdmastat::files
