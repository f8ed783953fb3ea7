#pragma once

#include <map>
#include <utility>
#include <vector>

#include "counters/comparison.h"
#include "host/machine.h"

namespace rdmastat::host {

inline constexpr std::string_view kListIsLate = "the kernel did not list the devices in time";

// The selected links, time after time, with their classes. A device that is renamed stays selected, or
// excluded, as it was.
class LinkTracker {
public:
    LinkTracker(Machine& machine, Sources sources, LinkSelection selection, const ReadBounds& limits)
        : machine_(machine),
          sources_(std::move(sources)),
          selection_(std::move(selection)),
          limits_(limits) {}

    Machine& machine() const { return machine_; }
    const Sources& sources() const { return sources_; }
    const ReadBounds& limits() const { return limits_; }

    std::vector<Link> current();

    // The names of those that the last list left out for what they are.
    const std::vector<std::string>& passed_over() const { return passed_over_; }

    // "netns blue" for each device among the vanished links that has left this namespace for another.
    std::map<std::string, std::string> whereabouts(const std::vector<PortPair>& ports) const;

    // Whether there may be devices in namespaces that are not looked into.
    bool has_hidden_namespaces() const;

    // The same, but it throws if something that was asked for is not there, or nothing is.
    std::vector<Link> first();

    // Takes over what the selection made of these links in an earlier run.
    void remember(const std::vector<Link>& links) { select(links); }

private:
    enum class Verdict { kUnwanted, kWanted, kExcluded };
    struct Memory {
        std::string device;
        Verdict verdict;
    };

    std::vector<Link> present() const;
    std::optional<std::string> namespace_of(const Link& link) const;
    std::vector<Link> select(const std::vector<Link>& present);
    void classify_anew(const std::vector<Link>& present, const std::vector<Link>& selected);
    std::vector<Link> choose_from(const std::vector<Link>& present);

    Machine& machine_;
    Sources sources_;
    LinkSelection selection_;
    ReadBounds limits_;
    std::map<std::pair<uint32_t, uint32_t>, Memory> known_;  // By device index and port.
    std::vector<Link> classified_;                           // All ports, as last listed.
    Nanoseconds classes_expire_{};
    std::vector<std::string> passed_over_;
};

}  // namespace rdmastat::host
