#include "tests/support/scratch.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace rdmastat::test {

Scratch::Scratch() : root_(std::filesystem::temp_directory_path() / "rdmastat-test-XXXXXX") {
    if (mkdtemp(root_.data()) == nullptr) throw SystemError("mkdtemp", errno);
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
}

std::string Scratch::path(std::string_view relative) const { return cat(root_, '/', relative); }

std::string Scratch::write(std::string_view relative, std::string_view content) const {
    const std::filesystem::path file = path(relative);
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file;
}

std::string read_file(const std::string& path) {
    std::string text;
    for (InputFile file(path); file.read_more(text);) {
    }
    return text;
}

}  // namespace rdmastat::test
