#include "model/number_set.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {

std::string NumberSet::Range::text() const { return first == last ? cat(first) : cat(first, '-', last); }

NumberSet NumberSet::parse(std::string_view text) {
    NumberSet set;
    for (const std::string_view item : split(text, ',')) {
        const std::vector<std::string_view> ends = split(item, '-');
        const auto first = to_number<uint32_t>(ends.front());
        const auto last = ends.back().empty() ? UINT32_MAX : to_number<uint32_t>(ends.back());
        if (ends.size() > 2 || !first || !last) {
            throw Error(
                cat(quote(item), " is not a number from 0 to ", UINT32_MAX, " or a range such as 1-4"));
        }
        if (*first > *last) throw Error(cat("the range ", quote(item), " runs backwards"));
        set.ranges_.push_back({*first, *last});
    }
    return set;
}

NumberSet NumberSet::of(std::vector<uint32_t> numbers) {
    std::ranges::sort(numbers);
    NumberSet set;
    for (const uint32_t number : numbers) {
        if (set.ranges_.empty() || number - set.ranges_.back().last > 1)
            set.ranges_.push_back({number, number});
        set.ranges_.back().last = number;
    }
    return set;
}

bool NumberSet::contains(uint32_t number) const {
    return std::ranges::any_of(ranges_, [&](const Range& range) { return range.contains(number); });
}

uint64_t NumberSet::size() const {
    uint64_t size = 0;
    for (const Range& range : ranges_) size += uint64_t{range.last} - range.first + 1;
    return size;
}

std::string NumberSet::text() const { return join(ranges_, ",", &Range::text); }

}  // namespace rdmastat
