#include "base/json_writer.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace rdmastat {

JsonWriter& JsonWriter::open_object(const Json& first) {
    begin_value();
    piece_ += first.text();
    piece_.pop_back();
    needs_comma_ = piece_.back() != '{';
    open_ += '}';
    return *this;
}

JsonWriter& JsonWriter::open_array(bool line_for_each) {
    begin_value();
    piece_ += '[';
    needs_comma_ = false;
    open_ += line_for_each ? '\n' : ']';
    return *this;
}

JsonWriter& JsonWriter::close() {
    piece_ += open_.back() == '}' ? "}" : pretty_ ? " ]" : "]";
    open_.pop_back();
    if (open_.empty()) piece_ += '\n';
    needs_comma_ = true;
    return flush();
}

JsonWriter& JsonWriter::key(std::string_view name) {
    if (std::exchange(needs_comma_, false)) piece_ += ',';
    // `show` writes a key for each counter of each port.
    const auto needs_no_escape = [](char c) { return c > '"' && c <= 'z' && c != '\\'; };
    std::ranges::all_of(name, needs_no_escape) ? append(piece_, '"', name, "\":")
                                               : append(piece_, Json::string(name).text(), ':');
    return *this;
}

JsonWriter& JsonWriter::add(const Json& value) {
    begin_value();
    piece_ += value.text(pretty_ && !open_.ends_with('}'));
    return flush();
}

JsonWriter& JsonWriter::add(uint64_t value) {
    begin_value();
    append(piece_, value);
    return *this;
}

void JsonWriter::begin_value() {
    if (std::exchange(needs_comma_, true)) piece_ += ',';
    if (open_.ends_with('\n')) piece_ += '\n';
    if (open_.ends_with(']') && pretty_) piece_ += ' ';
}

JsonWriter& JsonWriter::flush() {
    sink_(std::exchange(piece_, {}));
    return *this;
}

}  // namespace rdmastat
