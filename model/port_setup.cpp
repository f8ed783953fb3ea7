#include "model/port_setup.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/text.h"

namespace rdmastat {

std::string InterfaceAddress::text() const { return cat(address.text(), '/', unsigned{prefix_length}); }

std::string SwitchPort::text() const { return std::string(trim(cat(name, ' ', port))); }

std::vector<uint32_t> numbers_of(Priorities priorities) {
    std::vector<uint32_t> numbers;
    for (uint32_t number = 0; number < priorities.size(); ++number) {
        if (priorities[number]) numbers.push_back(number);
    }
    return numbers;
}

std::string text_of(Priorities priorities) {
    return priorities.none() ? "off" : priorities.all() ? "0-7" : join(numbers_of(priorities), ",");
}

std::string_view name_of(Trust trust) {
    return trust == Trust::kDscp ? "dscp" : trust == Trust::kPcp ? "pcp" : "not-dscp";
}

bool is_roce_mtu(uint32_t bytes) { return bytes >= 256 && bytes <= 4096 && std::has_single_bit(bytes); }

const GidEntry* PortSetup::routable_gid() const {
    if (!gids) return nullptr;
    const auto rank = [](const GidEntry& entry) {
        return std::pair(entry.roce_version == 1, !entry.gid.is_ipv4());
    };
    const GidEntry* best = nullptr;
    for (const GidEntry& entry : *gids) {
        if (entry.is_routable() && (best == nullptr || rank(entry) < rank(*best))) best = &entry;
    }
    return best;
}

const GidEntry* PortSetup::routable_gid_at(uint32_t index) const {
    if (!gids) return nullptr;
    const auto entry = std::ranges::find(*gids, index, &GidEntry::index);
    return entry != gids->end() && entry->is_routable() && entry->roce_version != 1 ? &*entry : nullptr;
}

bool PortSetup::has_roce_gids() const { return gids && std::ranges::any_of(*gids, &GidEntry::is_of_roce); }

bool PortSetup::has(const Address& address) const {
    return (gids && std::ranges::count(*gids, address, &GidEntry::gid) > 0) ||
           std::ranges::count(addresses, address, &InterfaceAddress::address) > 0;
}

}  // namespace rdmastat
