#include "files/recording/recording_folder.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "files/host/snapshot_file.h"
#include "files/limits.h"
#include "model/job.h"

namespace rdmastat::files {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTimeInName = "%Y%m%dT%H%M%SZ-";
constexpr std::string_view kSamplesEnding = ".jsonl.gz";

std::string stem_of(const RecordingFile& file) {
    const time_t start = file.start;
    tm parts{};
    char text[32];
    const std::string number = cat(file.number);
    return cat(std::string_view(text, strftime(text, sizeof text, kTimeInName, gmtime_r(&start, &parts))),
               std::string(6 - std::min<size_t>(6, number.size()), '0'), number);
}

std::optional<RecordingFile> recording_named(const std::string& name) {
    tm parts{};
    const char* rest = name.ends_with(kSamplesEnding) ? strptime(name.c_str(), kTimeInName, &parts) : nullptr;
    if (rest == nullptr) return std::nullopt;
    const std::optional<uint64_t> number =
        to_number<uint64_t>({rest, &name[name.size() - kSamplesEnding.size()]});
    return number ? std::optional(RecordingFile{timegm(&parts), *number}) : std::nullopt;
}

// Until `visit` returns false.
template <class Visit>
void for_each_entry(const std::string& folder, Visit visit) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (!visit(*entry)) return;
    }
    if (error) throw SystemError("cannot list " + folder, error.value());
}

class HostFinder {
public:
    // Hosts' folders may be sorted into folders, such as one for each rack.
    void search(const std::string& named) {
        std::vector<std::string> folders = search_in(named, 0);
        for (const int depth : {1, 2}) {
            for (const std::string& folder : std::exchange(folders, {})) {
                try {
                    std::ranges::move(search_in(folder, depth), std::back_inserter(folders));
                } catch (const Error& error) {
                    host_named(fs::path(folder).filename()).problems.emplace_back(error.what());
                }
            }
        }
    }

    std::vector<HostFiles> take() {
        std::vector<HostFiles> hosts;
        for (auto& [name, host] : hosts_) {
            std::ranges::sort(host.snapshots);
            hosts.push_back(std::move(host));
        }
        std::ranges::sort(hosts, is_naturally_before, &HostFiles::name);
        return hosts;
    }

private:
    // Gives the folders within, unless it is a host's.
    std::vector<std::string> search_in(const std::string& folder, int depth) {
        std::vector<std::string> files;
        std::vector<std::string> subfolders;
        bool has_recordings = false;
        bool has_lock = false;
        for_each_entry(folder, [&](const fs::directory_entry& entry) {
            const std::string name = entry.path().filename();
            std::error_code unknown;
            has_recordings = recording_named(name).has_value();
            has_lock = has_lock || name == kLockName;
            if (entry.is_directory(unknown)) {
                if (!name.starts_with('.') && name != "lost+found") subfolders.push_back(entry.path());
            } else if (!name.ends_with(".jobs") && name != kLockName && name != kKeepingName &&
                       entry.is_regular_file(unknown)) {
                files.push_back(entry.path());
            }
            return !has_recordings;
        });
        if (has_recordings || (has_lock && files.empty() && subfolders.empty())) {
            const fs::path path = fs::canonical(folder);
            // What lies deeper than the host's own folder is a copy.
            if (depth == 2 && hosts_.contains(path.filename())) return {};
            add_recordings(path);
            if (!has_recordings)
                host_named(path.filename()).problems.emplace_back("its recorder has written no sample");
            return {};
        }
        if (depth < 2) add_snapshots(files);
        return subfolders;
    }

    // Among snapshots, an empty file is what a failed command has left.
    void add_snapshots(const std::vector<std::string>& paths) {
        bool has_any = false;
        for (const std::string& path : paths) has_any = add_snapshot(path) || has_any;
        for (const fs::path path : paths) {
            const std::string name = path.filename();
            std::error_code unknown;
            if (has_any && !name.starts_with('.') && fs::is_empty(path, unknown) && !hosts_.contains(name))
                host_named(name).problems.push_back(path.string() + " is empty");
        }
    }

    HostFiles& host_named(const std::string& name) {
        return hosts_.try_emplace(name, HostFiles{name, ""}).first->second;
    }

    void add_recordings(const fs::path& folder) {
        HostFiles& host = host_named(folder.filename());
        if (!host.folder.empty() && host.folder != folder)
            throw Error(
                cat("both ", host.folder, " and ", folder.string(), " have recordings of ", host.name));
        host.folder = folder;
    }

    // clush puts the host's name at the end of a file's, so only the content tells what it is.
    bool add_snapshot(const std::string& path) {
        const std::string name = fs::path(path).filename();
        bool is_meant = name.find(".json") != std::string::npos;
        try {
            InputFile file(path);
            std::string text;
            file.read_more(text);
            const auto is_snapshot = [&] { return text.find("\"rdmastat-snapshot\"") != std::string::npos; };
            is_meant = is_meant || is_snapshot();
            if (!is_meant) return false;
            text += file.read_all(kMostFileBytes);
            if (text.empty()) throw Error(path + " is empty");
            // Other JSON is none of our business, but in place of JSON it may be what a shell said.
            if (!is_snapshot() && text.find_first_of("{[") < 4) return false;
            const Origin origin = parse_snapshot(text, path).origin;
            host_named(origin.host).snapshots.emplace_back(origin.time, path);
            return true;
        } catch (const Error& error) {
            if (is_meant) host_named(name).problems.emplace_back(error.what());
            return false;
        }
    }

    std::map<std::string, HostFiles> hosts_;
};

bool lists_job(const std::string& path, const std::string& job) {
    if (!exists(path)) return false;
    const std::string text = InputFile(path).read_all(kMostFileBytes);
    return std::ranges::any_of(split(text, '\n'), [&](std::string_view line) { return is_job(line, job); });
}

}  // namespace

std::string RecordingFile::samples_name() const { return cat(stem_of(*this), kSamplesEnding); }
std::string RecordingFile::jobs_name() const { return stem_of(*this) + ".jobs"; }

std::vector<RecordingFile> recordings_in(const std::string& folder) {
    std::vector<RecordingFile> files;
    for_each_entry(folder, [&](const fs::directory_entry& entry) {
        const std::string& path = entry.path().native();
        if (const std::optional<RecordingFile> file = recording_named(path.substr(path.rfind('/') + 1)))
            files.push_back(*file);
        return true;
    });
    std::ranges::sort(files, {},
                      [](const RecordingFile& file) { return std::pair(file.number, file.start); });
    return files;
}

std::vector<HostFiles> hosts_in(const std::vector<std::string>& folders) {
    HostFinder finder;
    for (const std::string& folder : folders) finder.search(folder);
    std::vector<HostFiles> hosts = finder.take();
    if (hosts.empty())
        throw Error(cat("there are no recordings or snapshots in ", join(folders, ", "),
                        "; 'rdmastat record DIR' makes them"));
    return hosts;
}

double latest_time_of(const HostFiles& host) {
    const std::vector<RecordingFile> files = recordings_in(host.folder);
    return files.empty() ? 0 : static_cast<double>(files.back().start + 1) + kLongestRecording;
}

std::vector<std::string> paths_for(const HostFiles& host, Period period,
                                   const std::optional<std::string>& job) {
    std::vector<std::string> paths;
    if (host.folder.empty()) {
        // Snapshots are few, so the period grows to those around it.
        const auto& all = host.snapshots;
        if (job || all.empty() || all.back().first < period.from || all.front().first > period.to)
            return paths;
        for (size_t i = 0; i < all.size(); ++i) {
            if ((i + 1 == all.size() || all[i + 1].first > period.from) &&
                (i == 0 || all[i - 1].first < period.to))
                paths.push_back(all[i].second);
        }
        return paths;
    }
    const std::vector<RecordingFile> files = recordings_in(host.folder);
    bool had_job = false;
    for (size_t i = 0; i < files.size(); ++i) {
        // A name has only whole seconds.
        const bool is_over = i + 1 < files.size() && files[i + 1].start >= files[i].start &&
                             static_cast<double>(files[i + 1].start + 1) <= period.from;
        if (is_over || static_cast<double>(files[i].start) > period.to) continue;
        // The file after a job's last shows that it has ended.
        const bool has_job = job && lists_job(cat(host.folder, '/', files[i].jobs_name()), *job);
        if (std::exchange(had_job, has_job) || has_job || !job)
            paths.push_back(cat(host.folder, '/', files[i].samples_name()));
    }
    return paths;
}

}  // namespace rdmastat::files
