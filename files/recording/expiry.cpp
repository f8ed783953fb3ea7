#include "files/recording/expiry.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/file.h"
#include "base/saving.h"
#include "base/text.h"
#include "files/recording/fabric_playback.h"
#include "files/recording/playback.h"
#include "files/recording/recording_folder.h"

namespace rdmastat::files {
namespace {

// The least that has passed. How long a host was off is known only to the calendar, and so does not count.
double seconds_between(const std::optional<Uptime>& earlier, const std::optional<Uptime>& later) {
    if (!earlier || !later) return 0;
    const bool is_one_boot = earlier->origin.boot_id == later->origin.boot_id;
    const double by_calendar = later->origin.time - earlier->origin.time;
    return std::max(0.0, is_one_boot ? later->seconds - earlier->seconds
                                     : std::min(by_calendar, later->seconds + kLongestRecording));
}

struct AgedFile {
    RecordingFile file;
    double age;  // Of its last sample.
};

// The newest first.
std::vector<AgedFile> ages_in(const std::string& folder, const Uptime& now) {
    // A file that followed the one before when that was full shows that the clock was not set between them.
    constexpr double kLatestFollower = kLongestRecording + 60;
    const std::vector<RecordingFile> files = recordings_in(folder);
    const auto start = [&](size_t i) {
        return i < files.size() ? start_of(cat(folder, '/', files[i].samples_name())) : now;
    };
    std::vector<AgedFile> aged;
    double age = 0;
    for (size_t i = files.size(); i-- > 0;) {
        double span = i + 1 < files.size() ? static_cast<double>(files[i + 1].start - files[i].start) : 0;
        if (span < kLongestRecording || span > kLatestFollower)
            span = seconds_between(start(i), start(i + 1));
        age += span;
        aged.push_back({files[i], age - std::min(span, kLongestRecording)});
    }
    return aged;
}

}  // namespace

std::optional<Uptime> start_of(const std::string& path) {
    if (is_fabric_recording(path)) return start_of_fabric_file(path);
    Playback playback({{path}});
    if (!playback.next()) return std::nullopt;
    return Uptime{playback.sample().snapshot.origin, playback.sample().uptime};
}

double settle_keeping(const std::string& folder, std::optional<double> asked, const Uptime& now) {
    constexpr double kDay = 86400;
    const std::string path = cat(folder, '/', kKeepingName);
    const std::optional<double> stored = to_real(read_attribute(path).value_or(""));
    if (stored >= 1 && asked.value_or(*stored) == stored) return *stored;
    if (!asked) {
        const std::vector<AgedFile> aged = ages_in(folder, now);
        const double days = aged.empty() ? 0 : std::floor(aged.back().age / kDay);
        asked = days * kDay > kUsualKeeping ? (days + 1) * kDay : kUsualKeeping;
    }
    try {
        save_file(path, compact(*asked) + '\n');
    } catch (const SystemError& error) {
        // A full disk must not stop the expiry that makes room.
        if (error.code() != ENOSPC && error.code() != EDQUOT) throw;
    }
    return *asked;
}

void expire(const std::string& folder, double keep, const Uptime& now) {
    for (const auto& [file, age] : ages_in(folder, now)) {
        if (age <= keep) continue;
        const std::string path = cat(folder, '/', file.samples_name());
        if (const std::optional<Uptime> start = start_of(path);
            start && start->origin.host != now.origin.host)
            continue;
        unlink(path.c_str());
        unlink(cat(folder, '/', file.jobs_name()).c_str());
    }
}

}  // namespace rdmastat::files
