#include "tests/support/json.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace rdmastat::test {

using nlohmann::json;

namespace {

template <class Visit>
void walk(const json& node, const std::string& path, bool with_indexes, Visit& visit) {
    visit(path, node);
    if (!node.is_structured()) return;
    for (const auto& [key, child] : node.items()) {
        const std::string step = node.is_object() ? '.' + key : cat('[', with_indexes ? key : "", ']');
        walk(child, path + step, with_indexes, visit);
    }
}

}  // namespace

std::vector<std::string> values_in(const std::string& text) {
    std::vector<std::string> values;
    const auto add = [&](const std::string& path, const json& node) {
        if (node.is_primitive()) values.push_back(cat(path, ' ', node.dump()));
    };
    walk(json::parse(text), "", true, add);
    return values;
}

std::vector<std::string> keys_in(const std::string& text) {
    std::vector<std::string> keys;
    const auto add = [&](const std::string& path, const json& node) {
        const char* type = node.is_number_integer() ? "integer" : node.type_name();
        keys.push_back(cat(path.starts_with('.') ? "" : ".", path, node.is_null() ? "" : cat(' ', type)));
    };
    walk(json::parse(text), "", false, add);
    sort_unique(keys);
    return keys;
}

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
