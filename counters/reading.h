#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "counters/catalogue/catalogue.h"
#include "model/counter.h"

namespace rdmastat {

// A counter's name, with what the catalogue knows about it.
struct CounterKey {
    std::string name;
    Source source = Source::kHw;
    const CatalogueRow* row = nullptr;

    static CounterKey of(std::string name, Source source);

    Kind kind() const { return row != nullptr ? row->kind : Kind::kEvent; }
    Role role() const { return row != nullptr ? row->role : Role::kNone; }
    Unit unit() const { return row != nullptr ? row->unit : Unit::kEvents; }
    bool is_part() const { return row != nullptr && !row->part_of.empty(); }
};

struct Reading : CounterKey {
    uint64_t value = 0;
    uint8_t bits = 64;

    // The name has its source in front, because another counter of the port has the plain one.
    bool is_qualified = false;

    uint64_t maximum() const { return UINT64_MAX >> (64 - bits); }

    // Port counters stop at their maximum, and then say nothing about what happens.
    bool is_saturated() const { return source == Source::kPort && value == maximum(); }

    std::string_view name_at_source() const;
};

// No two have the same name.
using Readings = std::vector<Reading>;

struct RawCounters {
    Counters port = {};
    Counters hw = {};
    Counters netdev = {};

    // The data and packet counters of the port are known to have 64 bits.
    bool extended = false;

    Counters device = {};
    Counters pci = {};

    // For when `hw` is only a part, and may lack the driver's marker.
    const CatalogueSection* driver = nullptr;
};

// Drivers share names such as tx_bytes, which differ in width and freshness. None if the names tell nothing.
const CatalogueSection* driver_of(const Counters& hw);

Readings readings_of(RawCounters raw);

std::vector<std::string> saturated_names(const Readings& readings);

// Adds those of `readings` whose names are new.
void add_distinct_keys(const Readings& readings, std::vector<CounterKey>& seen);

}  // namespace rdmastat
