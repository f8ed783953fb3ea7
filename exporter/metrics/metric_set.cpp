#include "exporter/metrics/metric_set.h"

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
    constexpr std::string_view kStarts[] = {
        "qp_type_",      "process_",    "job_",       "fabric_",   "netdev_statistic", "port_transmit_",
        "port_receive_", "port_pause_", "port_error", "port_ecn_", "port_cnps_",       "port_retransmissions",
        "port_flaps"};
    return std::ranges::any_of(kStarts, [&](std::string_view start) { return stem.starts_with(start); });
}

// FNV-1a, which unlike std::hash is the same in every release.
uint32_t stable_hash(std::string_view text) {
    uint32_t hash = 2166136261U;
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    return hash;
}

void append_value(std::string& text, std::string_view value) {
    for (const char c : value) {
        if (c == '"' || c == '\\') text += '\\';
        if (c >= ' ' && c <= '~' && c != '%') {
            text += c;
        } else {
            append(text, '%', upper_case(hex(static_cast<unsigned char>(c), 2)));
        }
    }
}

}  // namespace

Labels::Labels(std::initializer_list<Label> labels) {
    size_t size = 0;
    for (const auto& [name, value] : labels) size += name.size() + value.size() + std::size("=\"\"");
    text_.reserve(size);
    for (const auto& [name, value] : labels) {
        append(text_, text_.empty() ? "" : ",", name, "=\"");
        append_value(text_, value);
        text_ += '"';
    }
}

Labels Labels::operator+(const Labels& more) const {
    Labels both;
    both.text_ = cat(text_, text_.empty() || more.text_.empty() ? "" : ",", more.text_);
    return both;
}

std::vector<std::string> metric_stems(const std::vector<std::string_view>& names) {
    std::vector<std::string> stems(names.size());
    std::ranges::transform(names, stems.begin(), plain_stem);
    std::vector<bool> is_plain(names.size());
    for (size_t i = 0; i < names.size(); ++i) is_plain[i] = stems[i] == names[i];

    // Names that needed no change choose first, so that an odd one never displaces a usual one.
    std::unordered_set<std::string_view> taken(names.size());
    for (const bool unchanged : {true, false}) {
        for (size_t i = 0; i < names.size(); ++i) {
            if (is_plain[i] != unchanged) continue;
            if (is_reserved(stems[i]) && find_row(names[i], Source::kPort) == nullptr)
                stems[i].insert(0, "hw_");
            while (taken.contains(stems[i])) append(stems[i], '_', hex(stable_hash(names[i]), 8));
            taken.insert(stems[i]);
        }
    }
    return stems;
}

size_t MetricSet::family(std::string_view name, std::string_view help) {
    if (const auto known = positions_.find(name); known != positions_.end()) return known->second;
    families_.push_back({std::string(name), help, name.ends_with(kTotal), {}});
    return positions_.emplace(name, families_.size() - 1).first->second;
}

// A port's series come one after another, so most have the labels of the one before.
size_t MetricSet::store(const Labels& labels) {
    if (labels_.empty() || labels_.back() != labels.text()) labels_.push_back(labels.text());
    return labels_.size() - 1;
}

void MetricSet::add(std::string_view name, std::string_view help, const Labels& labels, double value) {
    const size_t position = family(name, help);
    families_[position].series.push_back({store(labels), value});
}

const MetricSet::Layout& MetricSet::layout_of(std::string_view prefix, const std::vector<Counted>& counters) {
    for (const Layout& layout : layouts_) {
        if (layout.prefix == prefix &&
            std::ranges::equal(layout.names, counters, std::equal_to{}, {}, &Counted::name))
            return layout;
    }
    Layout& layout = layouts_.emplace_back();
    layout.prefix = prefix;
    for (const Counted& counter : counters) layout.names.emplace_back(counter.name);
    const std::vector<std::string> stems = metric_stems({layout.names.begin(), layout.names.end()});
    for (size_t i = 0; i < counters.size(); ++i) {
        const CatalogueRow* row = counters[i].row;
        const bool is_gauge = row != nullptr && row->kind == Kind::kGauge;
        layout.families.push_back(family(
            cat(prefix, stems[i], is_gauge ? "" : kTotal),
            row != nullptr ? row->meaning : "A counter of the driver that is not in rdmastat's catalogue."));
    }
    return layout;
}

void MetricSet::add_counters(std::string_view prefix, const std::vector<Counted>& counters,
                             const Labels& labels) {
    const Layout& layout = layout_of(prefix, counters);
    const size_t stored = store(labels);
    for (size_t i = 0; i < counters.size(); ++i) {
        if (keeps(counters[i].value))
            families_[layout.families[i]].series.push_back({stored, static_cast<double>(counters[i].value)});
    }
}

}  // namespace rdmastat::exporter
