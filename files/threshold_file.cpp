#include "files/threshold_file.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"
#include "health/words.h"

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

struct ThresholdFile {
    Limits limits;
    bool is_blank;  // It has not even a comment, as after a copy that failed.
};

// Reads the Name=value lines of ibqueryerrors.
ThresholdFile load_thresholds(const std::string& path) {
    Limits limits;
    bool is_blank = true;
    std::map<std::string, size_t> positions;
    for_each_line(path, kMostLines, [&](std::string_view line) {
        is_blank = is_blank && bare(line).empty();
        const std::string_view content = bare(line.substr(0, line.find('#')));
        if (content.empty()) return;
        Limit limit = parse_line(content);
        const auto [earlier, is_new] = positions.emplace(limit.identity(), limits.size());
        if (!is_new && !limit.allows_the_same_as(limits[earlier->second]))
            throw Error(quote(limit.typed()) + " already has another threshold");
        if (is_new) limits.push_back(std::move(limit));
    });
    return {std::move(limits), is_blank};
}

}  // namespace

// The last limit on a counter holds, so the command line overrides the files.
CounterRules load_counter_rules(const cli::Arguments& arguments,
                                const std::function<void(const std::string&)>& warn) {
    Limits limits = arguments.has(kThresholdFile) ? parse_thresholds("all=0") : Limits{};
    const auto add = [&](Limits more) { std::ranges::move(more, std::back_inserter(limits)); };
    for (const std::string& path : arguments.all(kThresholdFile)) add(load_thresholds(path).limits);
    for (const std::string& path : arguments.all(kThresholds)) {
        ThresholdFile file = load_thresholds(path);
        if (file.is_blank) throw Error(path + " holds no thresholds; write a Name=value on each line");
        if (file.limits.empty())
            warn(path +
                 " holds only comments, so it limits nothing; threshold-file holds to 0 what a file omits");
        add(std::move(file.limits));
    }
    add(arguments.joined(kThreshold));
    return {std::move(limits), arguments.joined(kIncrease), arguments.joined(kIgnore)};
}

}  // namespace rdmastat::files
