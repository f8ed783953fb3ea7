#include "tests/released/record.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "base/file.h"
#include "base/folder.h"
#include "base/saving.h"
#include "base/text.h"
#include "tests/support/scratch.h"

namespace rdmastat::test {
namespace {

struct Entry {
    std::string input;
    Facts facts;
};

std::vector<Entry> entries_in(const std::string& record) {
    std::vector<Entry> entries;
    for (const std::string_view line : split(record, '\n')) {
        if (line.starts_with('$')) {
            entries.push_back({std::string(trim(line.substr(1))), {}});
        } else if (!line.empty()) {
            entries.at(entries.size() - 1).facts.emplace_back(line);
        }
    }
    return entries;
}

bool still_holds(const std::string& fact, const Facts& observed) {
    const bool may_grow =
        fact.starts_with("columns ") || (fact.starts_with('.') && fact.find(' ') == std::string::npos);
    return std::ranges::any_of(observed, [&](const std::string& now) {
        return now == fact || (may_grow && (now.starts_with(fact + ' ') || now.starts_with(fact + ',')));
    });
}

std::string filled_in(const std::string& record, const Observer& observe) {
    std::string text;
    for (const auto& [input, facts] : entries_in(record)) {
        append(text, trim("$ " + input), '\n');
        for (const std::string& fact : facts.empty() ? observe(input) : facts) append(text, "  ", fact, '\n');
    }
    return text;
}

}  // namespace

Facts broken_facts(const std::string& record, const Observer& observe) {
    Facts broken;
    for (const auto& [input, facts] : entries_in(record)) {
        if (facts.empty()) broken.push_back(input + ": nothing is recorded");
        const Facts observed = observe(input);
        for (const std::string& fact : facts) {
            if (!still_holds(fact, observed)) broken.push_back(cat(input, ": ", fact));
        }
    }
    return broken;
}

void expect_as_released(const std::string& name, const Observer& observe) {
    const std::string root = RDMASTAT_SOURCE_DIR "/tests/released/";
    size_t records = 0;
    for (const std::string& release : Folder(root).names()) {
        const std::string path = cat(root, release, '/', name);
        if (!exists(path)) continue;
        if (std::getenv("RELEASED_RECORD") != nullptr) save_file(path, filled_in(read_file(path), observe));
        EXPECT_EQ(join(broken_facts(read_file(path), observe), "\n"), "") << "were true of " << release;
        ++records;
    }
    EXPECT_GT(records, 0U) << name;
}

}  // namespace rdmastat::test
