#include "output/host/setup_table.h"

#include <algorithm>

#include "base/text.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

struct SetupCell {
    std::string_view title;
    std::optional<std::string> text;
    std::optional<CheckId> setting = std::nullopt;
};

std::optional<std::string> address_cell(const PortSetup& setup) {
    const GidEntry* gid = setup.routable_gid();
    const auto own = std::ranges::find_if(setup.addresses, [&](const InterfaceAddress& address) {
        return gid == nullptr || address.address == gid->gid;
    });
    if (own != setup.addresses.end()) return own->text();
    if (gid != nullptr) return gid->gid.text();
    return setup.has_roce_gids() ? std::optional<std::string>("none") : std::nullopt;
}

std::vector<SetupCell> setup_cells(const PortSample& port) {
    const PortFacts& info = port.info;
    const PortSetup setup = info.setup ? *info.setup : PortSetup{};
    const GidEntry* gid = setup.routable_gid();
    const auto filled = [](std::string text) {
        return text.empty() ? std::nullopt : std::optional(std::move(text));
    };
    std::vector<uint16_t> pkeys = setup.pkeys;
    std::erase(pkeys, 0);
    return {{"link", port.link.name_and_namespace()},
            {"netdev", gid != nullptr && gid->netdev ? gid->netdev : info.netdev},
            {"address", address_cell(setup), CheckId::kNoAddress},
            {"GID", filled(gid != nullptr ? cat(gid->index) : ""), CheckId::kGidIndex},
            {"MTU", filled(setup.mtu ? cat(*setup.mtu) : ""), CheckId::kMtu},
            {"PFC", filled(setup.pfc ? text_of(*setup.pfc) : ""), CheckId::kPfc},
            {"trust", filled(setup.trust ? cat(name_of(*setup.trust)) : ""), CheckId::kTrust},
            {"ECN", filled(setup.ecn ? text_of(*setup.ecn) : ""), CheckId::kEcn},
            {"LID", filled(info.lid && info.is_active() ? cat(*info.lid) : "")},
            {"P_Keys", filled(join(pkeys, ",", pkey_text)), CheckId::kPartition},
            {"switch port", filled(join(setup.switch_ports, ", ", &SwitchPort::text))}};
}

}  // namespace

std::string setup_table(const std::vector<PortSample>& ports, const Findings& findings) {
    std::vector<std::vector<SetupCell>> cells;
    std::ranges::transform(ports, std::back_inserter(cells), setup_cells);
    std::vector<Column> columns;
    std::vector<Row> rows(ports.size());
    for (size_t column = 0; !cells.empty() && column < cells.front().size(); ++column) {
        if (std::ranges::none_of(cells, [&](const auto& row) { return row[column].text.has_value(); }))
            continue;
        columns.push_back({cells.front()[column].title});
        for (size_t i = 0; i < ports.size(); ++i) {
            const SetupCell& cell = cells[i][column];
            const bool is_odd = std::ranges::any_of(findings, [&](const Finding& finding) {
                return finding.check == cell.setting && finding.place.is_at(ports[i].link);
            });
            rows[i].push_back(cell.text.value_or(std::string(kAbsent)) + (is_odd ? "!" : ""));
        }
    }
    Table table(std::move(columns));
    for (Row& row : rows) table.add(std::move(row));
    return table.take_all();
}

}  // namespace rdmastat::output
