#include "files/threshold_file.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"

namespace rdmastat::files {
namespace {

constexpr size_t kMostLines = 10'000;

// Spreadsheets add quotes and empty cells.
std::string_view bare(std::string_view text) { return trim(text, " \t,;\"'"); }

Limit parse_line(std::string_view line) {
    // A name may hold spaces, so they separate only where nothing else does.
    size_t separator = line.find_first_of("=:,;\t");
    if (separator == std::string_view::npos) separator = line.rfind(' ');
    if (separator == 0 || separator == std::string_view::npos) return parse_thresholds(line).front();
    return parse_threshold(bare(line.substr(0, separator)), trim(line.substr(separator), " \t=:,;\"'"));
}

}  // namespace

ThresholdFile load_thresholds(const std::string& path) {
    LineReader lines(path);
    Limits limits;
    bool is_blank = true;
    std::map<std::string, size_t> positions;
    for (size_t count = 1; const std::optional<std::string> line = lines.next(); ++count) {
        try {
            if (count > kMostLines)
                throw Error(cat("the file is longer than the limit of ", kMostLines, " lines"));
            is_blank = is_blank && bare(*line).empty();
            const std::string_view content = bare(std::string_view(*line).substr(0, line->find('#')));
            if (content.empty()) continue;
            Limit limit = parse_line(content);
            const auto [earlier, is_new] = positions.emplace(limit.identity(), limits.size());
            if (!is_new && !limit.allows_the_same_as(limits[earlier->second]))
                throw Error(quote(limit.typed()) + " already has another threshold");
            if (is_new) limits.push_back(std::move(limit));
        } catch (const Error& error) {
            throw Error(cat(lines.position(), ": ", error.what()));
        }
    }
    return {std::move(limits), is_blank};
}

}  // namespace rdmastat::files
