#pragma once

#include <string>
#include <string_view>

namespace rdmastat::test {

// A folder that is removed with the test.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    ~Scratch();

    const std::string& root() const { return root_; }
    std::string path(std::string_view relative) const;

    // Makes the folders that it needs, and returns the file's path.
    std::string write(std::string_view relative, std::string_view content) const;

private:
    std::string root_;
};

std::string read_file(const std::string& path);

}  // namespace rdmastat::test
