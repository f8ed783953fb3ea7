#include "files/job_log_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "files/gzip.h"
#include "files/job_log_lines.h"

namespace rdmastat::files {
namespace {

// Two for each rank of the largest jobs.
constexpr size_t kMostLogFiles = 250'000;

std::vector<std::string> log_files_in(const std::vector<std::string>& paths) {
    std::vector<std::string> found;
    for (const std::string& path : paths) {
        std::error_code error;
        if (path == "-" || !std::filesystem::is_directory(path, error)) {
            found.push_back(path);
            continue;
        }
        const auto known = std::ssize(found);
        for (std::filesystem::recursive_directory_iterator entry(path, error), past; !error && entry != past;
             entry.increment(error)) {
            std::error_code is_gone;
            if (entry->is_regular_file(is_gone)) found.push_back(entry->path());
            if (found.size() > kMostLogFiles)
                throw Error(cat(path, " holds more than the limit of ", kMostLogFiles, " files"));
        }
        if (error) throw SystemError("cannot read " + path, error.value());
        if (std::ssize(found) == known) throw Error(path + " holds no file");
        std::sort(found.begin() + known, found.end());
    }
    return found;
}

// A log that cannot be read as text must not pass for one without errors.
void require_plain_log(std::string_view head, const std::string& name) {
    if (is_gzipped(head) || head.starts_with("\x28\xB5\x2F\xFD") ||
        head.starts_with("\xFD"
                         "7zXZ") ||
        head.starts_with("BZh9"))
        throw Error(name + " is compressed; unpack it into a pipe, as in: zcat FILE | rdmastat report log -");
    if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"))
        throw Error(cat(name, ": ", kHoldsNulBytes));
}

void stream_log(InputFile& file, LogParser& parser) {
    // Progress bars and the holes of a crash make lines of any length, but no message is in their middle.
    constexpr size_t kLongestLogLine = 1 << 18;
    constexpr size_t kKeptOfLine = 2048;
    std::string text;
    for (bool is_first = true; file.read_more(text); is_first = false) {
        if (is_first) require_plain_log(text, file.name());
        replace_no_break_spaces(text);
        size_t whole = text.rfind('\n') + 1;
        if (text.size() - whole > kLongestLogLine) whole = text.size() - kKeptOfLine;
        parser.take(std::string_view(text).substr(0, whole));
        text.erase(0, whole);
    }
    parser.take(text);
}

}  // namespace

logs::JobLog load_job_log(const std::vector<std::string>& paths, cli::Times times, double now) {
    LogParser parser(times, now);
    double last_written = 0;
    for (const std::string& path : log_files_in(paths)) {
        InputFile file(path);
        parser.begin_file(file.name());
        stream_log(file, parser);
        struct stat status {};
        const bool is_dated = path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
        last_written = std::max(last_written, is_dated ? static_cast<double>(status.st_mtime) : now);
    }
    logs::JobLog log = std::move(parser).finish();
    log.last_written = last_written;
    return log;
}

}  // namespace rdmastat::files
