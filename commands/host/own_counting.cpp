#include "commands/host/own_counting.h"

#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "base/printable.h"
#include "base/process/threads.h"
#include "base/text.h"
#include "commands/statistic/changes.h"
#include "host/jobs/bindings.h"
#include "model/job.h"

namespace rdmastat::commands {
namespace {

struct SetNote {
    uint32_t link;  // Its position.
    uint32_t set_id;
};

// Before the command starts, since a run of hours must not end with "needs root".
std::vector<Link> links_to_count(Context& context, std::vector<Link> links) {
    netlink::Client& rdma = context.machine.rdma();
    try {
        constexpr uint32_t kNoQp = UINT32_MAX;
        rdma.unbind(links.front(), kNoQp, 0);
    } catch (const netlink::Refusal& refusal) {
        throw_if_unprivileged(refusal);
    }
    std::vector<std::string> obstacles;
    for (const Link& link : links) {
        try {
            host::Bindings(rdma, link).check_port_and_set(std::nullopt);
        } catch (const Error& error) {
            obstacles.push_back(cat(link.name(), ": ", error.what()));
        }
    }
    // Otherwise the report tells of the QPs that could not be bound.
    if (obstacles.size() == links.size()) throw Error(obstacles.front());
    return links;
}

void put_back_after_death(Context& context, const std::vector<Link>& links, const Pipe& notes) {
    std::vector<SetNote> sets;
    while (const std::optional<SetNote> note = notes.receive<SetNote>()) sets.push_back(*note);
    host::Machine machine = context.machine.another();
    const auto attempt = [](auto action) {
        try {
            action();
        } catch (const Error&) {
            // The set has gone with its QPs, or the device has.
        }
    };
    for (const SetNote& set : sets)
        attempt([&] { host::Bindings(machine.rdma(), links.at(set.link)).unbind_all(set.set_id); });
    // Whoever borrows last gives back for all.
    BorrowedCounters borrowed(context, machine, {});
    for (const Link& link : links) attempt([&] { borrowed.enable_on(link, {}); });
}

}  // namespace

OwnCounting::OwnCounting(Context& context, host::LinkTracker tracker, std::optional<std::string> job)
    : context_(context),
      job_(std::move(job)),
      links_(links_to_count(context, tracker.first())),
      guardian_([this](const Pipe& notes) { put_back_after_death(context_, links_, notes); }),
      borrowed_(context, context.machine, tracker.limits()),
      rdma_(context.machine.rdma().twin()) {
    // A set counts those that are on when a QP is bound.
    for (const Link& link : links_) {
        try {
            borrowed_.enable_on(link, {"cc_", "rdma_"});
        } catch (const Error& error) {
            context.report(link, error.what());
        }
    }
    const auto is_own = [this, self = static_cast<uint32_t>(getpid())](uint32_t pid,
                                                                       host::ProcessTable& processes) {
        return job_ ? is_job(processes.job_of(pid).value_or(""), *job_) : processes.descends_from(pid, self);
    };
    const auto note_set = [this](const Link& link, uint32_t set_id) {
        guardian_.notes().send(
            SetNote{static_cast<uint32_t>(std::ranges::find(links_, link) - links_.begin()), set_id});
    };
    const std::vector<std::vector<Link>> devices = by_device(links_);
    followers_.reserve(devices.size());
    for (const std::vector<Link>& ports : devices)
        followers_.emplace_back(rdma_, ports, tracker.sources(), host::QpFollower::Hooks{is_own, note_set});
}

OwnCounting::~OwnCounting() {
    if (thread_.joinable()) finish();
}

void OwnCounting::start() {
    thread_ = start_thread([this] {
        // Shorter than two programs take to tell each other their QPs and to fill their buffers.
        constexpr std::chrono::milliseconds kBetweenLooks(20);
        Clock& clock = context_.machine.clock();
        do {
            for (host::QpFollower& follower : followers_) follower.look();
        } while (clock.sleep_until(clock.uptime() + kBetweenLooks, stop_.reading.get()));
    });
}

std::vector<OwnCount> OwnCounting::finish() {
    stop_.send(true);
    thread_.join();
    std::vector<OwnCount> counts;
    for (host::QpFollower& follower : followers_) {
        std::ranges::move(follower.finish(), std::back_inserter(counts));
        for (const std::string& problem : follower.problems()) context_.report(problem);
    }
    return counts;
}

std::string OwnCounting::why_none() const {
    if (job_)
        return cat("No QP of job ", printable(*job_),
                   " was seen. The kernel does not list those made through DEVX.");
    return "No QP of the command was seen. The kernel does not list those made through DEVX.\n"
           "srun's tasks are not its children: put rdmastat inside srun, or use 'run job ID'.";
}

}  // namespace rdmastat::commands
