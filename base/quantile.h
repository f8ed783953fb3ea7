#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace rdmastat {

// The value that this part of them comes before. 0 if there is none.
template <class Number, class Order = std::less<>>
Number quantile_of(std::vector<Number> values, double part, Order order = {}) {
    if (values.empty()) return 0;
    const auto place = values.begin() + static_cast<ptrdiff_t>(static_cast<double>(values.size() - 1) * part);
    std::ranges::nth_element(values, place, order);
    return *place;
}

// Of two in the middle, the lower. With std::greater it is the higher.
template <class Number, class Order = std::less<>>
Number median_of(std::vector<Number> values, Order order = {}) {
    return quantile_of(std::move(values), 0.5, order);
}

}  // namespace rdmastat
