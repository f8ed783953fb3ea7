#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "counters/reading.h"

namespace rdmastat::exporter {

struct Label {
    std::string_view name;
    std::string_view value;
};

// As they stand between the braces. Bytes outside printable ASCII, and %, are written %XX, so that every
// value is valid and no two become one.
class Labels {
public:
    Labels() = default;
    Labels(std::initializer_list<Label> labels);

    Labels operator+(const Labels& more) const;
    const std::string& text() const { return text_; }

private:
    std::string text_;
};

inline constexpr std::string_view kSaturatedHelp =
    "The counter has stopped at its maximum, so its rate of 0 means nothing.";

// The lower-case part of a metric's name for each of one port's counters. One that would stand twice gets a
// hash of the counter's name after it, and one that would pass for the exporter's own gets hw_ in front.
std::vector<std::string> metric_stems(const std::vector<std::string_view>& names);

// Values come port by port, and the format wants them family by family. This holds them in between, with a
// port's labels once for all of its series.
class MetricSet {
public:
    struct Series {
        size_t labels;
        double value;
    };
    struct Family {
        std::string name;
        std::string_view help;
        bool is_counter;
        std::vector<Series> series;
    };
    struct Counted {
        std::string_view name;
        const CatalogueRow* row;
        uint64_t value;
    };

    explicit MetricSet(bool is_sparse = false) : is_sparse_(is_sparse) {}

    // A name that ends in _total is a counter, and any other a gauge. The help must be a constant.
    void add(std::string_view name, std::string_view help, const Labels& labels, double value);

    // One port's counters as PREFIXSTEM_total, each with the catalogue's meaning as its help.
    void add_counters(std::string_view prefix, const std::vector<Counted>& counters, const Labels& labels);

    // Whether a driver's or a switch's own counter gets a series.
    bool keeps(uint64_t value) const { return value > 0 || !is_sparse_; }

    const std::vector<Family>& families() const { return families_; }
    const std::string& labels_of(const Series& series) const { return labels_[series.labels]; }

private:
    // The families of a list of counters. Most ports have the same list, so it is worked out once.
    struct Layout {
        std::string prefix;
        std::vector<std::string> names;
        std::vector<size_t> families;
    };

    size_t family(std::string_view name, std::string_view help);
    size_t store(const Labels& labels);
    const Layout& layout_of(std::string_view prefix, const std::vector<Counted>& counters);

    bool is_sparse_;
    std::vector<Family> families_;
    std::vector<std::string> labels_;
    std::vector<Layout> layouts_;
    std::map<std::string, size_t, std::less<>> positions_;
};

}  // namespace rdmastat::exporter
