#include "health/limit.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat {
namespace {

constexpr std::string_view kAll = "all";

// The amount and the severity of "120/h:critical".
std::pair<std::string_view, std::optional<Severity>> split_severity(std::string_view text) {
    const size_t colon = text.find(':');
    if (colon == std::string_view::npos) return {text, std::nullopt};
    const std::string_view word = trim(text.substr(colon + 1));
    if (const auto severity = severity_named(word, {Severity::kWarning, Severity::kCritical}))
        return {trim(text.substr(0, colon)), severity};
    throw Error(cat(quote(word), " in ", quote(text), " is no severity; write warning or critical"));
}

template <class Parse>
Limits parse_list(std::string_view text, Parse parse) {
    Limits limits;
    for (const std::string_view item : split(text, ',')) {
        const size_t equals = item.find('=');
        if (item.empty()) continue;
        if (equals == std::string_view::npos && equal_ignoring_case(split(item, ':').front(), kAll)) {
            limits.push_back(parse(kAll, cat(0, item.substr(kAll.size()))));
        } else if (equals == 0 || equals == std::string_view::npos) {
            throw Error(quote(item) + " is not of the form NAME=N");
        } else {
            limits.push_back(parse(trim(item.substr(0, equals)), trim(item.substr(equals + 1))));
        }
    }
    if (limits.empty()) throw Error("the list is empty; write NAME=N");
    return limits;
}

Limit parse_increase(std::string_view name, std::string_view text) {
    const auto [amount, severity] = split_severity(text);
    constexpr std::pair<std::string_view, double> kUnits[] = {
        {"s", 1}, {"sec", 1}, {"min", 60}, {"h", 3600}, {"hour", 3600}};
    const std::vector<std::string_view> parts = split(amount, '/');
    if (parts.size() == 1) return parse_threshold(name, text);
    for (const auto& [unit, seconds] : kUnits) {
        if (parts.size() == 2 && equal_ignoring_case(parts[1], unit) && to_real(parts[0]))
            return Limit(name, *to_real(parts[0]), seconds).with_severity(severity);
    }
    throw Error(cat(quote(amount), " for ", quote(name), " is not N, N/s, N/min or N/h"));
}

}  // namespace

Limit::Limit(std::string_view name, Quantity amount, std::optional<double> per_seconds)
    : counter_(name), amount_(amount), per_seconds_(per_seconds) {}

Limit Limit::with_severity(std::optional<Severity> severity) && {
    severity_ = severity;
    return std::move(*this);
}

bool Limit::is_for_all() const { return equal_ignoring_case(typed(), kAll); }

Quantity Limit::over(double seconds) const {
    if (!per_seconds_) return amount_;
    // One event shows no rate, however short the time in which it was seen.
    const double amount = std::get<double>(amount_);
    return std::max(amount * seconds / *per_seconds_, std::min(amount, 1.0));
}

bool exceeds(uint64_t value, const Quantity& limit) {
    return std::visit([&](auto most) { return static_cast<decltype(most)>(value) > most; }, limit);
}

Limit parse_threshold(std::string_view name, std::string_view text) {
    const auto [number, severity] = split_severity(text);
    const std::optional<uint64_t> amount = to_decimal_or_hex<uint64_t>(number);
    if (!amount)
        throw Error(cat(quote(number), " for ", quote(name), " is not a whole number; write digits only"));
    return Limit(name, *amount).with_severity(severity);
}

Limits parse_thresholds(std::string_view text) { return parse_list(text, parse_threshold); }
Limits parse_increases(std::string_view text) { return parse_list(text, parse_increase); }

const Limit* limit_for(const Limits& limits, const CounterKey& key) {
    const Limit* found = nullptr;
    for (const Limit& limit : limits) {
        const bool is_fallback =
            limit.is_for_all() && is_error(key.kind()) && (found == nullptr || found->is_for_all());
        if (is_fallback || limit.names(key)) found = &limit;
    }
    return found;
}

const Limit* limit_on_rise_of(const Limits& limits, const CounterKey& key) {
    const Limit* own = limit_for(limits, key);
    if (limits.empty() || (own != nullptr && !own->is_for_all())) return own;
    for (const CounterKey& original : originals_of(key)) {
        const Limit* limit = limit_for(limits, original);
        if (limit != nullptr && !limit->is_for_all()) return limit;
    }
    return own;
}

std::vector<CounterKey> originals_of(const CounterKey& key) {
    std::vector<CounterKey> originals;
    if (!has_echoes(key.role())) return originals;
    for (const CatalogueSection& section : catalogue()) {
        for (const CatalogueRow& row : section.rows) {
            if (row.role == key.role() && row.tier < key.row->tier)
                originals.push_back({std::string(row.name), section.source, &row});
        }
    }
    return originals;
}

}  // namespace rdmastat
