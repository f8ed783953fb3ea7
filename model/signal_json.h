#pragma once

#include "base/json.h"
#include "base/json_input.h"
#include "model/signal.h"

// One form for reports and snapshots. What is not known is null in a report, and left out of a snapshot.
namespace rdmastat {

// Adds the signal's keys to an object, with `counts` in place of its own, and the rates that they give.
void add_signal_report(Json& json, const LinkSignal& signal, const BitCounts& counts);

Json saved_signal(const LinkSignal& signal);
LinkSignal signal_in(const JsonInput& saved);

}  // namespace rdmastat
