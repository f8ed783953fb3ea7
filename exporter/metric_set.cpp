#include "exporter/metric_set.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"

namespace rdmastat::exporter {
namespace {

constexpr std::string_view kTotal = "_total";

std::string plain_stem(std::string_view name) {
    std::string stem = lower_case(name);
    std::ranges::replace_if(
        stem, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
    return stem;
}

bool is_reserved(std::string_view stem) {
    constexpr std::string_view kStarts[] = {"qp_type_",      "process_",         "job_",
                                            "fabric_",       "netdev_statistic", "port_transmit_",
                                            "port_receive_", "port_pause_",      "port_errors",
                                            "port_ecn_",     "port_cnps_",       "port_retransmissions"};
    return std::ranges::any_of(kStarts, [&](std::string_view start) { return stem.starts_with(start); });
}

// FNV-1a, which unlike std::hash is the same in every release.
uint32_t stable_hash(std::string_view text) {
    uint32_t hash = 2166136261U;
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    return hash;
}

void add_series(prometheus::MetricFamily& family, Labels labels, double value) {
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = value;
}

}  // namespace

prometheus::ClientMetric::Label label(std::string name, std::string_view value) {
    std::string text;
    for (const char c : value) {
        if (c >= ' ' && c <= '~' && c != '%') {
            text += c;
        } else {
            append(text, '%', upper_case(hex(static_cast<unsigned char>(c), 2)));
        }
    }
    return {std::move(name), std::move(text)};
}

Labels extended(Labels labels, const Labels& more) {
    labels.insert(labels.end(), more.begin(), more.end());
    return labels;
}

std::vector<std::string> metric_stems(const std::vector<std::string_view>& names) {
    std::vector<std::string> stems(names.size());
    std::ranges::transform(names, stems.begin(), plain_stem);

    // Names that needed no change choose first, so that an odd one never displaces a usual one.
    std::unordered_set<std::string_view> taken(names.size());
    for (const bool unchanged : {true, false}) {
        for (size_t i = 0; i < names.size(); ++i) {
            if ((plain_stem(names[i]) == names[i]) != unchanged) continue;
            if (is_reserved(stems[i]) && find_row(names[i], Source::kPort) == nullptr)
                stems[i].insert(0, "hw_");
            while (taken.contains(stems[i])) append(stems[i], '_', hex(stable_hash(names[i]), 8));
            taken.insert(stems[i]);
        }
    }
    return stems;
}

prometheus::MetricFamily& MetricSet::family(const std::string& name) {
    const auto [entry, is_new] = positions_.try_emplace(name, families_.size());
    if (is_new)
        families_.push_back(
            {name,
             "",
             name.ends_with(kTotal) ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge,
             {}});
    return families_[entry->second];
}

void MetricSet::add(const std::string& name, std::string_view help, Labels labels, double value) {
    prometheus::MetricFamily& found = family(name);
    if (found.help.empty()) found.help = help;
    add_series(found, std::move(labels), value);
}

void MetricSet::add_counter(std::string_view prefix, std::string_view stem, const CatalogueRow* row,
                            const Labels& labels, uint64_t value) {
    const bool is_gauge = row != nullptr && row->kind == Kind::kGauge;
    add(cat(prefix, stem, is_gauge ? "" : kTotal),
        row != nullptr ? row->meaning : "A counter of the driver that is not in rdmastat's catalogue.",
        labels, static_cast<double>(value));
}

}  // namespace rdmastat::exporter
