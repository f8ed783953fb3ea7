#include "base/lines.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {

std::optional<std::string> LineReader::next() {
    ++line_number_;
    size_t end = 0;
    for (;;) {
        if (start_ < pending_.size() && std::exchange(after_carriage_return_, false) &&
            pending_[start_] == '\n')
            ++start_;
        end = std::min(pending_.find_first_of("\r\n", start_), pending_.size());
        if (end - start_ > longest_)
            throw Error(cat(position(), ": the line is longer than the limit of ", longest_ >> 20, " MiB"));
        if (end < pending_.size() || ended_) break;
        pending_.erase(0, std::exchange(start_, 0));
        ended_ = !file_->read_more(pending_);
    }
    if (start_ == pending_.size()) return std::nullopt;

    std::string line = pending_.substr(start_, end - start_);
    has_line_end_ = end < pending_.size();
    after_carriage_return_ = has_line_end_ && pending_[end] == '\r';
    start_ = std::min(end + 1, pending_.size());
    if (line.find('\0') != std::string::npos) throw Error(cat(position(), ": ", kHoldsNulBytes));
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    return line;
}

std::string LineReader::position() const { return cat(name_, ':', line_number_); }

void for_each_line(LineReader& lines, const std::function<void(std::string_view)>& visit) {
    while (const std::optional<std::string> line = lines.next()) {
        try {
            visit(*line);
        } catch (const Error& error) {
            throw Error(cat(lines.position(), ": ", error.what()));
        }
    }
}

void for_each_line(const std::string& path, size_t most_lines,
                   const std::function<void(std::string_view)>& visit) {
    LineReader lines(path);
    size_t count = 0;
    for_each_line(lines, [&](std::string_view line) {
        if (++count > most_lines)
            throw Error(cat("the file is longer than the limit of ", most_lines, " lines"));
        visit(line);
    });
}

}  // namespace rdmastat
