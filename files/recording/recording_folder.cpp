#include "files/recording/recording_folder.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "files/fabric/fabric_file.h"
#include "files/host/snapshot_file.h"
#include "files/limits.h"
#include "files/snapshot_parts.h"

namespace rdmastat::files {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTimeInName = "%Y%m%dT%H%M%SZ-";
constexpr std::string_view kSamplesEnding = ".jsonl.gz";
constexpr std::string_view kFabricEnding = ".fabric.jsonl.gz";
constexpr std::string_view kFabricFolderStart = "fabric@";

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
    const bool is_of_fabric = is_fabric_recording(name);
    const std::optional<uint64_t> number = to_number<uint64_t>(
        {rest, &name[name.size() - (is_of_fabric ? kFabricEnding : kSamplesEnding).size()]});
    return number ? std::optional(RecordingFile{timegm(&parts), *number, is_of_fabric}) : std::nullopt;
}

bool starts_like_a_recording(const std::string& name) {
    tm parts{};
    return strptime(name.c_str(), kTimeInName, &parts) != nullptr;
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
    // Hosts' folders may be sorted into folders, such as one for each rack. The nearest come first.
    void search(const std::string& named) {
        constexpr int kDeepest = 8;
        std::vector<std::string> folders = search_in(named, 0);
        for (int depth = 1; !folders.empty(); ++depth) {
            std::ranges::sort(folders);
            for (const std::string& folder : std::exchange(folders, {})) {
                try {
                    if (depth > kDeepest)
                        throw Error(cat(folder, " lies deeper than the limit of ", kDeepest, " folders"));
                    std::ranges::move(search_in(folder, depth), std::back_inserter(folders));
                } catch (const Error& error) {
                    const std::string name = fs::path(folder).filename();
                    (name.starts_with(kFabricFolderStart) ? fabrics_.emplace_back(HostFiles{name, folder})
                                                          : host_named(name))
                        .problems.emplace_back(error.what());
                }
            }
        }
    }

    Recordings take() {
        std::vector<HostFiles> hosts;
        for (auto& [name, host] : hosts_) {
            std::ranges::sort(host.snapshots);
            hosts.push_back(std::move(host));
        }
        std::ranges::sort(hosts, is_naturally_before, &HostFiles::name);
        return {std::move(hosts), std::move(fabrics_), std::move(fabric_files_)};
    }

private:
    // Gives the folders within. A host's folder is long, so only one that the user named is read to its end.
    std::vector<std::string> search_in(const std::string& folder, int depth) {
        std::vector<std::string> files;
        std::vector<std::string> subfolders;
        bool has_recordings = false;
        bool is_of_fabric = false;
        bool has_remains = false;  // Of a recorder, or of a copy of its files.
        for_each_entry(folder, [&](const fs::directory_entry& entry) {
            const std::string name = entry.path().filename();
            std::error_code unknown;
            if (const std::optional<RecordingFile> file = recording_named(name)) {
                (file->is_of_fabric ? is_of_fabric : has_recordings) = true;
                return depth == 0;
            }
            if (name == kLockName || name == kKeepingName || starts_like_a_recording(name)) {
                has_remains = true;
            } else if (entry.is_regular_file(unknown)) {
                files.push_back(entry.path());
            } else if (!entry.is_other(unknown) && !name.starts_with('.') && name != "lost+found") {
                // Also a link that leads nowhere, which may be a host's folder that is not mounted.
                subfolders.push_back(entry.path());
            }
            return true;
        });
        std::error_code unknown;
        const fs::path path = fs::canonical(folder, unknown);
        const std::string name = (depth == 0 ? path : fs::path(folder)).filename();
        const auto [earlier, is_new] = seen_.try_emplace(path, name);
        if (!is_new) {
            if (has_recordings && earlier->second != name)
                host_named(name).problems.push_back(cat(folder, " is the folder of ", earlier->second));
            return {};
        }
        if (is_of_fabric || name.starts_with(kFabricFolderStart)) {
            add_fabric(name, path);
        } else if (has_recordings) {
            add_recordings(name, path);
        } else if (has_remains || (depth > 0 && files.empty() && subfolders.empty())) {
            host_named(name).problems.push_back(cat(folder, " has no recording"));
        }
        if (depth > 0 && (has_recordings || is_of_fabric)) return {};
        take_fabric_files(folder, files);
        if (!has_recordings) add_snapshots(files);
        return subfolders;
    }

    void take_fabric_files(const std::string& folder, std::vector<std::string>& paths) {
        std::ranges::sort(paths);
        const auto is_of_ibdiagnet = [](const fs::path& path) {
            return path.filename().native().starts_with("ibdiagnet2.");
        };
        bool has_folder = false;
        std::erase_if(paths, [&](const std::string& path) {
            if (!is_fabric_file(path)) return false;
            if (!is_of_ibdiagnet(path) || !std::exchange(has_folder, true))
                fabric_files_.push_back(is_of_ibdiagnet(path) ? folder : path);
            return true;
        });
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

    void add_recordings(const std::string& name, const std::string& folder) {
        HostFiles& host = host_named(name);
        if (host.folder.empty()) {
            host.folder = folder;
        } else {
            host.problems.push_back(cat(folder, " was not read, since ", host.folder, " has the same name"));
        }
    }

    void add_fabric(const std::string& name, const std::string& folder) {
        HostFiles& fabric = fabrics_.emplace_back(HostFiles{name, folder});
        list_recordings(fabric);
        if (fabric.recordings.empty() && fabric.problems.empty())
            fabric.problems.push_back(folder + " has no recording");
    }

    // clush puts the host's name at the end of a file's, so only the content tells what it is.
    bool add_snapshot(const std::string& path) {
        const std::string name = fs::path(path).filename();
        bool is_meant = name.find(".json") != std::string::npos;
        try {
            InputFile file(path);
            std::string text;
            file.read_more(text);
            const auto is_snapshot = [&] {
                return text.find(cat('"', format_of(SnapshotKind::kHost), '"')) != std::string::npos;
            };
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
    std::vector<HostFiles> fabrics_;
    std::vector<std::string> fabric_files_;
    std::map<fs::path, std::string> seen_;  // Each folder, with the name under which it was found.
};

}  // namespace

std::string RecordingFile::samples_name() const {
    return cat(stem_of(*this), is_of_fabric ? kFabricEnding : kSamplesEnding);
}
std::string RecordingFile::jobs_name() const { return stem_of(*this) + ".jobs"; }

bool is_fabric_recording(std::string_view path) { return path.ends_with(kFabricEnding); }

std::string fabric_folder_name(const std::string& host, const std::string& port) {
    std::string name = cat(kFabricFolderStart, host, port.empty() ? "" : "@", port);
    std::ranges::replace(name, '/', '-');
    return name;
}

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

Recordings hosts_and_fabrics_in(const std::vector<std::string>& folders) {
    HostFinder finder;
    for (const std::string& folder : folders) finder.search(folder);
    return finder.take();
}

std::vector<HostFiles> fabrics_in(const std::vector<std::string>& folders) {
    return hosts_and_fabrics_in(folders).fabrics;
}

void Recordings::require_hosts(const std::vector<std::string>& folders) const {
    if (hosts.empty() && !fabrics.empty())
        throw Error(cat("no host is recorded in ", join(folders, ", "),
                        ", only the fabric; 'rdmastat fabric check from DIR' reads that"));
    if (hosts.empty())
        throw Error(cat("there are no recordings or snapshots in ", join(folders, ", "),
                        "; 'rdmastat record DIR' makes them"));
}

void list_recordings(HostFiles& host) {
    try {
        if (!host.folder.empty()) host.recordings = recordings_in(host.folder);
    } catch (const Error& error) {
        host.problems.emplace_back(error.what());
    }
}

}  // namespace rdmastat::files
