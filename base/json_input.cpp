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

// A first pass that builds nothing, so that a document beyond the limits costs no memory.
class Inspector final : public nlohmann::json_sax<json> {
public:
    explicit Inspector(std::string_view text) : text_(text) {}

    bool null() override { return count(); }
    bool boolean(bool /*value*/) override { return count(); }
    bool number_integer(int64_t /*value*/) override { return count(); }
    bool number_unsigned(uint64_t /*value*/) override { return count(); }
    bool number_float(double /*value*/, const std::string& /*text*/) override { return count(); }
    bool string(std::string& /*value*/) override { return count(); }
    bool binary(binary_t& /*value*/) override { return count(); }
    bool start_object(size_t /*size*/) override { return enter(); }
    bool start_array(size_t /*size*/) override { return enter(); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }

    bool key(std::string& name) override {
        if (!keys_.back().insert(name).second)
            throw Error(cat("the key ", quote(name), " stands twice in one object"));
        return true;
    }

    bool parse_error(size_t position, const std::string& /*token*/,
                     const json::exception& /*error*/) override {
        if (position > text_.size()) throw Error("it is truncated: the JSON ends too early");
        throw Error(cat("it is not valid JSON at line ",
                        std::ranges::count(text_.substr(0, position - 1), '\n') + 1));
    }

private:
    bool count() {
        if (++values_ > JsonInput::kMostValues)
            throw Error(cat("it has more than the limit of ", JsonInput::kMostValues, " values"));
        return true;
    }
    bool enter() {
        if (keys_.size() == JsonInput::kDeepest)
            throw Error(cat("its nesting is deeper than the limit of ", JsonInput::kDeepest));
        keys_.emplace_back();
        return count();
    }
    bool leave() {
        keys_.pop_back();
        return true;
    }

    std::string_view text_;
    std::vector<std::unordered_set<std::string>> keys_;
    size_t values_ = 0;
};

}  // namespace

JsonInput JsonInput::parse(std::string_view text) {
    if (trim(text).empty()) throw Error("it is empty");
    if (text.find('\0') != std::string_view::npos) throw Error(std::string(kHoldsNulBytes));
    Inspector inspector(text);
    json::sax_parse(text, &inspector);
    return {std::make_shared<const json>(json::parse(text)), ""};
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

std::vector<std::string> JsonInput::texts_at(std::string_view key) const {
    std::vector<std::string> texts;
    if (const std::optional<JsonInput> member = find(key)) {
        for (const JsonInput& item : member->items()) texts.push_back(item.text());
    }
    return texts;
}

}  // namespace rdmastat
