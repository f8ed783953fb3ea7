#pragma once

#include <map>

#include "cli/times.h"
#include "commands/command.h"
#include "commands/context.h"
#include "commands/parameters.h"
#include "counters/port_tracker.h"
#include "files/recording/folder_watch.h"
#include "files/recording/recording_choice.h"

// What the commands that read recordings have in common.
namespace rdmastat::commands {

// Of `watch` and `top`. Its slot stands before that of kFromTime, so it is the first `from` on a line.
inline constexpr Parameter<std::string> kReplayed{
    {.keyword = "from",
     .value = "DIR",
     .offer = cli::kOfferFiles,
     .value_may_start_with_dash = true,
     .summary = "Read what 'record' has kept there, and not this host."},
    cli::parse_text};
inline constexpr Slot kReplayStartSlot{&kFromTime, Use::kOptional,
                                       "After 'from DIR': start at 02:10, -2h or 2026-12-25 02:10."};

std::vector<std::string> parse_hosts(std::string_view text);

inline constexpr Parameter<std::vector<std::string>> kHostList{
    {.keyword = "hosts", .value = "LIST", .summary = "Only these, as in 'gpu[01-16],login1'."}, parse_hosts};

// Throws for `to` and its like without `from`.
bool is_replay(const Arguments& arguments);

inline constexpr double kNever = 1e11;

// Without times, the last hour that the hosts have recorded, or all of their snapshots.
Period period_of(const cli::Times& times, const std::vector<files::HostFiles>& hosts, double now);

// With or without their domains. One that has no recordings stays, so that it is missed.
void keep_named(std::vector<files::HostFiles>& hosts, const std::vector<std::string>& names);

// What `from`, `to`, `hosts` and `interval` ask of a replay.
struct ReplayRequest {
    ReplayRequest(const Context& context, const Arguments& arguments);

    // What the folder has now. The hosts' recordings are not listed yet.
    files::Recordings find() const;

    std::string folder;
    std::vector<std::string> names;  // Empty for all.
    cli::Times times;
    std::optional<double> interval;
    files::Recordings found;
};

// The samples of one host, in place of this machine's.
class Replay {
public:
    // Throws unless the recordings are one host's, or have this host among others. If they `may_grow`, half
    // a sample at their end is no damage.
    Replay(Context& context, ReplayRequest request, LinkSelection selection, bool may_grow);

    // Of a host whose recordings are listed.
    Replay(Context& context, const files::HostFiles& host, const files::FileChoice& choice,
           LinkSelection selection, std::optional<double> interval, bool may_grow);

    // Every sample is counted, also where an interval has many, so no wrap or reset between them is lost.
    struct Interval {
        std::vector<PortTracker::Step> steps;
        std::vector<PortChange> of_gone_ports;
        std::vector<std::string> interruptions;  // Gaps and reboots.
    };

    // What becomes of samples at the end that fill no interval.
    enum class Rest { kGiven, kAwaited };

    // Throws if there is no sample.
    std::vector<PortTracker::Step> first();
    std::optional<Interval> next(Rest rest = Rest::kGiven);
    PortTracker& ports() { return place_.ports; }

    // Between two intervals.
    struct Bookmark {
        size_t file = 0;
        size_t samples = 0;  // That were read of it.
        PortTracker ports = PortTracker();
        std::map<size_t, std::string> names = {};  // By the tracker's numbers.
        std::optional<double> uptime = std::nullopt;
        double due = 0;  // The end of the next interval.
    };

    const Bookmark& bookmark() const { return place_; }

    // Reads only the file that it lies in again.
    void return_to(const Bookmark& bookmark);

    double clock_lead() const { return files_.empty() ? 0 : files_.back().clock_lead; }
    bool may_grow() const { return watch_.has_value(); }

    // After that, next() goes on with what has been appended.
    void read_on();

    // The seconds for which no sample has come, if that is too long.
    std::optional<double> silence() const;

private:
    void start(const files::HostFiles& host, const files::FileChoice& choice, bool may_grow);
    bool read_sample();
    bool take_sample();
    Interval end_interval();

    Context& context_;
    LinkSelection selection_;
    std::optional<double> interval_;
    Period period_{};
    std::vector<files::Playback::File> files_;
    std::optional<files::FolderWatch> watch_;
    std::optional<files::Playback> playback_;
    size_t first_file_ = 0;  // Of the playback.
    bool has_had_ports_ = false;
    bool is_at_end_ = false;
    double last_growth_ = 0;  // By our clock, since the host's may be off.

    Bookmark place_;

    // Of the interval that has begun.
    std::optional<Interval> open_;
    std::map<size_t, PortChange> sums_;
};

}  // namespace rdmastat::commands
