#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/reading.h"

namespace rdmastat {

// Counters as a user asks for them: a glob, or a name in any spelling, in any letter case.
class CounterGlob {
public:
    explicit CounterGlob(std::string_view typed);

    const std::string& typed() const { return typed_; }

    // The same for every spelling of one counter.
    std::string identity() const;

    bool matches(std::string_view name) const;

    // Whether the counter is needed: tx_bytes needs port_xmit_data, for one.
    bool needs(const CounterKey& key) const;
    bool may_need(Source source) const;

    // The catalogue's rows that it stands for.
    std::vector<CatalogueMatch> rows() const;

    // "unknown counter ...", unless it matches something that the catalogue knows or one of `seen`.
    std::optional<std::string> mistake(const std::vector<CounterKey>& seen) const;
    void require_known(const std::vector<CounterKey>& seen) const;

private:
    std::string typed_;
    std::string glob_;
    std::vector<CatalogueMatch> known_;
};

using CounterGlobs = std::vector<CounterGlob>;

CounterGlobs parse_counter_globs(std::string_view text);

}  // namespace rdmastat
