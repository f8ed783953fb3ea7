#pragma once

#include <string>
#include <vector>

namespace rdmastat::test {

// The compact JSON at a pointer such as "/0/delta/tx_bytes", or "absent". Throws if `text` is not JSON.
std::string pick(const std::string& text, const std::string& pointer);

// Each value with its path, as ".ports[0].port 1".
std::vector<std::string> values_in(const std::string& text);

// Each key with the type of its value, as ".ports[].port integer". One that is null is listed without a type.
std::vector<std::string> keys_in(const std::string& text);

// JSON Lines as one array.
std::string as_array(const std::string& lines);

// The document as another tool would save it: sorted keys and indented.
std::string reformatted(const std::string& text);

// The values of `key` in the array at `pointer`, separated by spaces.
std::string column(const std::string& text, const std::string& pointer, const std::string& key);

}  // namespace rdmastat::test
