#pragma once

#include "base/json.h"
#include "output/stream.h"

namespace rdmastat::output {

// Writes an array item by item, so that memory does not grow with its length.
class JsonArray {
public:
    JsonArray(Stream& stream, bool pretty) : stream_(stream), pretty_(pretty) {}

    void add(const Json& item);
    void finish();

private:
    Stream& stream_;
    bool pretty_;
    bool started_ = false;
};

}  // namespace rdmastat::output
