#pragma once

#include <vector>

#include "commands/command.h"
#include "commands/context.h"
#include "counters/comparison.h"
#include "counters/own_count.h"
#include "host/sampler.h"

// What the commands that take snapshots of this machine have in common.
namespace rdmastat::commands {

// By the selection, --sysfs, --jobs and --timeout. `least` is the filter without --all.
host::LinkTracker tracker_for(Context& context, const Arguments& arguments,
                              PortFilter least = PortFilter::kDistinct);
host::Sampler sampler_for(Context& context, const Arguments& arguments, host::Scope scope,
                          PortFilter least = PortFilter::kDistinct);

// A snapshot that can be compared with a saved one. Throws if there can be none.
Snapshot sample_since(host::Sampler& sampler, const Snapshot& saved, const std::string& file);

// Modules are slow to read, so only a command that is asked to reads them.
inline constexpr Word kWithCables{{.keyword = "cables"}};

enum class CableDepth { kCounts, kModules, kInFull };

// To a snapshot that the sampler has just taken.
void add_cables(Context& context, const host::Sampler& sampler, CableDepth depth, Snapshot& snapshot);

void report_failures(Context& context, const Snapshot& snapshot);

// Says which ports came, went or were renamed, and reports those that failed.
std::vector<PortChange> compare(Context& context, const std::vector<PortPair>& pairs, double time);

// As `diff` and `run` print it.
std::string changes_text(const std::vector<PortChange>& changes, const std::string& host,
                         const output::Format& format, const std::vector<OwnCount>& own = {});

}  // namespace rdmastat::commands
