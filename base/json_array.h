#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/json.h"

namespace rdmastat {

// Writes an array item by item, so that memory does not grow with its length. The pretty layout is
// iproute2's.
class JsonArray {
public:
    using Sink = std::function<void(std::string_view)>;

    JsonArray(Sink sink, bool pretty) : sink_(std::move(sink)), pretty_(pretty) {}

    void add(const Json& item) { add_text(item.text(pretty_)); }

    void add_text(std::string_view item) {
        sink_(std::exchange(started_, true) ? "," : "[");
        if (pretty_) sink_(" ");
        sink_(item);
    }

    void finish() {
        if (!started_) sink_("[");
        sink_(pretty_ ? " ]" : "]");
    }

private:
    Sink sink_;
    bool pretty_;
    bool started_ = false;
};

template <class Range, class ToJson>
void write_json_array(const Range& items, ToJson to_json, bool pretty, JsonArray::Sink sink) {
    JsonArray array(std::move(sink), pretty);
    for (const auto& item : items) array.add(to_json(item));
    array.finish();
}

template <class Range, class ToJson>
std::string json_array_text(const Range& items, ToJson to_json, bool pretty) {
    std::string text;
    write_json_array(items, to_json, pretty, [&](std::string_view part) { text += part; });
    return text;
}

}  // namespace rdmastat
