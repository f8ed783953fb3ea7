#pragma once

#include "health/counter_rules.h"
#include "health/known/faults.h"
#include "health/known/sites.h"

// The faults that an operator knows of, held against those of now. rdmastat-check(8) has the rules.
namespace rdmastat::known {

// Makes a note of each finding that a line covers. After them it adds a finding for each listed link that is
// still down or slow and has none, and notes on the lines that need a look. Returns the lines that would
// cover what is wrong now.
Lines apply(const Lines& lines, const Sites& sites, const CounterRules& rules, double now,
            Findings& findings);

}  // namespace rdmastat::known
