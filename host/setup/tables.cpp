#include "host/setup/tables.h"

#include "base/folder.h"
#include "base/text.h"
#include "host/sysfs.h"

namespace rdmastat::host {
namespace {

// Both tables have hundreds of entries and are filled from the start, with holes where something has gone.
// So many empty ones in a row end them.
constexpr uint32_t kWidestHoleInGids = 32;
constexpr uint32_t kWidestHoleInPkeys = 8;

std::vector<uint32_t> indexes_in(const Folder& table) {
    std::vector<uint32_t> indexes;
    for (const std::string& name : table.names()) {
        if (const std::optional<uint32_t> index = to_number<uint32_t>(name)) indexes.push_back(*index);
    }
    return indexes;
}

}  // namespace

bool is_iwarp(const std::string& sysfs, const Link& link) {
    return read_attribute(path_of_device(sysfs, link) + "/node_type").value_or("").ends_with("RNIC");
}

void read_gids(const std::string& sysfs, const Link& link, PortSetup& setup) {
    const Folder port(path_of_port(sysfs, link));
    const Folder table(port, "gids");
    if (!table) return;
    const bool is_ethernet = port.text("link_layer") == "Ethernet";
    const bool is_roce = is_ethernet && !is_iwarp(sysfs, link);
    const Folder net(sysfs + "/class/net");
    std::vector<GidEntry> entries;
    bool has_foreign = false;
    const std::vector<uint32_t> indexes = indexes_in(table);
    uint32_t hole = 0;
    for (const uint32_t index : indexes) {
        if (hole >= kWidestHoleInGids && !entries.empty()) break;
        const std::optional<Address> gid = Address::parse(table.text(cat(index)).value_or(""));
        // An empty entry reads as zeros or fails. InfiniBand leaves the subnet's prefix in it.
        hole = !gid || *gid == (is_ethernet ? Address{} : gid->subnet(64)) ? hole + 1 : 0;
        if (hole > 0) continue;
        GidEntry entry{index, *gid};
        if (is_roce) {
            entry.netdev = port.text(cat("gid_attrs/ndevs/", index));
            if (const auto type = port.text(cat("gid_attrs/types/", index)))
                entry.roce_version = static_cast<uint8_t>(type->ends_with("v2") ? 2 : 1);
        }
        const bool is_foreign = entry.netdev && net && !net.has(*entry.netdev);
        has_foreign = has_foreign || is_foreign;
        if (!is_foreign) entries.push_back(std::move(entry));
    }
    setup.has_gid_table = !indexes.empty();
    if (!entries.empty() || !has_foreign) setup.gids = std::move(entries);
}

void read_pkeys(const std::string& sysfs, const Link& link, PortSetup& setup) {
    const Folder table(path_of_port(sysfs, link) + "/pkeys");
    std::vector<uint16_t> pkeys;
    for (const uint32_t index : indexes_in(table)) {
        if (index >= pkeys.size() + kWidestHoleInPkeys) break;
        const std::optional<uint16_t> pkey = table.number<uint16_t>(cat(index));
        // Half a table would look like a lost partition.
        if (!pkey) return;
        if ((*pkey & ~kFullMember) == 0) continue;
        pkeys.resize(index);
        pkeys.push_back(*pkey);
    }
    setup.pkeys = std::move(pkeys);
}

}  // namespace rdmastat::host
