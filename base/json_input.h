#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rdmastat {

// A value in a JSON document that somebody else may have written. What is missing or of the wrong type throws
// an Error that says where, as in ".ports[3].port is not a whole number".
class JsonInput {
public:
    static constexpr size_t kMostValues = 4'000'000;
    static constexpr size_t kDeepest = 32;

    static JsonInput parse(std::string_view text, size_t most_values = kMostValues);

    // For an object whose array `key` may be too long to be held as a tree. read_rest() gets the object with
    // that array empty, and then read_item() each item. `most_values` holds for each of these by itself.
    using Reader = std::function<void(const JsonInput&)>;
    static void parse_in_parts(std::string_view text, std::string_view key, const Reader& read_rest,
                               const Reader& read_item, size_t most_values = kMostValues);

    bool is_object() const;

    // A member that is null counts as missing.
    std::optional<JsonInput> find(std::string_view key) const;
    JsonInput at(std::string_view key) const;

    // Sorted by key, so that the order in the file does not matter.
    std::vector<std::pair<std::string, JsonInput>> members() const;
    std::vector<JsonInput> items() const;

    std::string text() const;
    bool flag() const;
    double real() const;

    // Takes a string of digits too, which is how Json::exact() writes what a double cannot hold.
    uint64_t whole(uint64_t most = UINT64_MAX) const;

    // Members that may be missing.
    template <std::unsigned_integral Number>
    std::optional<Number> whole_at(std::string_view key) const {
        const std::optional<JsonInput> member = find(key);
        if (!member) return std::nullopt;
        return static_cast<Number>(member->whole(std::numeric_limits<Number>::max()));
    }
    std::optional<bool> flag_at(std::string_view key) const;
    std::optional<std::string> text_at(std::string_view key) const;
    std::vector<JsonInput> items_at(std::string_view key) const;
    std::vector<std::string> texts_at(std::string_view key) const;

    [[noreturn]] void reject(std::string_view problem) const;

private:
    JsonInput(std::shared_ptr<const nlohmann::json> node, std::string path)
        : node_(std::move(node)), path_(std::move(path)) {}
    JsonInput child(const nlohmann::json& node, std::string_view step) const;

    std::shared_ptr<const nlohmann::json> node_;
    std::string path_;
};

}  // namespace rdmastat
