#include "exporter/host/scraper.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/text.h"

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
      tracker_(tracker_for(*machine_, settings)) {}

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
                                !sources.sysfs_only && has_descriptors_for(links_.size()), set_totals_};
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

void Scraper::follow(Scrape& scrape) {
    Snapshot now{.origin = {}, .ports = {}, .passed_over = tracker_.passed_over()};
    for (PortReport& port : scrape.ports) now.ports.push_back(std::move(port.sample));
    auto report = scrape.ports.begin();
    for (const PortTracker::Step& step : history_.advance(std::move(now), machine_->clock().uptime())) {
        report->sample = *step.port;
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
