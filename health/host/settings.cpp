#include "health/host/settings.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace rdmastat {
namespace {

constexpr CheckId kComparedSettings[] = {CheckId::kNoAddress, CheckId::kGidIndex, CheckId::kMtu,
                                         CheckId::kPartition, CheckId::kPfc,      CheckId::kTrust,
                                         CheckId::kEcn};

// Programs use the first unless they are told otherwise, and find the others by their value.
std::string pkeys_text(std::vector<uint16_t> pkeys) {
    std::sort(pkeys.begin() + 1, pkeys.end());
    pkeys.erase(std::remove(pkeys.begin() + 1, pkeys.end(), 0), pkeys.end());
    return cat(pkeys.size() > 1 ? "P_Keys " : "P_Key ", join(pkeys, ",", pkey_text));
}

std::string priorities_text(std::string_view what, Priorities priorities) {
    if (priorities.none()) return cat(what, " off");
    return cat(what, priorities.count() > 1 ? " on priorities " : " on priority ",
               rdmastat::text_of(priorities));
}

bool has_partitions_of(const PortSetup& own, const PortSetup& other) {
    const auto covers = [](uint16_t held, uint16_t wanted) {
        return held == wanted || held == (wanted | kFullMember);
    };
    return covers(own.pkeys.front(), other.pkeys.front()) &&
           std::ranges::all_of(other.pkeys, [&](uint16_t wanted) {
               return wanted == 0 ||
                      std::ranges::any_of(own.pkeys, [&](uint16_t held) { return covers(held, wanted); });
           });
}

// Whether what works with the other's value works with this one's too. Both are known, and differ.
bool does_as_well(const PortSetup& own, const PortSetup& other, CheckId setting) {
    const GidEntry* ours = own.routable_gid();
    const GidEntry* theirs = other.routable_gid();
    if (setting == CheckId::kNoAddress) return theirs == nullptr || (ours != nullptr && ours->gid.is_ipv4());
    if (setting == CheckId::kPartition) return has_partitions_of(own, other);
    if (setting != CheckId::kGidIndex || ours == nullptr || theirs == nullptr) return false;
    // The lack of an IPv4 address is told by itself.
    if (!ours->gid.is_ipv4() && theirs->gid.is_ipv4()) return true;
    const GidEntry* there = own.routable_gid_at(theirs->index);
    return there != nullptr && there->gid.is_ipv4() == theirs->gid.is_ipv4();
}

// Among values that are equally common, the one that a mistake is least likely to give is highest.
int64_t merit_of(const PortSetup& setup, CheckId setting) {
    const GidEntry* gid = setup.routable_gid();
    switch (setting) {
        case CheckId::kNoAddress: return gid == nullptr ? 0 : gid->gid.is_ipv4() ? 2 : 1;
        case CheckId::kGidIndex: return gid == nullptr ? 0 : -int64_t{gid->index};
        case CheckId::kMtu: return setup.mtu.value_or(0);
        case CheckId::kPartition: return std::ssize(setup.pkeys) - std::ranges::count(setup.pkeys, 0);
        case CheckId::kPfc: return static_cast<int64_t>(setup.pfc.value_or(0).count());
        case CheckId::kEcn: return static_cast<int64_t>(setup.ecn.value_or(0).count());
        default: return setup.trust == Trust::kDscp ? 1 : 0;
    }
}

}  // namespace

std::optional<std::string> setting_of(const PortSetup& setup, CheckId setting) {
    const GidEntry* gid = setup.routable_gid();
    if (setting == CheckId::kNoAddress && setup.has_roce_gids())
        return gid == nullptr       ? "no IP address"
               : gid->gid.is_ipv4() ? "an IPv4 address"
                                    : "only an IPv6 address";
    if (setting == CheckId::kGidIndex && gid != nullptr) return cat("GID index ", gid->index);
    if (setting == CheckId::kMtu && setup.mtu) return cat("RoCE MTU ", *setup.mtu);
    if (setting == CheckId::kPartition && !setup.pkeys.empty()) return pkeys_text(setup.pkeys);
    if (setting == CheckId::kPfc && setup.pfc) return priorities_text("PFC", *setup.pfc);
    if (setting == CheckId::kEcn && setup.ecn) return priorities_text("ECN", *setup.ecn);
    if (setting == CheckId::kTrust && setup.trust)
        return *setup.trust == Trust::kNotDscp ? "no trust in DSCP"
                                               : "trust in " + upper_case(name_of(*setup.trust));
    return std::nullopt;
}

std::string_view advice_on_setting(CheckId setting) {
    switch (setting) {
        case CheckId::kNoAddress:
            return "RoCE across routers cannot use it. Give its interface its address, and read the log of "
                   "the network service.";
        case CheckId::kGidIndex:
            return "A job with a fixed index, as in NCCL_IB_GID_INDEX, fails on it. With no job running, "
                   "take its interface down and up.";
        case CheckId::kMtu:
            return "Set the MTU of its interface and its switch port. A RoCE MTU of 4096 needs 4200 or more "
                   "there.";
        case CheckId::kPartition:
            return "It reaches no peer in a partition that it lacks. Look up its port GUID in the subnet "
                   "manager's partitions.";
        case CheckId::kPfc:
            return "See 'dcb pfc show dev INTERFACE', and whether the script that sets QoS ran for this "
                   "interface.";
        case CheckId::kTrust:
            return "Its traffic may get another priority. See 'dcb app show dev INTERFACE', and whether the "
                   "script that sets QoS ran for this interface.";
        case CheckId::kEcn:
            return "See /sys/class/net/INTERFACE/ecn, and whether the script that sets QoS ran for this "
                   "interface.";
        default: return "";
    }
}

std::vector<OddSetting> odd_settings(std::span<const PortSetup* const> setups) {
    std::vector<OddSetting> found;
    for (const CheckId setting : kComparedSettings) {
        std::map<std::string, std::vector<size_t>> by_value;
        size_t known = 0;
        for (size_t position = 0; position < setups.size(); ++position) {
            const std::optional<std::string> value = setting_of(*setups[position], setting);
            if (value) by_value[*value].push_back(position);
            known += value ? 1U : 0U;
        }
        if (by_value.size() < 2) continue;
        const auto& [usual, holders] = *std::ranges::max_element(by_value, {}, [&](const auto& entry) {
            return std::pair(entry.second.size(), merit_of(*setups[entry.second.front()], setting));
        });
        for (const auto& [value, positions] : by_value) {
            for (const size_t position : positions) {
                if (value != usual && !does_as_well(*setups[position], *setups[holders.front()], setting))
                    found.push_back(
                        {position, setting, value, usual, holders.size(), 2 * holders.size() > known});
            }
        }
    }
    return found;
}

std::string SettingChange::text() const { return cat("went from ", from, " to ", to); }

std::vector<SettingChange> changed_settings(const PortSetup& before, const PortSetup& after) {
    std::vector<SettingChange> changes;
    for (const CheckId setting : kComparedSettings) {
        const std::optional<std::string> from = setting_of(before, setting);
        const std::optional<std::string> to = setting_of(after, setting);
        if (!from || !to || from == to) continue;
        const bool is_way_in =
            setting == CheckId::kNoAddress || setting == CheckId::kGidIndex || setting == CheckId::kPartition;
        changes.push_back({setting, *from, *to, is_way_in && !does_as_well(after, before, setting)});
    }
    const GidEntry* old_gid = before.routable_gid();
    const GidEntry* new_gid = after.routable_gid();
    if (old_gid != nullptr && new_gid != nullptr && old_gid->gid.is_ipv4() && new_gid->gid.is_ipv4() &&
        !after.has(old_gid->gid))
        changes.push_back({CheckId::kChange, "address " + old_gid->gid.text(), new_gid->gid.text(), false});
    // A neighbour that has timed out, or a bond's slave that is down, is no move.
    const auto is_new = [&](const SwitchPort& far) {
        const auto on_same_cable = std::ranges::find(before.switch_ports, far.netdev, &SwitchPort::netdev);
        return on_same_cable != before.switch_ports.end() &&
               std::ranges::count(before.switch_ports, far) == 0;
    };
    if (std::ranges::any_of(after.switch_ports, is_new))
        changes.push_back({CheckId::kChange,
                           "switch port " + join(before.switch_ports, " and ", &SwitchPort::text),
                           join(after.switch_ports, " and ", &SwitchPort::text), false});
    return changes;
}

}  // namespace rdmastat
