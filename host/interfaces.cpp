#include "host/interfaces.h"

#include <algorithm>

#include "base/text.h"
#include "host/ethtool.h"

namespace rdmastat::host {

Counters Interfaces::counters_of(const std::string& name, const Scope& scope, bool with_ethtool) const {
    Counters counters = with_ethtool ? read_ethtool_statistics(name, scope) : Counters{};
    for (const auto& [counter, folder] :
         {std::pair{"carrier_down_count", "/"}, {"rx_crc_errors", "/statistics/"}}) {
        if (value_of(counters, counter) || !scope.accepts(counter, Source::kNetdev)) continue;
        if (const auto value = net_.number<uint64_t>(cat(name, folder, counter)))
            counters.push_back({counter, *value});
    }
    return counters;
}

Counters Interfaces::counters(const Scope& scope, bool with_ethtool) const {
    if (names_.empty()) return {};
    Counters sums = counters_of(names_.front(), scope, with_ethtool);
    for (size_t i = 1; i < names_.size(); ++i) {
        for (Counter& counter : counters_of(names_[i], scope, with_ethtool)) {
            const auto sum = std::ranges::find(sums, counter.name, &Counter::name);
            if (sum == sums.end()) {
                sums.push_back(std::move(counter));
            } else if (CounterKey::of(counter.name, Source::kNetdev).kind() == Kind::kGauge) {
                sum->value = std::max(sum->value, counter.value);
            } else {
                sum->value += counter.value;
            }
        }
    }
    return sums;
}

void Interfaces::describe_bond(PortFacts& info) const {
    constexpr double kMbpsPerGbps = 1000;
    std::optional<double> total = 0;
    for (const std::string& name : names_) {
        const Folder slave(net_, name);
        const bool is_up = slave.number("carrier") == 1U && slave.text("operstate") != "down" &&
                           slave.text("bonding_slave/mii_status") != "down";
        const std::optional<uint32_t> mbps = is_up ? slave.number("speed") : std::nullopt;
        const std::optional<double> gbps = mbps ? std::optional(*mbps / kMbpsPerGbps) : std::nullopt;
        info.slaves.push_back({name, is_up, gbps});
        if (!is_up || slave.text("bonding_slave/state") == "backup") continue;
        total = total && gbps ? std::optional(*total + *gbps) : std::nullopt;
    }
    if (total > 0) info.rate_gbps = total;
}

bool Interfaces::had_carrier() const {
    return std::ranges::any_of(
        names_, [&](const std::string& name) { return net_.number(name + "/carrier_up_count") > 0U; });
}

}  // namespace rdmastat::host
