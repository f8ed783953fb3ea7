#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

namespace rdmastat {

// A JSON value to be written. It hides nlohmann/json, whose header adds seconds to each file that includes
// it.
class Json {
public:
    static Json object();
    static Json array();
    template <class Range, class ToJson>
    static Json array(const Range& items, ToJson to_json) {
        Json json = array();
        for (const auto& item : items) json.add(to_json(item));
        return json;
    }

    static Json string(std::string_view text);

    // jq and JavaScript round what is larger than this.
    static constexpr uint64_t kLargestExact = uint64_t{1} << 53;

    // A number that survives them: one that is larger becomes a string of digits.
    static Json exact(uint64_t number);

    Json(Json&& other) noexcept;
    Json& operator=(Json&& other) noexcept;
    ~Json();

    // Keys keep the order in which they are set. An empty optional leaves the key out.
    template <class Value>
    Json& set(std::string_view key, Value&& value) {
        if constexpr (requires { value.has_value(); }) {
            if (value) set(key, *value);
        } else {
            assign(member(key), std::forward<Value>(value));
        }
        return *this;
    }

    // For a key that is known not to be there. It takes no search, so a long object is built in linear time.
    template <class Value>
    Json& set_new(std::string_view key, Value&& value) {
        assign(new_member(key), std::forward<Value>(value));
        return *this;
    }

    // For keys that are always there: an empty optional is null.
    template <class Value>
    Json& set_or_null(std::string_view key, const std::optional<Value>& value) {
        member(key);
        return set(key, value);
    }

    template <class Value>
    Json& add(Value&& value) {
        assign(element(), std::forward<Value>(value));
        return *this;
    }

    // Pure ASCII, so that no string can drive a terminal. Bytes that are not UTF-8 become U+FFFD.
    std::string text(bool pretty = false) const;

private:
    using Node = nlohmann::ordered_json;

    explicit Json(Node node);
    Node& member(std::string_view key);
    Node& new_member(std::string_view key);
    Node& element();

    template <class Value>
    static void assign(Node& node, Value&& value) {
        using Plain = std::remove_cvref_t<Value>;
        if constexpr (std::same_as<Plain, Json>) {
            store(node, std::move(*value.node_));
        } else if constexpr (std::same_as<Plain, bool> || std::same_as<Plain, double>) {
            store(node, value);
        } else if constexpr (std::unsigned_integral<Plain>) {
            store(node, uint64_t{value});
        } else if constexpr (std::convertible_to<Plain, std::string_view>) {
            store(node, std::string_view(value));
        } else {
            Json items = array();
            for (const auto& item : value) items.add(item);
            assign(node, std::move(items));
        }
    }
    static void store(Node& node, Node&& value);
    static void store(Node& node, bool value);
    static void store(Node& node, double value);
    static void store(Node& node, uint64_t value);
    static void store(Node& node, std::string_view value);

    std::unique_ptr<Node> node_;
};

}  // namespace rdmastat
