#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "counters/reading.h"

namespace rdmastat {

// Counters as a user asks for them: a glob, or a name in any spelling, in any letter case.
class CounterGlob {
public:
    explicit CounterGlob(std::string_view typed);

    bool matches(std::string_view name) const;

    // Whether the counter is needed: tx_bytes needs port_xmit_data, for one.
    bool needs(const CounterKey& key) const;
    bool may_need(Source source) const;

    // Throws unless it matches something that the catalogue knows or one of `seen`.
    void require_known(const std::vector<CounterKey>& seen) const;

private:
    std::string typed_;
    std::string glob_;
    std::vector<CatalogueMatch> known_;
};

using CounterGlobs = std::vector<CounterGlob>;

CounterGlobs parse_counter_globs(std::string_view text);

}  // namespace rdmastat
