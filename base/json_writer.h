#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace rdmastat {

// Writes a document in pieces, so that memory does not grow with its length, and ends it with a newline. The
// pretty layout is iproute2's: it indents the items of arrays.
class JsonWriter {
public:
    using Sink = std::function<void(std::string_view)>;

    explicit JsonWriter(Sink sink, bool pretty = false) : sink_(std::move(sink)), pretty_(pretty) {}
    explicit JsonWriter(std::string& text, bool pretty = false)
        : JsonWriter([&text](std::string_view piece) { text += piece; }, pretty) {}

    // Each lasts until its close(). The object begins with the members of `first`.
    JsonWriter& open_object(const Json& first);
    JsonWriter& open_array(bool line_for_each = false);
    JsonWriter& close();

    // In an object, each value follows its key.
    JsonWriter& key(std::string_view name);
    JsonWriter& add(const Json& value);
    JsonWriter& add(uint64_t value);

    template <class Range, class ToJson>
    JsonWriter& array(const Range& items, ToJson to_json) {
        open_array();
        for (const auto& item : items) add(to_json(item));
        return close();
    }

private:
    void begin_value();
    JsonWriter& flush();

    Sink sink_;
    bool pretty_;
    std::string piece_;
    std::string open_;  // For each level: '}', ']', or '\n' for an array with a line for each item.
    bool needs_comma_ = false;
};

}  // namespace rdmastat
