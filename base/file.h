#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace rdmastat {

// An owned file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

// A file that the user named, where "-" is standard input.
class InputFile {
public:
    explicit InputFile(const std::string& path);

    const std::string& name() const { return name_; }

    // Appends what one read gives. False at the end of the file.
    bool read_more(std::string& text);

    // Reading goes on at this byte.
    void seek(size_t offset);

    // Refuses a larger file, without reading it if its size is known. Text ends soon after a NUL.
    enum class Content { kText, kBytes };
    std::string read_all(size_t most_bytes, Content content = Content::kText);

private:
    std::string name_;
    Descriptor descriptor_;
};

void write_all(int descriptor, std::string_view text, const std::string& name);

// A one-line file of sysfs or procfs without its newline. Absent if it is missing or the read fails.
std::optional<std::string> read_attribute(const std::string& path, int folder = AT_FDCWD);

// The same in two steps. sysfs makes the text anew for each read from the start.
Descriptor open_attribute(const std::string& path, int folder);
std::optional<std::string> read_attribute(const Descriptor& file);

// A file that we lack the descriptors or memory to open must not pass for one that is missing.
void throw_if_out_of_resources(int code, const std::string& path);

bool exists(const std::string& path);

inline bool is_same_file(const struct stat& a, const struct stat& b) {
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// If the program starts with standard output closed, the next socket would take its number and swallow the
// text.
void occupy_standard_descriptors();

}  // namespace rdmastat
