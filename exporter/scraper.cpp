#include "exporter/scraper.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/text.h"

namespace rdmastat::exporter {
namespace {

PortReport failed(const Link& link, std::string why) {
    PortReport report;
    report.sample.link = link;
    report.sample.failure = std::move(why);
    return report;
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

Scraper::Scraper(std::shared_ptr<const host::Machine> machine, const Settings& settings, Log log)
    : machine_(std::move(machine)),
      settings_(settings),
      log_(std::move(log)),
      sources_{settings.sysfs.value_or(machine_->sysfs()), settings.sysfs.has_value()},
      pool_(machine_->connector(), host::Machine::kDefaultJobs) {
    link_tracker_ = std::make_shared<host::LinkTracker>(sources_, settings.selection);
}

// The list waits for a lock that a hanging device may hold. The last one then serves.
std::string Scraper::list_links(Nanoseconds timeout) {
    struct Listing {
        std::vector<Link> links;
        std::string failure;
    };
    const auto listing = std::make_shared<Listing>();
    const auto work = [listing, tracker = link_tracker_](netlink::Client& rdma) {
        try {
            listing->links = tracker->current(rdma);
        } catch (const std::exception& error) {
            listing->failure = error.what();
        }
    };
    if (!pool_.run({{"links", work}}, timeout).front()) return "the kernel did not list the devices in time";
    links_ = std::move(listing->links);
    return listing->failure;
}

Scrape Scraper::read() {
    const Nanoseconds start = machine_->clock().uptime();
    // The rest of the time is for writing the answer.
    const Nanoseconds allowed = settings_.timeout * 9 / 10;
    Scrape scrape{{}, list_links(allowed / 2)};

    const auto reports = std::make_shared<std::vector<PortReport>>(links_.size());
    // In a copied tree a file may be replaced by another.
    const PortTracker::Plan plan{sources_, settings_.processes,
                                 !sources_.sysfs_only && has_descriptors_for(links_.size())};
    decltype(trackers_) trackers;
    std::vector<WorkerPool::Job> jobs;
    for (const Link& link : links_) {
        // The index outlives a rename; in a copied tree only the name can be trusted.
        const std::string key = sources_.sysfs_only ? link.name() : cat(link.device_index, '/', link.port);
        const auto tracker = trackers[key] =
            trackers_.contains(key) ? trackers_[key] : std::make_shared<PortTracker>();
        jobs.push_back({key, [reports, index = jobs.size(), tracker, link, plan,
                              machine = machine_](netlink::Client& rdma) {
                            try {
                                (*reports)[index] = tracker->read(rdma, link, plan, *machine);
                            } catch (const std::exception& error) {
                                (*reports)[index] = failed(link, error.what());
                            }
                        }});
    }
    trackers_ = std::move(trackers);

    const std::vector<bool> ended =
        pool_.run(std::move(jobs), allowed - (machine_->clock().uptime() - start));
    scrape.ports.reserve(links_.size());
    for (size_t i = 0; i < links_.size(); ++i)
        scrape.ports.push_back(ended[i] ? std::move((*reports)[i])
                                        : failed(links_[i], "the device did not answer in time"));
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
    for (const PortReport& port : scrape.ports) note(port.sample.link.name(), port.sample.failure);
    for (const LinkPattern& pattern : settings_.selection.wanted) {
        const bool is_present =
            std::ranges::any_of(links_, [&](const Link& link) { return pattern.matches(link); });
        note("--link " + pattern.text(), is_present ? "" : "no port has this name now");
    }
    failures_ = std::move(failures);
}

}  // namespace rdmastat::exporter
