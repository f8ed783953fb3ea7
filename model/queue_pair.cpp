#include "model/queue_pair.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {
namespace {

struct NamedType {
    QpType type;
    std::string_view name;
};

constexpr NamedType kTypes[] = {
    {QpType{0}, "SMI"},
    {QpType{1}, "GSI"},
    {QpType{2}, "RC"},
    {QpType{3}, "UC"},
    {QpType{4}, "UD"},
    {QpType{5}, "RAW_IPV6"},
    {QpType{6}, "RAW_ETHERTYPE"},
    {QpType{8}, "RAW_PACKET"},
    {QpType{9}, "XRC_INI"},
    {QpType{10}, "XRC_TGT"},
    {kDriverQpType, "DRIVER"},
};

constexpr std::string_view kStates[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};

}  // namespace

std::string_view name_of(QpType type) {
    const auto* found = std::ranges::find(kTypes, type, &NamedType::type);
    return found == std::end(kTypes) ? "UNKNOWN" : found->name;
}

std::string_view name_of(QpState state) {
    const auto index = static_cast<size_t>(state);
    return index < std::size(kStates) ? kStates[index] : "UNKNOWN";
}

std::vector<QpType> parse_qp_types(std::string_view text) {
    std::vector<QpType> types;
    for (const std::string_view name : split(text, ',')) {
        const auto* found = std::ranges::find_if(
            kTypes, [&](const NamedType& known) { return equal_ignoring_case(known.name, name); });
        if (found == std::end(kTypes)) {
            throw Error(
                cat("unknown QP type ", quote(name), "; expected ", join(kTypes, ", ", &NamedType::name)));
        }
        types.push_back(found->type);
    }
    return types;
}

bool Owner::is_among(const NumberSet& ids) const {
    return (pid && ids.contains(*pid)) || (thread && ids.contains(*thread));
}

std::string QueuePair::type_name() const { return subtype.value_or(cat(type ? name_of(*type) : "UNKNOWN")); }

std::string QueuePair::state_name() const { return cat(state ? name_of(*state) : "UNKNOWN"); }

bool CounterSetFilter::passes(const CounterSet& set) const {
    const auto has_id = [&](const NumberSet& wanted) { return wanted.contains(set.id); };
    const auto has_qp = [&](const NumberSet& wanted) {
        return std::ranges::any_of(set.qps, [&](uint32_t qp) { return wanted.contains(qp); });
    };
    const auto has_pid = [&](const NumberSet& wanted) {
        return set.owner.is_among(wanted) ||
               std::ranges::any_of(set.sharers, [&](uint32_t pid) { return wanted.contains(pid); });
    };
    const auto has_type = [&](const std::vector<QpType>& wanted) {
        return set.qp_type && std::ranges::count(wanted, *set.qp_type) > 0;
    };
    return std::ranges::all_of(ids, has_id) && std::ranges::all_of(qps, has_qp) &&
           std::ranges::all_of(pids, has_pid) && std::ranges::all_of(qp_types, has_type);
}

}  // namespace rdmastat
