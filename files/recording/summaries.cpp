#include "files/recording/summaries.h"

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/process/worker_pool.h"
#include "base/text.h"
#include "files/recording/folder_watch.h"
#include "files/recording/recording_choice.h"

namespace rdmastat::files {

using history::HostSummary;

std::optional<Period> span_of_all(const std::vector<std::optional<Period>>& spans) {
    std::optional<Period> all;
    for (const std::optional<Period>& span : spans) {
        if (span) all = all.value_or(*span).with(*span);
    }
    return all;
}

void add_trouble(HostSummary& host, std::string message, bool is_harmless, std::optional<double> time) {
    history::Event event{
        {is_harmless ? Severity::kNote : Severity::kUnknown, CheckId::kRecording, {}, std::move(message)},
        is_harmless ? history::Sign::kRemark : history::Sign::kUnseen};
    if (time) event.when = {*time, *time};
    event.is_of_check = true;
    host.events.push_back(std::move(event));
}

void throw_over_budget(size_t most_bytes) {
    throw Error(cat("these recordings need more than the limit of ", most_bytes >> 20,
                    " MiB of memory for one report; ask for a shorter period, or for fewer hosts"));
}

// One host at a time may hold samples that are far larger than usual.
using Turn = std::unique_lock<std::mutex>;

class HostReader {
public:
    HostReader(const HostFiles& host, const FileChoice& choice, const history::Question& question,
               history::Budget& budget)
        : period_(question.period),
          problems_(host.problems),
          clock_lead_(choice.clock_lead()),
          playback_(choice.files(),
                    [this] {
                        if (!*turn_) turn_->lock();
                    }),
          builder_(host.name, question, budget) {}

    Playback& playback() { return playback_; }

    // All that is there. False if that was no sample.
    bool read(Turn& turn) {
        turn_ = &turn;
        bool has_read = false;
        for (; playback_.next(); has_read = true) {
            builder_.take(playback_.sample());
            if (playback_.sample().time() > period_.to) playback_.skip_file();
        }
        turn_ = nullptr;
        std::ranges::move(playback_.take_damage(), std::back_inserter(damage_));
        return has_read;
    }

    HostSummary summary(history::Budget& budget) {
        HostSummary summary = builder_.summary(budget);
        summary.clock_lead = clock_lead_;
        for (const std::string& problem : problems_) add_trouble(summary, problem, false, std::nullopt);
        for (const Playback::Damage& damage : damage_) {
            if (damage.is_cut_off && damage.time.value_or(period_.from) < period_.from) continue;
            if (damage.is_cut_off && damage.time == playback_.sample().time()) summary.ends_cut_off = true;
            add_trouble(summary, damage.message, damage.is_cut_off, damage.time);
        }
        return summary;
    }

private:
    Period period_;
    std::vector<std::string> problems_;
    double clock_lead_;
    Turn* turn_ = nullptr;
    Playback playback_;
    history::SummaryBuilder builder_;
    std::vector<Playback::Damage> damage_;
};

namespace {

// So many hosts at a time. `budget` is the one that the summaries take their room from.
Summaries summarise(const history::Grid& grid, size_t hosts, size_t workers, const history::Budget& budget,
                    const std::function<HostSummary(size_t host, Turn&)>& summary_of) {
    Summaries summaries{grid, std::vector<HostSummary>(hosts)};
    std::mutex for_large;
    try {
        run_in_parallel(hosts, workers, [&](size_t host) {
            Turn turn(for_large, std::defer_lock);
            summaries.hosts[host] = summary_of(host, turn);
        });
    } catch (const history::Budget::Exceeded&) {
        throw_over_budget(budget.most_bytes());
    }
    summaries.bytes = budget.spent();
    return summaries;
}

}  // namespace

Summaries summaries_of(std::span<const HostFiles> hosts, Period period, const std::optional<std::string>& job,
                       const HealthRules& rules, double now, size_t workers) {
    const std::optional<double> trusted_now = trusted(now, hosts);
    std::vector<std::optional<FileChoice>> choices(hosts.size());
    std::vector<std::optional<Period>> spans(hosts.size());
    run_in_parallel(hosts.size(), workers, [&](size_t host) {
        FileChoice& choice = choices[host].emplace(hosts[host], period, trusted_now);
        if (job) spans[host] = choice.look_for(*job);
    });
    const std::optional<Period> known = span_of_all(spans);
    for (size_t host = 0; host < hosts.size(); ++host) {
        if (job) choices[host]->keep_job(known);
        spans[host] = choices[host]->span();
    }
    const history::Question question{
        period, job, rules,
        history::Grid::over(
            span_of_all(spans).value_or(Period{period.from, period.from}),
            static_cast<size_t>(std::ranges::count(spans, true, &std::optional<Period>::has_value)))};

    history::Budget budget;
    return summarise(question.grid, hosts.size(), workers, budget, [&](size_t host, Turn& turn) {
        HostReader reader(hosts[host], *choices[host], question, budget);
        reader.read(turn);
        HostSummary summary = reader.summary(budget);
        // Snapshots that are all older than the period are not read.
        const auto& snapshots = hosts[host].snapshots;
        if (hosts[host].folder.empty() && !snapshots.empty() && snapshots.back().first < period.from)
            summary.last_before = snapshots.back().first;
        return summary;
    });
}

struct GrowingSummaries::Host {
    Host(const HostFiles& host, const FileChoice& choice, const history::Question& question,
         history::Budget& budget)
        : name(host.name),
          folder(host.folder),
          watch(host, choice.clock_lead()),
          reader(host, choice, question, budget) {
        reader.playback().follow();
    }

    std::string name;
    std::string folder;
    FolderWatch watch;
    HostReader reader;
    bool was_read = false;
    double last_growth = 0;  // By our clock, since its own may be off.
    double last_news = 0;    // Or else when it was first read.
};

GrowingSummaries::GrowingSummaries(std::span<const HostFiles> hosts, Period period, const HealthRules& rules,
                                   double now, size_t workers)
    : question_{period, std::nullopt, rules, history::Grid::over(period, hosts.size())}, workers_(workers) {
    keep_to(hosts, now);
}

GrowingSummaries::~GrowingSummaries() = default;

void GrowingSummaries::keep_to(std::span<const HostFiles> hosts, double now) {
    const std::optional<double> trusted_now = trusted(now, hosts);
    std::map<std::string, std::unique_ptr<Host>> known;
    for (std::unique_ptr<Host>& host : std::exchange(hosts_, {})) known[host->name].swap(host);
    for (const HostFiles& host : hosts) {
        std::unique_ptr<Host>& own = hosts_.emplace_back(std::move(known[host.name]));
        if (own == nullptr || host.folder.empty() || own->folder != host.folder)
            own = std::make_unique<Host>(host, FileChoice(host, question_.period, trusted_now), question_,
                                         budget_);
    }
}

Summaries GrowingSummaries::read_on(double now) {
    history::Budget for_summaries(0, kMostBytes);
    return summarise(question_.grid, hosts_.size(), workers_, for_summaries, [&](size_t number, Turn& turn) {
        Host& host = *hosts_[number];
        Playback& playback = host.reader.playback();
        if (!std::exchange(host.was_read, true)) {
            host.reader.read(turn);
            host.last_news = now;
        } else {
            playback.read_on({});
            bool has_grown = host.reader.read(turn);
            // A folder is slow to list, and has a new file only once a sample is overdue, by either clock.
            const double last = std::min(playback.sample().time(), has_grown ? now : host.last_news);
            if (now - last >= playback.sample().interval) {
                playback.read_on(host.watch.new_files());
                has_grown = host.reader.read(turn) || has_grown;
            }
            if (has_grown) host.last_growth = host.last_news = now;
        }
        HostSummary summary = host.reader.summary(for_summaries);
        summary.is_growing =
            host.last_growth > 0 && !is_gap(now - host.last_growth, playback.sample().interval);
        return summary;
    });
}

}  // namespace rdmastat::files
