#pragma once

#include <algorithm>

#include "base/text.h"

namespace rdmastat {

// Of a map from versions to the like devices that run them: the most common, and of those the newest.
template <class ByVersion>
const auto& usual_firmware(const ByVersion& versions) {
    return *std::ranges::max_element(versions, [](const auto& a, const auto& b) {
        return a.second.size() != b.second.size() ? a.second.size() < b.second.size()
                                                  : is_naturally_before(a.first, b.first);
    });
}

}  // namespace rdmastat
