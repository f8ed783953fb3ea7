#include "files/output_folder.h"

#include <zlib.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/inputs.h"
#include "base/lines.h"
#include "base/text.h"
#include "files/fabric/topology_file.h"
#include "files/ibdiagnet/db_csv_file.h"

namespace rdmastat::files {
namespace {

constexpr const char* kSavedList = ".rdmastat-files";

class Checksum {
public:
    void add(std::string_view piece) {
        if (!piece.empty()) crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
        size_ += piece.size();
    }
    std::string text() const { return cat(size_, '-', hex(crc_, 8)); }

private:
    uLong crc_ = 0;
    size_t size_ = 0;
};

bool has_content(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

// To see whose a file is does not make it an input of the command.
InputFile open_aside(const std::string& path) {
    Inputs aside;
    return InputFile(path);
}

bool file_starts_with(const std::string& path, std::string_view start) {
    std::string head;
    return has_content(path) && open_aside(path).read_more(head) && head.starts_with(start);
}

std::string checksum_of_file(const std::string& path) {
    Checksum checksum;
    InputFile file = open_aside(path);
    for (std::string piece; file.read_more(piece); piece.clear()) checksum.add(piece);
    return checksum.text();
}

}  // namespace

OutputFolder::OutputFolder(std::string path) : path_(std::move(path)) {
    constexpr size_t kMostLines = 1000;
    make_folder(path_);
    if (!has_content(path_of(kSavedList))) {
        adopt_unlisted();
        return;
    }
    Inputs aside;
    for_each_line(path_of(kSavedList), kMostLines, [&](std::string_view line) {
        const std::vector<std::string_view> words = split(line, ' ');
        if (words.size() != 2) throw Error("expected a file's name and its checksum");
        saved_.emplace(words[0], words[1]);
    });
}

bool OutputFolder::has_foreign_database() const {
    const std::string path = path_of("ibdiagnet2.db_csv");
    return has_content(path) && !file_starts_with(path, kOwnDbCsvHead);
}

// Version 1.0 kept no list. Its folder is known by the files that it always saved.
void OutputFolder::adopt_unlisted() {
    constexpr std::array kAlways{"check.txt",    "check.json",    "links.txt",
                                 "topology.txt", "snapshot.json", "nodes.txt"};
    if (!file_starts_with(path_of("topology.txt"), kOwnTopologyHead) ||
        !std::ranges::all_of(kAlways, [&](const char* name) { return exists(path_of(name)); }))
        return;
    for (const std::string& name : Folder(path_).names()) {
        const bool is_own =
            name.starts_with("ibdiagnet2.")
                ? !has_foreign_database() && name.find(' ') == std::string::npos
                : std::ranges::count(kAlways, name) > 0 || name == "counters.txt" || name == "partitions.txt";
        if (is_own && has_content(path_of(name))) saved_.emplace(name, checksum_of_file(path_of(name)));
    }
}

void OutputFolder::claim(const std::vector<std::string>& names) {
    std::vector<std::string> foreign;
    for (const std::string& name : names) {
        require_unread(path_of(name));
        const std::pair entry(name, has_content(path_of(name)) ? checksum_of_file(path_of(name)) : "");
        if (!entry.second.empty() && !saved_.contains(entry)) foreign.push_back(name);
        std::erase_if(saved_, [&](const auto& other) { return other.first == name && other != entry; });
    }
    if (!foreign.empty())
        throw Error(cat("will not write over ", join(foreign, ", "), " in ", path_,
                        ", which 'output' did not save, or which changed since"));
}

// The list has both the old file and the new before one takes the other's place, so a crash locks out no
// later run.
void OutputFolder::save(const std::string& name, const TextInPieces& text) {
    save_file(path_of(name), [&](const auto& take) {
        Checksum checksum;
        text([&](std::string_view piece) {
            checksum.add(piece);
            take(piece);
        });
        saved_.emplace(name, checksum.text());
        save_file(path_of(kSavedList), join(saved_, "", [](const auto& entry) {
                      return cat(entry.first, ' ', entry.second, '\n');
                  }));
    });
}

}  // namespace rdmastat::files
