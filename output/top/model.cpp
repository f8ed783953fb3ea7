#include "output/top/model.h"

#include "counters/totals.h"

namespace rdmastat::output {

void TopPort::record(const PortSample& sample, std::optional<PortChange> latest) {
    name = sample.link.name();
    info = sample.info;
    failure = sample.failure;
    change = std::move(latest);
    if (history.size() == kLongestHistory) history.pop_front();
    history.emplace_back();
    if (!change) return;

    history.back() =
        std::max(rate_of(change->difference, Role::kTxBytes), rate_of(change->difference, Role::kRxBytes));
    errors_since_start += change->errors().value_or(Amount{});
    for (const Change& counter : change->difference.changes) {
        if (counter.amount.is_news()) since_start[counter.name] += counter.amount;
    }
}

}  // namespace rdmastat::output
