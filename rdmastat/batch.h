#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/lines.h"

namespace rdmastat {

// Splits a line at spaces and tabs. Quotes keep a word together, and # starts a comment. Throws on an open
// quote.
std::vector<std::string> split_words(std::string_view line);

// The commands of a batch file. A backslash at the end of a line continues it.
class BatchFile {
public:
    explicit BatchFile(const std::string& path) : lines_(path) {}

    std::optional<std::string> next_command();

    // "FILE:LINE" where the last command started.
    const std::string& position() const { return position_; }

private:
    LineReader lines_;
    std::string position_;
};

}  // namespace rdmastat
