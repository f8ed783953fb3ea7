#include "health/words.h"

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {

BerLimits parse_ber_limits(std::string_view text) {
    BerLimits limits;
    for (const std::string_view item : split(trim(text, ", "), ',')) {
        const size_t equals = item.find('=');
        const std::optional<double> rate = to_real(trim(item.substr(equals + 1)));
        if (!rate || *rate >= 1)
            throw Error(quote(item) + " is not a bit error rate, such as 1e-13 or raw=1e-5");
        if (equals == std::string_view::npos) {
            limits[Stage::kEffective] = limits[Stage::kSymbol] = rate;
            continue;
        }
        const std::string_view name = cli::parse_choice(trim(item.substr(0, equals)), "raw|effective|symbol");
        limits[*value_named(name, Stage::kRaw, Stage::kSymbol)] = rate;
    }
    return limits;
}

BerLimits ber_limits_of(const cli::Arguments& arguments) {
    BerLimits limits;
    for (const BerLimits& given : arguments.all(kMaxBer)) {
        for (const Stage stage : kStages) limits[stage] = given[stage] ? given[stage] : limits[stage];
    }
    return limits;
}

double parse_gbps(std::string_view text) {
    const double rate = cli::to_quantity(text, {{"|g|gb|gb/s|gb/sec|gbps|gbit|gbit/s|gbe", 1},
                                                {"t|tb|tb/s|tbps|tbit|tbit/s", 1000}})
                            .value_or(0);
    if (rate <= 0) throw Error(quote(text) + " is not a number of Gb/s, such as 200 or 400G");
    return rate;
}

uint32_t parse_expected_mtu(std::string_view text) {
    const auto bytes = lower_case(text).ends_with('k')
                           ? to_number<uint8_t>(text.substr(0, text.size() - 1)).value_or(0) * 1024U
                           : to_number<uint16_t>(text).value_or(0);
    // Nobody means 9216 by 9k.
    if (bytes < 256 || (lower_case(text).ends_with('k') && !is_roce_mtu(bytes)))
        throw Error(quote(text) + " is not an MTU, such as 4096 for RoCE or 9000 for its interface");
    return bytes;
}

Priorities parse_priorities(std::string_view text) {
    Priorities priorities;
    if (equal_ignoring_case(text, "off") || equal_ignoring_case(text, "none")) return priorities;
    const std::vector<std::string_view> items = split(trim(text, ", "), ',');
    for (const std::string_view item : items) {
        const size_t number = to_number<size_t>(item).value_or(priorities.size());
        if (number >= priorities.size()) throw Error(quote(item) + " is not a priority from 0 to 7, or off");
        // mlnx_qos takes a 0 or 1 for each priority, which would pass for the priorities 0 and 1.
        if (priorities[number])
            throw Error(cat(quote(text), " repeats a priority; name those that have PFC, as in 3 or 3,4"));
        priorities.set(number);
    }
    return priorities;
}

std::vector<std::string> parse_versions(std::string_view text) {
    std::vector<std::string> versions;
    for (const std::string_view item : split(text, ',')) {
        if (!item.empty()) versions.emplace_back(item);
    }
    if (versions.empty()) throw Error("the list is empty; write a version, such as 28.41.1000");
    return versions;
}

HealthRules with_expectations(CounterRules counters, LinkSelection selection,
                              const cli::Arguments& arguments) {
    return {std::move(counters),
            arguments.get(kExpectPorts),
            arguments.get(kExpectRate),
            std::move(selection),
            {arguments.get(kExpectMtu), arguments.get(kExpectGidIndex), arguments.get(kExpectPfc),
             arguments.joined(kExpectFirmware)}};
}

}  // namespace rdmastat
