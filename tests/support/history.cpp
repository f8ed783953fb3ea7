#include "tests/support/history.h"

#include <cstdlib>
#include <ctime>

#include "base/text.h"
#include "files/recording/playback.h"
#include "files/recording/recording_folder.h"

namespace rdmastat::test {

History::History() {
    setenv("TZ", "UTC0", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
    tzset();
}

void History::now_is(size_t sample) {
    const double time = kStart + static_cast<double>(sample) * RecordedHost::kInterval;
    clock.pass(std::chrono::seconds(static_cast<int64_t>(time - clock.calendar_time())));
}

Result History::report(const std::string& words) { return run(cat("report ", folder, ' ', words)); }

std::string History::causes(const std::string& words) {
    const std::string out = report("-j " + words).out;
    std::string text;
    for (size_t i = 0; pick(out, cat("/findings/", i)) != "absent"; ++i) {
        const auto member = [&](const char* key) {
            return cat(trim(pick(out, cat("/findings/", i, '/', key)), "\""));
        };
        if (member("cause") == "null") append(text, member("severity"), ' ', member("message"), '\n');
    }
    return text;
}

std::vector<std::string> History::paths_of(const std::string& name) const {
    std::vector<std::string> paths;
    for (const files::RecordingFile& file : files::recordings_in(cat(folder, '/', name)))
        paths.push_back(cat(folder, '/', name, '/', file.samples_name()));
    return paths;
}

size_t History::samples_of(const std::string& name) const {
    std::vector<files::Playback::File> all;
    for (const std::string& path : paths_of(name)) all.push_back({path});
    files::Playback playback(all);
    size_t count = 0;
    while (playback.next()) ++count;
    return count;
}

}  // namespace rdmastat::test
