#include "files/ibdiagnet/db_csv_sections.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::files {
namespace {

constexpr std::string_view kCellSeparators = ",;\t|";

// What a spreadsheet or an editor leaves around a line of one word, or of none.
constexpr std::string_view kLinePadding = ",;\t| \r\"\xEF\xBB\xBF";

char line_end_of(std::string_view text) { return text.find('\n') != std::string_view::npos ? '\n' : '\r'; }

std::string_view cut_line(std::string_view& text, char line_end) {
    const std::string_view line = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

// "NODES" for the line START_NODES.
std::optional<std::string> marked_name(std::string_view line, std::string_view mark) {
    line = trim(line, kLinePadding);
    if (!abbreviates(mark, line) || line.find_first_of(kLinePadding) != std::string_view::npos)
        return std::nullopt;
    return upper_case(line.substr(mark.size()));
}

// ibdiagnet does not double the quotes in a description, so only one before a separator ends a cell.
size_t cell_length(std::string_view line, char separator) {
    const size_t start = line.find_first_not_of(' ');
    if (start == std::string_view::npos || line[start] != '"')
        return std::min(line.find(separator), line.size());
    for (size_t at = start; (at = line.find('"', at + 1)) != std::string_view::npos;) {
        const size_t next = std::min(line.find_first_not_of(' ', at + 1), line.size());
        if (next == line.size() || line[next] == separator) return next;
        const bool is_doubled = line[at + 1] == '"' && line.find('"', at + 2) != std::string_view::npos;
        if (is_doubled) ++at;
    }
    return line.size();
}

std::string_view without_quotes(std::string_view cell) {
    cell = trim(cell, " \t");
    const bool is_quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
    return is_quoted ? cell.substr(1, cell.size() - 2) : cell;
}

}  // namespace

std::string escaped_text(std::string_view text) {
    std::string result;
    for (const char c : text) {
        const auto byte = static_cast<uint8_t>(c);
        const std::string_view special = result.empty() ? "\"\\,{}=+-@" : "\"\\,{}";
        const bool is_plain = byte >= ' ' && byte < 0x7f && special.find(c) == std::string_view::npos;
        is_plain ? append(result, c) : append(result, "\\x", hex(byte, 2));
    }
    return result;
}

std::string unescaped_text(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::optional<uint8_t> byte = text.size() >= 4 && text.starts_with("\\x")
                                                ? to_number<uint8_t>(text.substr(2, 2), 16)
                                                : std::nullopt;
        result += byte ? static_cast<char>(*byte) : text.front();
        text.remove_prefix(byte ? 4 : text.starts_with("\"\"") ? 2 : 1);
    }
    return result;
}

bool is_absent_word(std::string_view text) {
    return text.empty() || text == "-1" || equal_ignoring_case(text, "N/A") ||
           equal_ignoring_case(text, "NA");
}

Section::Section(std::string name, std::string_view lines, std::string file, size_t line_before)
    : name_(std::move(name)),
      rest_(lines),
      file_(std::move(file)),
      line_(line_before),
      line_end_(line_end_of(lines)) {
    split_next_line();
    for (const std::string_view title : cells_) titles_.push_back(trim(title));
    while (!titles_.empty() && titles_.back().empty()) titles_.pop_back();
}

bool Section::split_next_line() {
    constexpr size_t kMostCells = 4096;
    cells_.clear();
    while (!rest_.empty()) {
        ++line_;
        std::string_view line = trim(cut_line(rest_, line_end_), "\r");
        if (trim(line, kLinePadding).empty() || trim(line).starts_with('#')) continue;
        if (separator_ == 0) {
            const size_t first = line.find_first_of(kCellSeparators);
            separator_ = first != std::string_view::npos ? line[first] : ',';
        }
        while (cells_.size() < kMostCells) {
            const size_t length = cell_length(line, separator_);
            cells_.push_back(without_quotes(line.substr(0, length)));
            if (length == line.size()) return true;
            line.remove_prefix(length + 1);
        }
        throw Error(cat(file_, ':', line_, ": the line is past the limit of ", kMostCells, " columns"));
    }
    return false;
}

Section::Column Section::find(std::string_view title) const {
    const auto is_it = [&](std::string_view other) { return equal_ignoring_case(other, title); };
    const auto found = std::ranges::find_if(titles_, is_it);
    if (found == titles_.end()) return std::nullopt;
    if (std::any_of(found + 1, titles_.end(), is_it))
        throw Error(cat(file_, ':', line_, ": ", name_, " has two columns ", title));
    return found - titles_.begin();
}

Section::Column Section::require(std::string_view title) const {
    const Column column = find(title);
    if (!column && !titles_.empty())
        throw Error(cat(file_, ':', line_, ": ", name_, " has no column ", title));
    return column;
}

void Section::for_each_row(const std::function<void()>& read) {
    while (split_next_line()) {
        try {
            read();
        } catch (const Error& error) {
            throw Error(cat(file_, ':', line_, ": ", error.what()));
        }
    }
}

void Section::require_whole_row() const {
    size_t count = cells_.size();
    while (count > titles_.size() && cells_[count - 1].empty()) --count;
    if (count != titles_.size())
        throw Error(cat("a row of ", name_, " has ", plural(count, "cell"), " for ",
                        plural(titles_.size(), "column")));
}

std::string_view Section::raw_cell(Column column) const {
    return column && *column < cells_.size() ? cells_[*column] : "";
}

std::optional<std::string_view> Section::cell(Column column) const {
    const std::string_view text = trim(raw_cell(column));
    return is_absent_word(text) ? std::nullopt : std::optional(text);
}

std::optional<std::string> Section::text(Column column) const {
    return cell(column) ? std::optional<std::string>(trim(any_text(column))) : std::nullopt;
}

std::string Section::any_text(Column column) const { return unescaped_text(raw_cell(column)); }

std::optional<uint64_t> Section::number_up_to(Column column, uint64_t most) const {
    const std::optional<std::string_view> text = cell(column);
    if (!text) return std::nullopt;
    const std::optional<uint64_t> value = to_decimal_or_hex<uint64_t>(*text);
    if (!value) reject(column, "is not a whole number");
    if (*value > most) reject(column, cat("is more than ", most));
    return value;
}

void Section::reject(Column column, std::string_view why) const {
    throw Error(
        cat(column ? titles_[*column] : "the cell", ' ', quote(raw_cell(column)), " in ", name_, ' ', why));
}

bool has_section(std::string_view text, const std::vector<std::string_view>& names) {
    for (const char line_end = line_end_of(text); !text.empty();) {
        const std::optional<std::string> name = marked_name(cut_line(text, line_end), "START_");
        if (name && std::ranges::count(names, *name) > 0) return true;
    }
    return false;
}

std::map<std::string, Section> sections_in(std::string_view text, const std::string& file,
                                           const std::vector<std::string_view>& names) {
    std::map<std::string, Section> sections;
    const char line_end = line_end_of(text);
    for (size_t line = 1; !text.empty(); ++line) {
        const std::string_view mark = cut_line(text, line_end);
        if (const std::optional<std::string> ended = marked_name(mark, "END_"))
            throw Error(cat(file, ':', line, ": the section ", quote(*ended), " has no start"));
        const std::optional<std::string> name = marked_name(mark, "START_");
        if (!name) continue;
        const size_t start = line;
        const std::string_view lines = text;
        size_t length = 0;
        for (bool has_ended = false; !has_ended; ++line) {
            if (text.empty())
                throw Error(cat(file, ':', start, ": the section ", quote(*name),
                                " has no end; is the file cut short?"));
            length = lines.size() - text.size();
            has_ended = marked_name(cut_line(text, line_end), "END_") == name;
        }
        if (std::ranges::count(names, *name) == 0) continue;
        if (!sections.try_emplace(*name, *name, lines.substr(0, length), file, start).second)
            throw Error(cat(file, ':', start, ": the section ", *name, " stands twice"));
    }
    return sections;
}

}  // namespace rdmastat::files
