#pragma once

#include "cli/times.h"
#include "commands/command.h"
#include "commands/context.h"
#include "commands/parameters.h"
#include "files/recording/fabric_playback.h"

// A recording of `fabric record` as a command's source.
namespace rdmastat::commands {

inline constexpr Parameter<std::string> kAt{{.keyword = "at",
                                             .value = "TIME",
                                             .value_may_start_with_dash = true,
                                             .time_of_day_may_follow = true,
                                             .summary = "Read the recording as of that time (its end).",
                                             .company = {.excludes = "to", .needs = "from"}},
                                            cli::parse_time};
// Its slot follows that of the file, so it is the second `from` on a line.
inline constexpr Slot kStartSlot{
    &kFromTime, Use::kOptional,
    "After a recording's name: start a period at 02:10, -2h or 2026-12-25 02:10."};
inline constexpr Slot kEndSlot{.word = &kToTime,
                               .summary = "End that period then (at the recording's end).",
                               .company = {.excludes = "since", .needs = "from"}};

inline bool has_period(const Arguments& arguments) {
    return arguments.has(kFromTime) || arguments.has(kToTime);
}

// Throws if there is none.
files::HostFiles recording_at(const std::string& path);

// The samples of the time or period that the words give. It reports damage, and what is missing of that time.
class FabricReplay {
public:
    // A period without a start has an hour.
    FabricReplay(Context& context, const Arguments& arguments, const files::HostFiles& recording,
                 const fabric::NameMap& names, bool is_period);

    // Throws if there is none.
    const files::FabricSample& first();
    const files::FabricSample* next();

    // In place of those two. The `earlier` of the first is the sample before it.
    fabric::SavedFabric last();
    fabric::SavedFabric whole_period();

    const std::vector<std::string>& unrecorded() const { return unrecorded_; }

private:
    bool advance();
    void lack(std::string text);
    void note_end();
    fabric::SavedFabric take_last();

    Context& context_;
    std::string name_;
    cli::Times asked_;
    std::optional<double> start_;  // Of a period.
    std::optional<double> due_;    // The time that the samples should reach.
    std::optional<files::FabricPlayback> playback_;
    std::optional<Period> read_;
    double interval_ = 0;
    std::vector<std::string> unrecorded_;
};

// Absent if that is some other file or folder, which no time may then go with.
std::optional<FabricReplay> replay_of(Context& context, const Arguments& arguments, const std::string& path,
                                      const fabric::NameMap& names);

}  // namespace rdmastat::commands
