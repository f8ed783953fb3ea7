#include "output/host/setup_table.h"

#include <algorithm>

#include "base/text.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

std::string address_cell(const PortSetup& setup) {
    const GidEntry* gid = setup.routable_gid();
    const auto own = std::ranges::find_if(setup.addresses, [&](const InterfaceAddress& address) {
        return gid == nullptr || address.address == gid->gid;
    });
    if (own != setup.addresses.end()) return own->text();
    if (gid != nullptr) return gid->gid.text();
    return setup.has_roce_gids() ? "none" : "";
}

Row setup_row(const PortSample& port, const Findings& findings) {
    const PortFacts& info = port.info;
    const PortSetup setup = info.setup ? *info.setup : PortSetup{};
    const GidEntry* gid = setup.routable_gid();
    const auto cell = [&](const std::string& text, std::optional<CheckId> setting = std::nullopt) {
        const bool is_odd = std::ranges::any_of(findings, [&](const Finding& finding) {
            return finding.check == setting && finding.place.is_at(port.link);
        });
        return cat(text.empty() ? kAbsent : text, is_odd ? "!" : "");
    };
    std::vector<uint16_t> pkeys = setup.pkeys;
    std::erase(pkeys, 0);
    return {port.link.name_and_namespace(),
            or_absent(gid != nullptr && gid->netdev ? gid->netdev : info.netdev),
            cell(address_cell(setup), CheckId::kNoAddress),
            cell(gid != nullptr ? cat(gid->index) : "", CheckId::kGidIndex),
            cell(setup.mtu ? cat(*setup.mtu) : "", CheckId::kMtu),
            cell(setup.pfc ? text_of(*setup.pfc) : "", CheckId::kPfc),
            cell(setup.trust ? cat(name_of(*setup.trust)) : "", CheckId::kTrust),
            cell(setup.ecn ? text_of(*setup.ecn) : "", CheckId::kEcn),
            cell(info.lid > 0U && info.is_active() ? cat(*info.lid) : ""),
            cell(join(pkeys, ",", pkey_text), CheckId::kPartition),
            cell(join(setup.switch_ports, ", ", &SwitchPort::text))};
}

}  // namespace

std::string setup_table(const std::vector<PortSample>& ports, const Findings& findings) {
    Table table({{"link"},
                 {"netdev"},
                 {"address"},
                 {"GID"},
                 {"MTU"},
                 {"PFC"},
                 {"trust"},
                 {"ECN"},
                 {"LID"},
                 {"P_Keys"},
                 {"switch port"}});
    for (const PortSample& port : ports) table.add(setup_row(port, findings));
    table.drop_empty_columns();
    return table.take_all();
}

}  // namespace rdmastat::output
