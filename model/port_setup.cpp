#include "model/port_setup.h"

#include <algorithm>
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

std::string pkey_text(uint16_t pkey) { return "0x" + hex(pkey, 4); }

const GidEntry* PortSetup::routable_gid() const {
    if (!gids) return nullptr;
    const auto rank = [](const GidEntry& entry) {
        return std::pair(entry.roce_version == 1, !entry.gid.is_ipv4());
    };
    const GidEntry* best = nullptr;
    for (const GidEntry& entry : *gids) {
        // Only RoCE's GIDs have an interface or a version, and only they stand for IP addresses.
        const bool is_routable = (entry.netdev || entry.roce_version) && !entry.gid.is_link_local();
        if (is_routable && (best == nullptr || rank(entry) < rank(*best))) best = &entry;
    }
    return best;
}

bool PortSetup::has(const Address& address) const {
    return (gids && std::ranges::count(*gids, address, &GidEntry::gid) > 0) ||
           std::ranges::count(addresses, address, &InterfaceAddress::address) > 0;
}

}  // namespace rdmastat
