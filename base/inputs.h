#pragma once

#include <sys/stat.h>

#include <map>
#include <optional>
#include <string>
#include <utility>

namespace rdmastat {

// While one lives, it remembers each file that an InputFile opens, and save_file() refuses to write over
// those. A command has one, within that of its batch. Files are known by their inodes, and so under every
// name.
class Inputs {
public:
    Inputs();
    Inputs(const Inputs&) = delete;
    ~Inputs();

    static void note(const struct stat& file, const std::string& name);

    // The name under which the file was read.
    static std::optional<std::string> name_of(const struct stat& file);

private:
    Inputs* outer_;
    std::map<std::pair<dev_t, ino_t>, std::string> names_;
};

}  // namespace rdmastat
