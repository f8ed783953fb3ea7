#pragma once

#include "cli/grammar.h"
#include "cli/values.h"

// What a row of rdmastat's commands is made of.
namespace rdmastat::commands {

using cli::Arguments;
using cli::Parameter;
using cli::Slot;
using cli::Use;
using cli::Word;

class Context;

// The options that only some commands take.
enum Takes : unsigned {
    kTakesSysfs = 1,
    kTakesCsv = 2,
    kTakesYes = 4,
    kTakesPacing = 8,
    kTakesTimeout = 16,
    kTakesAll = 32,
    kTakesAllNetns = 64
};

inline constexpr unsigned kReadsHost = kTakesTimeout | kTakesAll | kTakesAllNetns;
inline constexpr unsigned kSamplesHost = kReadsHost | kTakesSysfs;
inline constexpr unsigned kEntersFabric = kTakesPacing | kTakesTimeout;

// A command that judges answers a failure with the verdict "unknown", and the others with status 1.
enum class Answer { kData, kVerdict };

struct Command : cli::Command {
    void (*run)(Context&, const Arguments&);
    Answer answer = Answer::kData;
};

inline constexpr cli::Topic kHealth{"Is this node healthy?", "check expect ports 8 expect rate 400G",
                                    "rdmastat-check(8)"};
inline constexpr cli::Topic kTraffic{"How much traffic, and which errors rise?", "watch mlx5_0 1 5",
                                     "rdmastat-watch(8)"};
inline constexpr cli::Topic kBlame{"Why is it slow, and who is behind it?", "ps interval 1 by job",
                                   "rdmastat-check(8)"};
inline constexpr cli::Topic kFabric{"Is the InfiniBand fabric healthy?", "fabric check all",
                                    "rdmastat-fabric(8)"};
inline constexpr cli::Topic kStatistic{"In place of 'rdma statistic':", "-j show link mlx5_0/1",
                                       "rdmastat(8)"};

}  // namespace rdmastat::commands
