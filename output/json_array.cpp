#include "output/json_array.h"

#include <utility>

namespace rdmastat::output {

void JsonArray::add_text(std::string_view item) {
    stream_.write(std::exchange(started_, true) ? "," : "[");
    if (pretty_) stream_.write(" ");
    stream_.write(item);
}

void JsonArray::finish() {
    if (!started_) stream_.write("[");
    stream_.write(pretty_ ? " ]\n" : "]\n");
}

}  // namespace rdmastat::output
