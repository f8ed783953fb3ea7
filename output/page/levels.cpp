#include "output/page/levels.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>

#include "base/text.h"

namespace rdmastat::output {
namespace {

constexpr std::string_view kLevelDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

Levels Levels::linear(double highest) {
    Levels levels;
    const double step = highest / (kLevelDigits.size() - 1);
    for (size_t level = 0; level < kLevelDigits.size(); ++level) {
        levels.values_.push_back(step * static_cast<double>(level));
        if (level > 0) levels.bounds_.push_back(levels.values_.back() - step / 2);
    }
    return levels;
}

Levels Levels::doubling(double lowest) {
    Levels levels;
    levels.values_ = {0, lowest};
    levels.bounds_ = {0};
    while (levels.values_.size() < kLevelDigits.size()) {
        const double last = levels.values_.back();
        levels.values_.push_back(last * std::numbers::sqrt2);
        levels.bounds_.push_back((last + levels.values_.back()) / 2);
    }
    return levels;
}

char Levels::digit_of(float value) const {
    if (std::isnan(value)) return '.';
    return kLevelDigits[static_cast<size_t>(std::ranges::lower_bound(bounds_, value) - bounds_.begin())];
}

std::string Levels::text_of(std::span<const float> series) const {
    constexpr size_t kShortestRun = 5;  // "B(4)" is as long as "BBBB".
    std::string digits;
    for (const float value : series) digits += digit_of(value);
    std::string text;
    for (size_t first = 0; first < digits.size();) {
        const size_t past = std::min(digits.find_first_not_of(digits[first], first), digits.size());
        const size_t run = past - first;
        text += run < kShortestRun ? std::string(run, digits[first]) : cat(digits[first], '(', run, ')');
        first = past;
    }
    return text;
}

}  // namespace rdmastat::output
