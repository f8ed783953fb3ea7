#include "exporter/host/scraper.h"

#include <sys/resource.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.h"
#include "host/hw_pacer.h"

namespace rdmastat::exporter {
namespace {

// The rest of the time is for writing the answer.
Nanoseconds time_for_reading(const Settings& settings) { return settings.timeout * 9 / 10; }

host::LinkTracker tracker_for(host::Machine& machine, const Settings& settings) {
    const host::Sources sources = machine.sources(settings.sysfs);
    // `check` also judges the ports that repeat another's traffic.
    LinkSelection selection = settings.selection;
    selection.port_filter = std::max(selection.port_filter, PortFilter::kWithEchoes);
    return {machine,
            sources,
            std::move(selection),
            {.all = time_for_reading(settings) / 2,
             .in_own_processes = settings.once && has_drivers(sources),
             .keeps_a_worker = !settings.once}};
}

// The index outlives a rename; in a copied tree only the name can be trusted.
std::string key_of(const Link& link, const host::Sources& sources) {
    return sources.sysfs_only ? link.name() : cat(link.device_index, '/', link.port);
}

bool has_descriptors_for(size_t ports) {
    constexpr size_t kForEachPort = 40;
    constexpr size_t kForAllElse = 512;
    rlimit limit{};
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur >= ports * kForEachPort + kForAllElse;
}

}  // namespace

bool Scrape::is_complete() const {
    return failure.empty() &&
           std::ranges::all_of(ports, [](const PortReport& port) { return port.sample.failure.empty(); });
}

Scraper::Scraper(std::shared_ptr<host::Machine> machine, const Settings& settings, Log log)
    : machine_(std::move(machine)),
      settings_(settings),
      log_(std::move(log)),
      tracker_(tracker_for(*machine_, settings)),
      pacer_(settings.once ? nullptr : std::make_shared<host::HwPacer>(*machine_)) {}

// If the list is late, the last one serves.
std::string Scraper::list_links() {
    try {
        links_ = tracker_.current();
        return "";
    } catch (const Error& error) {
        if (error.what() != host::kListIsLate) links_.clear();
        return error.what();
    }
}

std::vector<PortReport> Scraper::read_ports(Nanoseconds allowed) {
    const host::Sources& sources = tracker_.sources();
    // In a copied tree a file may be replaced by another.
    const PortSource::Plan plan{sources, settings_.processes,
                                !sources.sysfs_only && has_descriptors_for(links_.size()), set_totals_,
                                pacer_};
    decltype(ports_) ports;
    for (const Link& link : links_) {
        const std::string key = key_of(link, sources);
        ports[key] = ports_.contains(key) ? ports_[key] : std::make_shared<PortSource>();
    }
    ports_ = ports;

    host::ReadBounds limits = tracker_.limits();
    limits.all = allowed;
    const auto read_one = [ports = std::move(ports), plan](netlink::Client& rdma, const Link& link) {
        return ports.at(key_of(link, plan.sources))->read(rdma, link, plan);
    };
    std::vector<PortReport> reports;
    machine_->read_each(links_, limits, read_one, [&](host::Outcome<PortReport> outcome) {
        reports.push_back(std::move(outcome.value).value_or(PortReport{}));
        if (outcome.failure.empty()) return;
        reports.back().sample = host::failed_sample(outcome.link, sources, outcome.failure);
    });
    if (pacer_) pacer_->start_due(links_, false);
    return reports;
}

void Scraper::judge(Scrape& scrape) {
    if (!scrape.failure.empty()) {
        scrape.findings = {{Severity::kUnknown, CheckId::kError, {}, scrape.failure}};
        return;
    }
    HostEvidence evidence = history_.evidence();
    evidence.moved = tracker_.whereabouts(evidence.ports);
    evidence.has_hidden_namespaces = tracker_.has_hidden_namespaces();
    scrape.findings = judge_host(evidence, settings_.rules);
}

// A series that came and went would give no rate.
void Scraper::bridge_hw_gap(PortReport& report, LastHw& last) {
    PortSample& sample = report.sample;
    const auto is_hw = [](const Reading& reading) { return reading.source == Source::kHw; };
    if (std::ranges::any_of(sample.readings, is_hw)) {
        last = {{}, sample.uptime};
        std::ranges::copy_if(sample.readings, std::back_inserter(last.readings), is_hw);
    } else if (sample.hw_period) {
        std::ranges::copy(last.readings, std::back_inserter(sample.readings));
    }
    if (sample.hw_period && !last.readings.empty()) report.hw_age = in_seconds(sample.uptime - last.uptime);
}

void Scraper::follow(Scrape& scrape) {
    Snapshot now{.origin = {}, .ports = {}, .passed_over = tracker_.passed_over()};
    for (PortReport& port : scrape.ports) now.ports.push_back(std::move(port.sample));
    auto report = scrape.ports.begin();
    auto former_hw = std::exchange(last_hw_, {});
    for (const PortTracker::Step& step : history_.advance(std::move(now), machine_->clock().uptime())) {
        report->sample = *step.port;
        if (step.was_reloaded) former_hw.erase(step.number);
        bridge_hw_gap(*report, last_hw_[step.number] = std::move(former_hw[step.number]));
        if (!gave_nothing(step.port)) report->errors = step.counters->errors();
        report++->error_resets = step.counters->error_resets();
    }
    for (const std::string& news : history_.tracker().take_news()) log_(news);
}

Scrape Scraper::scrape() {
    const Nanoseconds start = machine_->clock().uptime();
    Scrape scrape{{}, list_links()};
    scrape.ports = read_ports(time_for_reading(settings_) - (machine_->clock().uptime() - start));
    // A list that failed does not mean that the ports have gone.
    if (scrape.failure.empty() || !scrape.ports.empty()) follow(scrape);
    judge(scrape);
    const std::vector<Link> exported = settings_.selection.within_filter(links_);
    if (exported.size() < links_.size())
        std::erase_if(scrape.ports, [&](const PortReport& port) {
            return std::ranges::count(exported, port.sample.link) == 0;
        });
    log_changes(scrape);
    return scrape;
}

void Scraper::log_changes(const Scrape& scrape) {
    decltype(failures_) failures;
    const auto note = [&](const std::string& subject, const std::string& failure) {
        const auto known = failures_.find(subject);
        if (failure != (known != failures_.end() ? known->second : ""))
            log_(cat(subject, ": ", failure.empty() ? "it answers again" : failure));
        if (!failure.empty()) failures[subject] = failure;
    };
    note("the list of devices", scrape.failure);
    for (const LinkPattern& pattern : settings_.selection.wanted) {
        const bool is_present =
            std::ranges::any_of(links_, [&](const Link& link) { return pattern.matches(link); });
        note("--link " + pattern.text(), is_present ? "" : "no port has this name now");
    }
    failures_ = std::move(failures);
}

}  // namespace rdmastat::exporter
