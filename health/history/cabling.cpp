#include "health/history/cabling.h"

#include <algorithm>

namespace rdmastat::history {

bool Cabling::leads_like(const Cabling& other) const {
    return !far_end || !other.far_end ||
           (far_end->key() == other.far_end->key() &&
            (far_end->port || far_end->port_label == other.far_end->port_label));
}

void add_cabling(Cablings& cablings, Cabling now) {
    if (cablings.empty()) return cablings.push_back(std::move(now));
    Cabling& last = cablings.back();
    const auto agree = [](const auto& known, const auto& fresh) {
        return !known || !fresh || known == fresh;
    };
    if (!last.leads_like(now) || !agree(last.serials.here, now.serials.here) ||
        !agree(last.serials.there, now.serials.there))
        return cablings.push_back(std::move(now));
    if (!last.far_end) last.far_end = std::move(now.far_end);
    if (!last.serials.here) last.serials.here = std::move(now.serials.here);
    if (!last.serials.there) last.serials.there = std::move(now.serials.there);
}

const Cabling* cabling_at(const Cablings& cablings, double time) {
    if (cablings.empty()) return nullptr;
    const auto later = std::ranges::find_if(std::next(cablings.begin()), cablings.end(),
                                            [&](const Cabling& cabling) { return cabling.since > time; });
    return &*std::prev(later);
}

}  // namespace rdmastat::history
