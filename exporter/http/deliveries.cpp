#include "exporter/http/deliveries.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace rdmastat::exporter {

void Deliveries::add(size_t bytes, Nanoseconds latency) {
    constexpr size_t kRemembered = 100;
    bytes_ += bytes;
    ++scrapes_;
    latest_.push_back(std::chrono::duration_cast<std::chrono::microseconds>(latency).count());
    microseconds_ += latest_.back();
    if (latest_.size() > kRemembered) latest_.pop_front();
}

std::string Deliveries::text() const {
    std::string text;
    const auto begin = [&](std::string_view name, std::string_view type, std::string_view help) {
        append(text, "# HELP ", name, ' ', help, "\n# TYPE ", name, ' ', type, '\n', name);
    };
    begin("exposer_transferred_bytes_total", "counter", "Bytes of metrics sent.");
    append(text, ' ', bytes_, '\n');
    begin("exposer_scrapes_total", "counter", "Scrapes answered.");
    append(text, ' ', scrapes_, '\n');
    constexpr std::string_view kLatencies = "exposer_request_latencies";
    begin(kLatencies, "summary", "The time to answer a scrape, in microseconds.");
    append(text, "_count ", scrapes_, '\n', kLatencies, "_sum ", microseconds_, '\n');

    std::vector<int64_t> sorted(latest_.begin(), latest_.end());
    std::ranges::sort(sorted);
    constexpr std::pair<const char*, size_t> kQuantiles[] = {{"0.5", 50}, {"0.9", 90}, {"0.99", 99}};
    for (const auto& [label, percent] : kQuantiles) {
        append(text, kLatencies, "{quantile=\"", label, "\"} ",
               sorted.empty() ? "NaN" : cat(sorted[sorted.size() * percent / 100]), '\n');
    }
    return text;
}

}  // namespace rdmastat::exporter
