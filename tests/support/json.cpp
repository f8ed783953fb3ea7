#include "tests/support/json.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace rdmastat::test {

using nlohmann::json;

std::string pick(const std::string& text, const std::string& pointer) {
    const json document = json::parse(text);
    const json::json_pointer path(pointer);
    return document.contains(path) ? document.at(path).dump() : "absent";
}

std::string as_array(const std::string& lines) { return cat('[', join(split(trim(lines), '\n'), ","), ']'); }

std::string reformatted(const std::string& text) { return json::parse(text).dump(2); }

std::string column(const std::string& text, const std::string& pointer, const std::string& key) {
    return join(json::parse(text).at(json::json_pointer(pointer)), " ", [&](const json& item) {
        return item.at(key).is_string() ? item.at(key).get<std::string>() : item.at(key).dump();
    });
}

}  // namespace rdmastat::test
