#include "output/table.h"

#include <algorithm>
#include <utility>

#include "base/printable.h"
#include "base/text.h"
#include "output/numbers.h"

namespace rdmastat::output {
namespace {

std::string csv_cell(std::string_view text) {
    std::string cell = printable(text);
    const bool is_negative_number = cell.starts_with('-') &&
                                    cell.find_first_not_of("0123456789.", 1) == std::string::npos &&
                                    to_real(cell.substr(1));
    if (trim(cell).find_first_of("=+-@") == 0 && !is_negative_number) cell.insert(0, 1, '\'');
    // Where the decimal mark is a comma, spreadsheets split at semicolons.
    if (cell.find_first_of(",;\"") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

}  // namespace

std::string padded(std::string_view text, size_t width, Align align) {
    const std::string padding(width - std::min(width, columns_of(text)), ' ');
    return align == Align::kLeft ? cat(text, padding) : cat(padding, text);
}

std::string clipped_to_end(std::string_view text, size_t width) {
    const size_t columns = columns_of(text);
    if (columns <= width || width == 0) return std::string(text);
    std::string_view start = clip(text, columns - width + 1);
    // A wide character lay across the cut.
    if (columns_of(start) == columns - width) start = clip(text, columns - width + 2);
    return cat('~', text.substr(start.size()));
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
    for (Column& column : columns_) column.width = std::max(column.width, column.title.size());
}

void Table::add(Row row) {
    // One very long cell must not pad all other rows to its width.
    constexpr size_t kWidestColumn = 80;
    for (size_t i = 0; i < row.size(); ++i) {
        row[i] = printable(row[i]);
        columns_.at(i).width = std::max(columns_.at(i).width, std::min(columns_of(row[i]), kWidestColumn));
    }
    rows_.push_back(std::move(row));
}

void Table::drop_empty_columns() {
    for (ptrdiff_t column = std::ssize(columns_); column-- > 0;) {
        const auto is_filled = [&](const Row& row) {
            return column < std::ssize(row) && !row.begin()[column].empty() && row.begin()[column] != kAbsent;
        };
        if (std::ranges::any_of(rows_, is_filled)) continue;
        columns_.erase(columns_.begin() + column);
        for (Row& row : rows_) {
            if (column < std::ssize(row)) row.erase(row.begin() + column);
        }
    }
}

std::string Table::line(const Row& row) const {
    std::string text;
    for (size_t i = 0; i < row.size(); ++i)
        append(text, i == 0 ? "" : gap_, padded(row[i], columns_[i].width, columns_[i].align));
    text.erase(text.find_last_not_of(' ') + 1);
    return text + '\n';
}

std::string Table::titles() const {
    Row titles;
    for (const Column& column : columns_) titles.emplace_back(column.title);
    return line(titles);
}

std::vector<std::string> Table::take_lines() {
    std::vector<std::string> lines;
    for (const Row& row : std::exchange(rows_, {})) lines.push_back(line(row));
    return lines;
}

std::string Table::take_rows(std::string_view indent) {
    std::string text;
    for (const std::string& row : take_lines()) append(text, indent, row);
    return text;
}

std::string Table::take_all() { return titles() + take_rows(); }

std::string csv_line(const Row& cells) { return join(cells, ",", csv_cell) + '\n'; }

std::string paragraph(std::string_view text, std::string_view indent) {
    constexpr size_t kWidth = 80;
    return join(wrap(printable(text), kWidth - indent.size()), "",
                [&](const std::string& line) { return cat(indent, line, '\n'); });
}

}  // namespace rdmastat::output
