#include "base/json_input.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace rdmastat {
namespace {

using nlohmann::json;

// Follows the parser, and knows when it is among the items of the outermost object's long array.
class Walker : public nlohmann::json_sax<json> {
public:
    Walker(std::string_view text, std::optional<std::string_view> long_key)
        : text_(text), long_key_(long_key) {}

    void walk() { json::sax_parse(text_, this); }

    bool null() final { return scalar(nullptr); }
    bool boolean(bool value) final { return scalar(value); }
    bool number_integer(int64_t value) final { return scalar(value); }
    bool number_unsigned(uint64_t value) final { return scalar(value); }
    bool number_float(double value, const std::string& /*text*/) final { return scalar(value); }
    bool string(std::string& value) final { return scalar(value); }
    bool binary(binary_t& /*value*/) final { return false; }
    bool start_object(size_t /*size*/) final { return enter(json::value_t::object); }
    bool start_array(size_t /*size*/) final { return enter(json::value_t::array); }
    bool end_object() final { return leave(); }
    bool end_array() final { return leave(); }

    bool key(std::string& name) final {
        if (depth_ == 1) is_at_long_key_ = name == long_key_;
        on_key(name);
        return true;
    }

    bool parse_error(size_t position, const std::string& /*token*/, const json::exception& /*error*/) final {
        if (position > text_.size()) throw Error("it is truncated: the JSON ends too early");
        throw Error(cat("it is not valid JSON at line ",
                        std::ranges::count(text_.substr(0, position - 1), '\n') + 1));
    }

protected:
    bool is_in_item() const { return is_in_long_array_; }

    // With true, take() gets the value. An object or array comes empty, and is open until on_close().
    virtual bool on_value(bool opens) = 0;
    virtual void take(json&& /*value*/) {}
    virtual void on_key(const std::string& name) = 0;
    virtual void on_close() = 0;
    virtual void on_item_end() = 0;

private:
    static constexpr size_t kDepthOfItems = 2;

    template <class Value>
    bool scalar(const Value& value) {
        if (on_value(false)) take(json(value));
        return end_value();
    }
    bool enter(json::value_t type) {
        if (depth_ == JsonInput::kDeepest)
            throw Error(cat("its nesting is deeper than the limit of ", JsonInput::kDeepest));
        const bool is_long = ++depth_ == kDepthOfItems && is_at_long_key_ && type == json::value_t::array;
        if (on_value(true)) take(json(type));
        is_in_long_array_ |= is_long;
        return true;
    }
    bool leave() {
        if (--depth_ < kDepthOfItems) is_in_long_array_ = false;
        on_close();
        return end_value();
    }
    bool end_value() {
        if (is_in_long_array_ && depth_ == kDepthOfItems) on_item_end();
        return true;
    }

    std::string_view text_;
    std::optional<std::string_view> long_key_;
    size_t depth_ = 0;
    bool is_at_long_key_ = false;
    bool is_in_long_array_ = false;
};

// A first pass that builds nothing, so that a document beyond the limits costs no memory.
class Inspector final : public Walker {
public:
    Inspector(std::string_view text, std::optional<std::string_view> long_key, size_t most_values)
        : Walker(text, long_key), most_values_(most_values) {}

private:
    bool on_value(bool opens) override {
        if (++(is_in_item() ? item_values_ : other_values_) > most_values_)
            throw Error(cat(is_in_item() ? "one of its items" : "it", " has more than the limit of ",
                            most_values_, " values"));
        if (opens) keys_.emplace_back();
        return false;
    }
    void on_key(const std::string& name) override {
        if (!keys_.back().insert(name).second)
            throw Error(cat("the key ", quote(name), " stands twice in one object"));
    }
    void on_close() override { keys_.pop_back(); }
    void on_item_end() override { item_values_ = 0; }

    size_t most_values_;
    std::vector<std::unordered_set<std::string>> keys_;
    size_t item_values_ = 0;
    size_t other_values_ = 0;
};

// Builds either the items, each of which goes to `take_item`, or all else.
class TreeBuilder final : public Walker {
public:
    TreeBuilder(std::string_view text, std::optional<std::string_view> long_key,
                std::function<void(json)> take_item = {})
        : Walker(text, long_key), take_item_(std::move(take_item)) {}

    json build() {
        walk();
        return std::move(tree_);
    }

private:
    bool is_wanted() const { return is_in_item() == static_cast<bool>(take_item_); }

    bool on_value(bool /*opens*/) override { return is_wanted(); }
    void take(json&& value) override {
        json& place = open_.empty()              ? tree_
                      : open_.back()->is_array() ? open_.back()->emplace_back()
                                                 : *member_;
        place = std::move(value);
        if (place.is_structured()) open_.push_back(&place);
    }
    void on_key(const std::string& name) override {
        if (is_wanted()) member_ = &(*open_.back())[name];
    }
    void on_close() override {
        if (is_wanted()) open_.pop_back();
    }
    void on_item_end() override {
        if (is_wanted()) take_item_(std::move(tree_));
    }

    std::function<void(json)> take_item_;
    json tree_;
    std::vector<json*> open_;
    json* member_ = nullptr;
};

std::shared_ptr<const json> tree_without_items(std::string_view text,
                                               std::optional<std::string_view> long_key, size_t most_values) {
    if (trim(text).empty()) throw Error("it is empty");
    if (text.find('\0') != std::string_view::npos) throw Error(std::string(kHoldsNulBytes));
    Inspector(text, long_key, most_values).walk();
    return std::make_shared<const json>(TreeBuilder(text, long_key).build());
}

}  // namespace

JsonInput JsonInput::parse(std::string_view text, size_t most_values) {
    return {tree_without_items(text, std::nullopt, most_values), ""};
}

void JsonInput::parse_in_parts(std::string_view text, std::string_view key, const Reader& read_rest,
                               const Reader& read_item, size_t most_values) {
    const JsonInput rest(tree_without_items(text, key, most_values), "");
    read_rest(rest);
    // This refuses what is no array.
    rest.at(key).items();
    size_t index = 0;
    TreeBuilder(text, key, [&](json item) {
        read_item({std::make_shared<const json>(std::move(item)), cat('.', key, '[', index++, ']')});
    }).walk();
}

JsonInput JsonInput::child(const json& node, std::string_view step) const {
    return {{node_, &node}, cat(path_, step)};
}

void JsonInput::reject(std::string_view problem) const {
    throw Error(cat(path_.empty() ? "." : path_, ' ', problem));
}

bool JsonInput::is_object() const { return node_->is_object(); }

std::optional<JsonInput> JsonInput::find(std::string_view key) const {
    if (!is_object()) reject("is not an object");
    const auto found = node_->find(key);
    if (found == node_->end() || found->is_null()) return std::nullopt;
    return child(*found, cat('.', key));
}

JsonInput JsonInput::at(std::string_view key) const {
    std::optional<JsonInput> member = find(key);
    if (!member) throw Error(cat(path_, '.', key, " is missing"));
    return std::move(*member);
}

std::vector<std::pair<std::string, JsonInput>> JsonInput::members() const {
    constexpr size_t kLongestInPath = 80;
    if (!is_object()) reject("is not an object");
    std::vector<std::pair<std::string, JsonInput>> members;
    for (const auto& [key, value] : node_->get_ref<const json::object_t&>()) {
        members.emplace_back(key, child(value, cat('.', key.substr(0, kLongestInPath))));
    }
    return members;
}

std::vector<JsonInput> JsonInput::items() const {
    if (!node_->is_array()) reject("is not an array");
    std::vector<JsonInput> items;
    for (const json& item : *node_) items.push_back(child(item, cat('[', items.size(), ']')));
    return items;
}

std::string JsonInput::text() const {
    if (!node_->is_string()) reject("is not a string");
    return node_->get<std::string>();
}

bool JsonInput::flag() const {
    if (!node_->is_boolean()) reject("is neither true nor false");
    return node_->get<bool>();
}

double JsonInput::real() const {
    if (!node_->is_number()) reject("is not a number");
    return node_->get<double>();
}

uint64_t JsonInput::whole(uint64_t most) const {
    std::optional<uint64_t> value;
    if (node_->is_number_unsigned()) value = node_->get<uint64_t>();
    if (node_->is_string()) value = to_number<uint64_t>(text());
    if (node_->is_number_float() && real() >= 0 && real() == std::floor(real())) {
        if (real() > static_cast<double>(Json::kLargestExact))
            reject("has been rounded; such a large value must be a string");
        value = static_cast<uint64_t>(real());
    }
    if (!value || *value > most) reject(cat("is not a whole number from 0 to ", most));
    return *value;
}

std::optional<std::string> JsonInput::text_at(std::string_view key) const {
    const std::optional<JsonInput> member = find(key);
    return member ? std::optional(member->text()) : std::nullopt;
}

std::optional<bool> JsonInput::flag_at(std::string_view key) const {
    const std::optional<JsonInput> member = find(key);
    return member ? std::optional(member->flag()) : std::nullopt;
}

std::vector<JsonInput> JsonInput::items_at(std::string_view key) const {
    const std::optional<JsonInput> member = find(key);
    return member ? member->items() : std::vector<JsonInput>{};
}

std::vector<std::string> JsonInput::texts_at(std::string_view key) const {
    std::vector<std::string> texts;
    for (const JsonInput& item : items_at(key)) texts.push_back(item.text());
    return texts;
}

}  // namespace rdmastat
