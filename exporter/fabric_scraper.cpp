#include "exporter/fabric_scraper.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "fabric/discovery.h"
#include "fabric/local_fault.h"

namespace rdmastat::exporter {
namespace {

// A new failure may mean that cables or LIDs have changed, so the topology is then not trusted for long.
constexpr Nanoseconds kRefreshAfterFailure = std::chrono::seconds(30);

std::shared_ptr<const FabricScrape> nothing() { return std::make_shared<FabricScrape>(); }

}  // namespace

bool FabricScrape::is_complete() const {
    return topology && topology->gaps.empty() &&
           std::ranges::all_of(ports, &std::string::empty, &fabric::PortCounters::failure);
}

FabricScraper::FabricScraper(mad::Connector connector, Clock& clock, Settings settings, Log log)
    : connector_(std::move(connector)),
      clock_(clock),
      settings_(std::move(settings)),
      access_(with_site_defaults(settings_.access, "/etc")),
      names_(fabric::load_name_map(access_.name_map, "/etc")),
      log_(std::move(log)),
      thread_([this] { work(); }) {}

FabricScraper::~FabricScraper() {
    stop();
    thread_.join();
}

void FabricScraper::stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    has_work_.notify_all();
}

FabricScraper::Ticket FabricScraper::request() {
    const std::lock_guard lock(mutex_);
    if (stopped_) return {};
    if (!result_.valid()) {
        result_ = promise_.get_future();
    }
    has_work_.notify_all();
    // The rest of the time is for writing the answer.
    sweep_deadline_ = clock_.uptime() + settings_.timeout * 7 / 10;
    return {result_, std::chrono::steady_clock::now() + settings_.timeout * 8 / 10};
}

std::shared_ptr<const FabricScrape> FabricScraper::await(const Ticket& ticket) const {
    if (!ticket.result.valid()) return nothing();
    if (settings_.once || ticket.result.wait_until(ticket.deadline) == std::future_status::ready)
        return ticket.result.get();
    return nothing();
}

void FabricScraper::work() {
    refresh();
    std::unique_lock lock(mutex_);
    for (;;) {
        has_work_.wait_for(lock, next_refresh_ - clock_.uptime(),
                           [&] { return result_.valid() || stopped_; });
        if (stopped_) break;
        if (result_.valid()) {
            const Nanoseconds deadline = settings_.once ? Nanoseconds::max() : sweep_deadline_;
            lock.unlock();
            auto scrape = std::make_shared<const FabricScrape>(sweep(deadline));
            lock.lock();
            std::exchange(promise_, {}).set_value(std::move(scrape));
            result_ = {};
        }
        if (clock_.uptime() < next_refresh_) continue;
        lock.unlock();
        refresh();
        lock.lock();
    }
    promise_.set_value(nothing());
}

void FabricScraper::note(std::string trouble) {
    if (trouble != trouble_) log_("the fabric: " + (trouble.empty() ? "it answers again" : trouble));
    trouble_ = std::move(trouble);
}

void FabricScraper::fail(std::string failure) {
    note(std::move(failure));
    topology_.reset();
    sweeper_.reset();
    window_.reset();
}

void FabricScraper::refresh() {
    try {
        // The local port's state and P_Key table are read when it is opened, and may have changed.
        const bool is_first = discovered_ == Nanoseconds{};
        if (std::exchange(is_port_suspect_, false)) window_.reset();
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
        topology_ = std::make_shared<fabric::Topology>(std::move(topology));
    } catch (const std::exception& error) {
        fail(error.what());
    }
    discovered_ = clock_.uptime();
    next_refresh_ =
        discovered_ + (topology_ ? settings_.refresh : std::min(settings_.refresh, kRefreshAfterFailure));
}

FabricScrape FabricScraper::sweep(Nanoseconds deadline) {
    FabricScrape scrape{topology_, in_seconds(clock_.uptime() - discovered_), {}};
    try {
        if (topology_) {
            window_->set_deadline(deadline);
            // The topology is minutes old, so every LID is in doubt.
            const auto is_doubtful = [this](const fabric::PortCounters&) { return !settings_.once; };
            scrape.ports =
                sweeper_->read(*topology_, topology_->linked_ports(), {.is_doubtful = is_doubtful});
            window_->take_repeated();
        }
    } catch (const std::exception& error) {
        fail(error.what());
        scrape = {};
    }
    if (!scrape.topology) {
        next_refresh_ = std::min(next_refresh_, discovered_ + kRefreshAfterFailure);
    } else if (!stopped_) {
        learn_from(scrape);
    }
    return scrape;
}

void FabricScraper::learn_from(const FabricScrape& scrape) {
    const fabric::Topology& topology = *scrape.topology;
    fabric::Gaps gaps = topology.gaps;
    std::ranges::move(gaps_in(topology, scrape.ports), std::back_inserter(gaps));
    // The sweep may have used up its time, and this is one query.
    window_->set_deadline(clock_.uptime() + access_.pacing.timeout);
    const std::optional<fabric::LocalFault> fault =
        gaps.empty() ? std::nullopt : fabric::find_local_fault(*window_);
    note(gaps.empty() ? ""
         : fault      ? fault->message
                      : cat(topology.place_of(gaps[0].where).text(), ": ", gaps[0].message,
                       gaps.size() > 1 ? cat("; and ", gaps.size() - 1, " more") : ""));

    size_t failed = 0;
    uint64_t link_downs = 0;
    for (const fabric::PortCounters& port : scrape.ports) {
        if (!port.failure.empty()) ++failed;
        for (size_t i = 0; i < port.fields().size(); ++i) {
            if (mad::counter_fields()[port.fields()[i]].key.name == "link_downed")
                link_downs += port.values()[i];
        }
    }
    if (failed > failed_ports_ || link_downs > link_downs_.value_or(link_downs))
        next_refresh_ = std::min(next_refresh_, discovered_ + kRefreshAfterFailure);
    if (std::ranges::any_of(scrape.ports, &fabric::PortCounters::is_misaddressed)) next_refresh_ = {};
    failed_ports_ = failed;
    link_downs_ = link_downs;
    is_port_suspect_ = fault || failed > scrape.ports.size() / 2;
    if (is_port_suspect_) next_refresh_ = std::min(next_refresh_, discovered_ + kRefreshAfterFailure);
}

}  // namespace rdmastat::exporter
