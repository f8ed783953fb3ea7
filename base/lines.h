#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace rdmastat {

// The lines of a UTF-8 file that a person saved: any line ends, perhaps a byte-order mark, perhaps no final
// newline. It reads no further than it must, so a program can feed it through a pipe line by line.
class LineReader {
public:
    static constexpr size_t kLongestLine = 1 << 20;

    explicit LineReader(const std::string& path) : file_(path), name_(file_->name()) {}

    // For a file that has been read already.
    LineReader(std::string name, std::string text, size_t longest = kLongestLine)
        : name_(std::move(name)), pending_(std::move(text)), longest_(longest), ended_(true) {}

    std::optional<std::string> next();

    // Whether the last line that next() gave had its end.
    bool ends_with_line_end() const { return has_line_end_; }

    // "FILE:LINE" of the line that next() gave last.
    std::string position() const;

private:
    std::optional<InputFile> file_;
    std::string name_;
    std::string pending_;
    size_t longest_ = kLongestLine;
    size_t start_ = 0;
    size_t line_number_ = 0;
    bool after_carriage_return_ = false;
    bool has_line_end_ = true;
    bool ended_ = false;
};

// An Error from `visit` gets "FILE:LINE: " in front.
void for_each_line(LineReader& lines, const std::function<void(std::string_view)>& visit);

// The same, but it refuses a file of more lines.
void for_each_line(const std::string& path, size_t most_lines,
                   const std::function<void(std::string_view)>& visit);

}  // namespace rdmastat
