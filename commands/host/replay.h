#pragma once

#include "cli/times.h"
#include "commands/command.h"
#include "commands/context.h"
#include "files/recording/recording_choice.h"

// What the commands that read recordings have in common.
namespace rdmastat::commands {

inline constexpr Parameter<std::string> kToTime{{.keyword = "to",
                                                 .value = "TIME",
                                                 .value_may_start_with_dash = true,
                                                 .summary = "The end of the period (now)."},
                                                cli::parse_time};

// Of `watch` and `top`.
inline constexpr Parameter<std::string> kReplayed{
    {.keyword = "from",
     .value = "DIR",
     .offer = cli::kOfferFiles,
     .value_may_start_with_dash = true,
     .summary = "Replay one host's recordings. A second 'from' gives the TIME to start at."},
    cli::parse_text};

// Without quotes, the time of day after a date comes as a word of its own.
inline constexpr Parameter<std::string> kTimeOfDay{
    {.keyword = "time-of-day",
     .value = "HH:MM",
     .summary = "For the date before it. The keyword may be left out."},
    cli::parse_time};
inline constexpr Slot kTimeOfDaySlot{&kTimeOfDay, Use::kRepeatable, {}, cli::is_time_of_day};

// The value of that word, with the time of day that follows it.
std::optional<std::string> time_after(const Arguments& arguments, const Word& word);

// Throws for `to` without `from`.
bool is_replay(const Arguments& arguments);

// Without times, the last hour that the hosts have recorded, or all of their snapshots.
Period period_of(const cli::Times& times, const std::vector<files::HostFiles>& hosts, double now);

// The samples of one host, in place of this machine's.
class Replay {
public:
    // Throws unless the folder is one host's, or has this host among others.
    Replay(Context& context, const Arguments& arguments);

    struct Sample {
        Snapshot snapshot;
        std::optional<std::string> interruption;  // A gap or a reboot before it.
    };

    // Throws if there is none.
    Sample first();
    std::optional<Sample> next();

    // The next is the first again.
    void rewind();

private:
    Context& context_;
    LinkSelection selection_;
    Period period_{};
    std::vector<files::Playback::File> files_;
    std::optional<files::Playback> playback_;
    std::optional<std::pair<Origin, double>> last_;  // With the uptime.
    bool has_had_ports_ = false;
};

}  // namespace rdmastat::commands
