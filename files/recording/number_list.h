#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace rdmastat::files {

// In milliseconds: the year 5138.
inline constexpr int64_t kLatestSampleTime = 100'000'000'000'000;

// A line of changes has only brackets and whole numbers. A report reads half a million of them, which a tree
// for each would make ten times as slow.
class NumberList {
public:
    explicit NumberList(std::string_view text) : rest_(text) {}

    bool take(char mark) {
        if (!rest_.starts_with(mark)) return false;
        rest_.remove_prefix(1);
        return true;
    }
    void expect(char mark) { require(take(mark)); }

    int64_t number(int64_t least, int64_t most) {
        int64_t value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        require(error == std::errc{} && value >= least && value <= most);
        rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
        return value;
    }

private:
    static void require(bool is_right) {
        if (!is_right) throw Error("a line of changes does not fit the sample before it");
    }

    std::string_view rest_;
};

}  // namespace rdmastat::files
