#pragma once

#include <string>

namespace rdmastat::test {

// The compact JSON at a pointer such as "/0/delta/tx_bytes", or "absent". Throws if `text` is not JSON.
std::string pick(const std::string& text, const std::string& pointer);

// JSON Lines as one array.
std::string as_array(const std::string& lines);

// The document as another tool would save it: sorted keys and indented.
std::string reformatted(const std::string& text);

// The values of `key` in the array at `pointer`, separated by spaces.
std::string column(const std::string& text, const std::string& pointer, const std::string& key);

}  // namespace rdmastat::test
