#pragma once

#include "base/json.h"
#include "output/stream.h"

namespace rdmastat::output {

// Writes an array item by item, so that memory does not grow with its length.
class JsonArray {
public:
    JsonArray(Stream& stream, bool pretty) : stream_(stream), pretty_(pretty) {}

    void add(const Json& item) { add_text(item.text(pretty_)); }
    void add_text(std::string_view item);
    void finish();

private:
    Stream& stream_;
    bool pretty_;
    bool started_ = false;
};

template <class Range, class ToJson>
void write_json_array(Stream& stream, bool pretty, const Range& items, ToJson to_json) {
    JsonArray array(stream, pretty);
    for (const auto& item : items) array.add(to_json(item));
    array.finish();
}

}  // namespace rdmastat::output
