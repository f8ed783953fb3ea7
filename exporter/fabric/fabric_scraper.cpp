#include "exporter/fabric/fabric_scraper.h"

#include <algorithm>
#include <utility>

#include "base/process/threads.h"
#include "base/text.h"
#include "exporter/fabric/fabric_metrics.h"
#include "fabric/read/discovery.h"
#include "fabric/read/local_fault.h"

namespace rdmastat::exporter {
namespace {

// A new failure may mean that cables or LIDs have changed, so the topology is then not trusted for long.
constexpr Nanoseconds kRefreshAfterFailure = std::chrono::seconds(30);

FabricScrape failed_scrape() {
    FabricScrape scrape{MetricSet()};
    add_fabric_outcome(false, {{Severity::kUnknown, CheckId::kError, {}, ""}}, scrape.metrics);
    return scrape;
}

std::shared_ptr<const FabricScrape> nothing() { return std::make_shared<FabricScrape>(failed_scrape()); }

// One command line serves the host and the fabric, so a limit on a driver's counter is not missed here.
CounterRules rules_for_fabric(CounterRules rules) {
    const auto is_foreign = [](const Limit& limit) {
        return !limit.is_for_all() &&
               std::ranges::none_of(mad::counter_fields(), [&](const mad::CounterField& field) {
                   return field.is_basic() && limit.names(field.key);
               });
    };
    std::erase_if(rules.thresholds, is_foreign);
    std::erase_if(rules.increases, is_foreign);
    return rules;
}

}  // namespace

FabricScraper::FabricScraper(mad::Connector connector, Clock& clock, Settings settings, Log log)
    : connector_(std::move(connector)),
      clock_(clock),
      settings_(std::move(settings)),
      access_(with_site_defaults(settings_.access, "/etc")),
      log_(std::move(log)),
      names_(fabric::load_name_map(access_.name_map, "/etc")) {
    evidence_.rules = rules_for_fabric(settings_.rules.counters);
    evidence_.ber_limits = settings_.ber_limits;
    thread_ = start_thread([this] { work(); });
}

FabricScraper::~FabricScraper() {
    stop();
    thread_.join();
}

void FabricScraper::stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    has_work_.notify_all();
}

void FabricScraper::reload() {
    const std::lock_guard lock(mutex_);
    must_reload_ = true;
    has_work_.notify_all();
}

FabricScraper::Ticket FabricScraper::request() {
    const std::lock_guard lock(mutex_);
    if (stopped_) return {};
    if (!result_.valid()) result_ = promise_.get_future();
    has_work_.notify_all();
    // The rest of the time is for judging, and for writing the answer.
    sweep_deadline_ = clock_.uptime() + settings_.timeout * 13 / 20;
    return {result_, std::chrono::steady_clock::now() + settings_.timeout * 17 / 20};
}

std::shared_ptr<const FabricScrape> FabricScraper::await(const Ticket& ticket) const {
    if (!ticket.result.valid()) return nothing();
    if (settings_.once || ticket.result.wait_until(ticket.deadline) == std::future_status::ready)
        return ticket.result.get();
    return nothing();
}

void FabricScraper::work() {
    refresh();
    if (settings_.once) survey();
    std::unique_lock lock(mutex_);
    const auto unlocked = [&](auto job) {
        lock.unlock();
        job();
        lock.lock();
    };
    for (;;) {
        const bool surveys = settings_.cables && evidence_.sweep.topology;
        has_work_.wait_for(lock,
                           std::min(next_refresh_, surveys ? next_survey_ : next_refresh_) - clock_.uptime(),
                           [&] { return result_.valid() || must_reload_ || stopped_; });
        if (stopped_) break;
        if (std::exchange(must_reload_, false)) unlocked([&] { start_anew(); });
        if (result_.valid()) {
            const Nanoseconds deadline = settings_.once ? Nanoseconds::max() : sweep_deadline_;
            std::shared_ptr<const FabricScrape> scrape;
            unlocked([&] { scrape = std::make_shared<const FabricScrape>(sweep(deadline)); });
            std::exchange(promise_, {}).set_value(std::move(scrape));
            result_ = {};
            if (settings_.once) continue;
            unlocked([&] { watch_managers(); });
        }
        if (clock_.uptime() >= next_refresh_) unlocked([&] { refresh(); });
        unlocked([&] { survey(); });
    }
    promise_.set_value(nothing());
}

bool FabricScraper::is_wanted() {
    const std::lock_guard lock(mutex_);
    return stopped_ || (!settings_.once && (result_.valid() || must_reload_));
}

void FabricScraper::survey() {
    if (!settings_.cables || !evidence_.sweep.topology || clock_.uptime() < next_survey_) return;
    try {
        window_->set_deadline(Nanoseconds::max());
        if (!surveys_.work(*window_, evidence_.sweep.topology, [this] { return is_wanted(); })) return;
        surveyed_ = clock_.uptime();
        next_survey_ = *surveyed_ + settings_.cable_refresh;
    } catch (const std::exception& error) {
        fail(error.what());
        refresh_soon();
    }
}

void FabricScraper::start_anew() {
    try {
        names_ = fabric::load_name_map(access_.name_map, "/etc");
    } catch (const Error& error) {
        log_(cat(error.what(), "; the nodes keep their names"));
    }
    refresh();
    history_.forget_losses(evidence_.tables.managers.value_or(fabric::Managers{}));
}

void FabricScraper::refresh_soon() {
    next_refresh_ = std::min(next_refresh_, discovered_ + kRefreshAfterFailure);
}

void FabricScraper::note(std::string trouble) {
    if (trouble != trouble_) log_("the fabric: " + (trouble.empty() ? "it answers again" : trouble));
    trouble_ = std::move(trouble);
}

void FabricScraper::fail(std::string failure) {
    note(std::move(failure));
    evidence_.sweep = {};
    surveys_.abandon();
    sweeper_.reset();
    window_.reset();
}

void FabricScraper::refresh() {
    try {
        // The local port's state and P_Key table are read when it is opened, and may have changed.
        const bool is_first = discovered_ == Nanoseconds{};
        if (std::exchange(is_port_suspect_, false)) {
            surveys_.abandon();
            window_.reset();
        }
        if (!window_) window_.emplace(connector_(access_.via), clock_, access_);
        if (const mad::LocalPort& local = window_->local_port(); is_first && local.choices > 1)
            log_(cat("the fabric: asking through ", local.link.name(), ", one of ", local.choices,
                     " local ports"));
        sweeper_.emplace(*window_);
        window_->on_progress = [this](size_t, bool) {
            if (stopped_) window_->set_deadline({});
        };
        window_->set_deadline(Nanoseconds::max());
        fabric::Topology topology = fabric::discover(*window_);
        name_nodes(topology, names_);
        evidence_.sweep.topology = std::make_shared<fabric::Topology>(std::move(topology));
        gather(*window_, fabric::kManagers | fabric::kRepeats, evidence_);
        history_.turn_to(evidence_.sweep.topology, clock_.uptime());
    } catch (const std::exception& error) {
        fail(error.what());
    }
    discovered_ = clock_.uptime();
    next_refresh_ = discovered_ + settings_.refresh;
    if (!evidence_.sweep.topology) refresh_soon();
}

FabricScrape FabricScraper::sweep(Nanoseconds deadline) {
    if (!evidence_.sweep.topology) return failed_scrape();
    try {
        fabric::Sweep& sweep = evidence_.sweep;
        sweep.uptime = clock_.uptime();
        history_.expire(sweep.uptime);
        window_->set_deadline(deadline);
        // The topology is minutes old, so every LID is in doubt.
        const auto is_doubtful = [this](const fabric::PortCounters&) { return !settings_.once; };
        sweep.ports = sweeper_->read(*sweep.topology, sweep.topology->counting_ports(),
                                     {.is_doubtful = is_doubtful, .with_ticks = true});
        if (stopped_) return failed_scrape();
        window_->take_repeated();
        // The sweep may have used up its time, and this is one query.
        window_->set_deadline(clock_.uptime() + access_.pacing.timeout);
        gather(*window_, fabric::kCounters, evidence_);
        learn_from_sweep();

        FabricScrape scrape{MetricSet(settings_.sparse), sweep.topology->gaps.empty() && failed_ports_ == 0};
        Findings findings = history_.judge(evidence_);
        std::ranges::copy(surveys_.findings(), std::back_inserter(findings));
        apply_severities(settings_.severities, findings);
        add_fabric_outcome(scrape.is_complete, findings, scrape.metrics);
        scrape.surveyed = surveys_.metrics();
        if (surveyed_)
            scrape.metrics.add("rdma_fabric_cables_age_seconds", "The time since the cables were read.", {},
                               in_seconds(sweep.uptime - *surveyed_));
        add_fabric_metrics(evidence_, history_.losses(), sweep.uptime - discovered_, scrape.metrics);
        if (history_.congestion()) add_congestion(*sweep.topology, *history_.congestion(), scrape.metrics);
        sweep.ports.clear();
        return scrape;
    } catch (const std::exception& error) {
        fail(error.what());
        refresh_soon();
        return failed_scrape();
    }
}

// One short try is no ground for a finding, but it is for a discovery, which is patient.
void FabricScraper::watch_managers() {
    if (!evidence_.sweep.topology || stopped_) return;
    try {
        window_->set_deadline(clock_.uptime() + access_.pacing.timeout);
        const fabric::Managers now = read_managers(*window_, evidence_.topology());
        const fabric::Managers& known = evidence_.tables.managers.value();
        if (now.masters() != known.masters() || now.unseen_master != known.unseen_master) refresh_soon();
    } catch (const std::exception& error) {
        fail(error.what());
        refresh_soon();
    }
}

void FabricScraper::learn_from_sweep() {
    const fabric::Topology& topology = evidence_.topology();
    const std::vector<fabric::PortCounters>& ports = evidence_.sweep.ports;
    const fabric::Gaps gaps = evidence_.sweep.gaps();
    const std::optional<fabric::LocalFault>& fault = evidence_.local_fault;
    note(fault          ? fault->message
         : gaps.empty() ? ""
                        : cat(topology.text_of(gaps[0]),
                              gaps.size() > 1 ? cat("; and ", gaps.size() - 1, " more") : ""));

    size_t failed = 0;
    uint64_t link_downs = 0;
    for (const fabric::PortCounters& port : ports) {
        if (!port.failure.empty() && topology.port(port.end).is_linked()) ++failed;
        link_downs += port.value_of(Role::kFlaps).value_or(0);
    }
    is_port_suspect_ = fault || failed > topology.linked_ports().size() / 2;
    if (is_port_suspect_ || failed > failed_ports_ || link_downs > link_downs_.value_or(link_downs))
        refresh_soon();
    if (std::ranges::any_of(ports, &fabric::PortCounters::is_misaddressed)) {
        surveys_.abandon();
        next_refresh_ = {};
    }
    failed_ports_ = failed;
    link_downs_ = link_downs;
}

}  // namespace rdmastat::exporter
