#include "output/json_array.h"

#include <utility>

namespace rdmastat::output {

void JsonArray::add(const Json& item) {
    stream_.write(std::exchange(started_, true) ? "," : "[");
    if (pretty_) stream_.write(" ");
    stream_.write(item.text(pretty_));
}

void JsonArray::finish() {
    if (!started_) stream_.write("[");
    stream_.write(pretty_ ? " ]\n" : "]\n");
}

}  // namespace rdmastat::output
