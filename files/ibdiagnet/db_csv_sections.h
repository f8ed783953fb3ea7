#pragma once

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The tables of an ibdiagnet2.db_csv, whatever they mean. All are views of a text that must outlive them.
namespace rdmastat::files {

// Text from a node, with \xNN for each byte that could break a line of ibdiagnet's files or act in a
// spreadsheet.
std::string escaped_text(std::string_view text);
std::string unescaped_text(std::string_view text);

// N/A, NA, -1 or nothing.
bool is_absent_word(std::string_view text);

// What stands between START_NAME and END_NAME: a line of titles, and rows.
class Section {
public:
    // Absent for a column that the file lacks, all of whose cells are then absent.
    using Column = std::optional<size_t>;

    Section(std::string name, std::string_view lines, std::string file, size_t line_before);

    const std::string& name() const { return name_; }
    const std::vector<std::string_view>& titles() const { return titles_; }
    Column find(std::string_view title) const;
    Column require(std::string_view title) const;

    // An Error from `read` gets the file and the line in front.
    void for_each_row(const std::function<void()>& read);

    // The rest is about the row that is being read.
    void require_whole_row() const;

    // Each is absent for N/A, -1 and an empty cell.
    std::optional<std::string_view> cell(Column column) const;
    std::optional<std::string> text(Column column) const;
    template <class Number>
    std::optional<Number> number(Column column) const {
        const std::optional<uint64_t> value = number_up_to(column, std::numeric_limits<Number>::max());
        return value ? std::optional(static_cast<Number>(*value)) : std::nullopt;
    }

    // Whatever the cell says.
    std::string any_text(Column column) const;

    [[noreturn]] void reject(Column column, std::string_view why) const;

private:
    bool split_next_line();
    std::string_view raw_cell(Column column) const;
    std::optional<uint64_t> number_up_to(Column column, uint64_t most) const;

    std::string name_;
    std::string_view rest_;
    std::string file_;
    size_t line_;
    char line_end_;
    char separator_ = 0;
    std::vector<std::string_view> titles_;
    std::vector<std::string_view> cells_;
};

// With any of these names.
bool has_section(std::string_view text, const std::vector<std::string_view>& names);

// Those of these names that the text has. Throws if any section has no end.
std::map<std::string, Section> sections_in(std::string_view text, const std::string& file,
                                           const std::vector<std::string_view>& names);

}  // namespace rdmastat::files
