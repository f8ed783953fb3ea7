#include "files/recording/summaries.h"

#include <mutex>

#include "base/error.h"
#include "base/process/worker_pool.h"
#include "base/text.h"
#include "files/recording/recording_choice.h"

namespace rdmastat::files {
namespace {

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

HostSummary summary_of(const HostFiles& host, const FileChoice& choice, const history::Question& question,
                       history::Budget& budget, std::mutex& for_large) {
    // One host at a time may hold samples that are far larger than usual.
    std::unique_lock turn(for_large, std::defer_lock);
    Playback playback(choice.files(), [&turn] {
        if (!turn) turn.lock();
    });
    history::SummaryBuilder builder(host.name, question, budget);
    while (playback.next()) {
        builder.take(playback.sample());
        if (playback.sample().time() > question.period.to) playback.skip_file();
    }
    HostSummary summary = std::move(builder).finish();
    summary.clock_lead = choice.clock_lead();
    for (const std::string& problem : host.problems) add_trouble(summary, problem, false, std::nullopt);
    for (Playback::Damage& damage : playback.take_damage()) {
        if (damage.is_cut_off && damage.time.value_or(question.period.from) < question.period.from) continue;
        if (damage.is_cut_off && damage.time == playback.sample().time()) summary.ends_cut_off = true;
        add_trouble(summary, std::move(damage.message), damage.is_cut_off, damage.time);
    }
    return summary;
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

    Summaries summaries{question.grid, std::vector<HostSummary>(hosts.size())};
    history::Budget budget;
    std::mutex for_large;
    try {
        run_in_parallel(hosts.size(), workers, [&](size_t host) {
            summaries.hosts[host] = summary_of(hosts[host], *choices[host], question, budget, for_large);
        });
    } catch (const history::Budget::Exceeded&) {
        throw Error(cat("these recordings need more than the limit of ", history::Budget::kMostBytes >> 20,
                        " MiB of memory for one report; ask for a shorter period, or for fewer hosts"));
    }
    return summaries;
}

}  // namespace rdmastat::files
