#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rdmastat::output {

enum class Align { kLeft, kRight };

struct Column {
    std::string_view title;
    Align align = Align::kLeft;
    size_t width = 0;  // The least.
};

using Row = std::vector<std::string>;

// Printable `text`, padded to `width` columns.
std::string padded(std::string_view text, size_t width, Align align = Align::kLeft);

// Of printable text that is too wide, "~" and its end, in which names such as enP22s22f1np1 differ.
std::string clipped_to_end(std::string_view text, size_t width);

// Aligned columns whose cells may hold anybody's text. Columns only widen, so batches of rows line up.
class Table {
public:
    explicit Table(std::vector<Column> columns);

    // One space between columns, and not two.
    void close_up() { gap_ = " "; }

    // Cells that are left out at the end are empty.
    void add(Row row);
    bool empty() const { return rows_.empty(); }

    // Those in which no row has more than a dash.
    void drop_empty_columns();

    std::string titles() const;

    // The rows that were added since the last call.
    std::vector<std::string> take_lines();
    std::string take_rows(std::string_view indent = "");

    std::string take_all();

private:
    std::string line(const Row& row) const;

    std::vector<Column> columns_;
    std::string_view gap_ = "  ";
    std::vector<Row> rows_;
};

// A line of RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_line(const Row& cells);

// `text` in lines of at most 80 columns that start with `indent`.
std::string paragraph(std::string_view text, std::string_view indent = "");

}  // namespace rdmastat::output
