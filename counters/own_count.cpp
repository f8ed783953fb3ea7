#include "counters/own_count.h"

#include "counters/totals.h"

namespace rdmastat {

std::optional<Attributed> attributed(const OwnCount& own, const PortChange& port, Role role) {
    if (const std::optional<Amount> amount = total_of(own.moved, role)) return Attributed{*amount, true};
    if (const std::optional<Amount> amount = total_of(port.difference, role))
        return Attributed{*amount, false};
    return std::nullopt;
}

}  // namespace rdmastat
