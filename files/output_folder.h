#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/saving.h"

namespace rdmastat::files {

// A folder in which we choose the files' names, so that one of them may be taken by somebody else's file. A
// hidden list there has the checksum of each file that we saved, and only those are replaced.
class OutputFolder {
public:
    // Makes it, unless it is there.
    explicit OutputFolder(std::string path);

    std::string path_of(const std::string& name) const { return path_ + '/' + name; }

    // Whether it has a database that ibdiagnet itself wrote, which holds more than ours.
    bool has_foreign_database() const;

    // Throws if one of these files is read by this command, or is not as we saved it.
    void claim(const std::vector<std::string>& names);

    // One of those that were claimed.
    void save(const std::string& name, const TextInPieces& text);

private:
    void adopt_unlisted();

    std::string path_;
    std::set<std::pair<std::string, std::string>> saved_;  // Names and checksums.
};

}  // namespace rdmastat::files
