#pragma once

#include <cstddef>

#include "health/host/congestion.h"

// The limits of `report`. rdmastat-report(8) explains the rules in which they stand. Times are in seconds.
namespace rdmastat::history {

// Traffic is too uneven to be judged over less.
inline constexpr double kMinute = 60;

// It takes so many to say what is usual.
inline constexpr size_t kFewestHosts = 3;

// What clocks may differ by and not be corrected, since the job's rhythm is too coarse to show it.
inline constexpr double kClockDoubt = 30;

// A clock that is further off is not found by the job's rhythm.
inline constexpr double kLargestSkew = 600;

// Peers notice a fault within this time: NCCL's retries last half a minute, and can be set longer.
inline constexpr double kReaction = 180;

// A fault that comes back sooner is the same one.
inline constexpr double kSameFault = 900;

// A link passes through DOWN and INIT whenever it comes up, and takes this long after a boot.
inline constexpr double kShortestState = 60;
inline constexpr double kBootTime = 300;

// Less than this share of the line rate is a host's housekeeping, and no job.
inline constexpr double kIdle = 0.01;

// A job pauses under this share of its best minute, and stalls if it does so for longer than a checkpoint
// that shows no traffic to storage is likely to take.
inline constexpr double kPause = 0.1;
inline constexpr double kShortestStall = 120;

// A job is slow under this share of its best five minutes. Steps of a minute make shorter dips by themselves.
inline constexpr double kSlowJob = 0.75;
inline constexpr double kShortestSlowdown = 120;
inline constexpr double kUsualSpan = 300;

// Rails of one job drift apart by a fifth or so, as experts of a model gain and lose traffic.
inline constexpr double kSlowRail = 0.6;

// A symptom has an effect if the traffic is under this share of what it was just before.
inline constexpr double kEffect = 0.8;

// Back-pressure counts from this share of the time, if that is also several times what is usual in the job.
inline constexpr double kLeastPressure = kNotablePressure;
inline constexpr double kTimesUsualPressure = 3;
inline constexpr double kShortestPressure = 30;

// So much counts whatever is usual.
inline constexpr double kMuchPressure = 0.15;

// Lost packets count from this share of the packets, if that is also ten times the usual. A loss costs some
// hundred packets or a time-out, so fewer cannot be felt.
inline constexpr double kLeastLoss = 1e-7;
inline constexpr double kTimesUsualLoss = 10;

// So many need no effect to be a fault, and ten times that counts whatever is usual.
inline constexpr double kHeavyLoss = kNotableLoss;

// Errors an hour that a sound link may have. Where many ports have some, InfiniBand's customary limit holds.
inline constexpr double kStrayErrors = 6;

}  // namespace rdmastat::history
