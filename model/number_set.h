#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rdmastat {

// Numbers as people list them: "1-4,9". A range without an end, "4-", has no upper limit.
class NumberSet {
public:
    struct Range {
        uint32_t first;
        uint32_t last;

        bool contains(uint32_t number) const { return first <= number && number <= last; }
        std::string text() const;
    };

    static NumberSet parse(std::string_view text);
    static NumberSet of(std::vector<uint32_t> numbers);

    bool contains(uint32_t number) const;

    // How many numbers the ranges span. Overlaps count twice.
    uint64_t size() const;

    const std::vector<Range>& ranges() const { return ranges_; }
    std::string text() const;

private:
    std::vector<Range> ranges_;
};

}  // namespace rdmastat
