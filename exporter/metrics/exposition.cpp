#include "exporter/metrics/exposition.h"

#include "base/text.h"

namespace rdmastat::exporter {
namespace {

constexpr size_t kPieceSize = 128 << 10;

void append_heading(std::string& text, const MetricSet::Family& family) {
    append(text, "# HELP ", family.name, ' ', family.help, "\n# TYPE ", family.name,
           family.is_counter ? " counter\n" : " gauge\n");
}

void append_number(std::string& text, double value) {
    // Scripts that read the text expect a count in digits, where the shortest form may have an exponent.
    constexpr double kBeyondCounts = 0x1p64;
    if (value >= 0 && value < kBeyondCounts && static_cast<double>(static_cast<uint64_t>(value)) == value)
        return append(text, static_cast<uint64_t>(value));
    char digits[32];
    text.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
}

}  // namespace

void Exposition::append_piece(std::string& text) {
    // With room for the line that crosses the limit.
    text.reserve(kPieceSize + kPieceSize / 8);
    for (; set_ < sets_.size(); ++set_, family_ = 0) {
        const MetricSet& set = *sets_[set_];
        for (; family_ < set.families().size(); ++family_, series_ = 0) {
            const MetricSet::Family& family = set.families()[family_];
            for (; series_ < family.series.size(); ++series_) {
                if (text.size() >= kPieceSize) return;
                if (series_ == 0) append_heading(text, family);
                text += family.name;
                if (const std::string& labels = set.labels_of(family.series[series_]); !labels.empty())
                    append(text, '{', labels, '}');
                text += ' ';
                append_number(text, family.series[series_].value);
                text += '\n';
            }
        }
    }
}

}  // namespace rdmastat::exporter
