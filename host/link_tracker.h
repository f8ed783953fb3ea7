#pragma once

#include <map>
#include <utility>
#include <vector>

#include "counters/link.h"
#include "host/port_reader.h"

namespace rdmastat::host {

// The selected links, time after time. A device that is renamed stays selected, or excluded, as it was.
class LinkTracker {
public:
    LinkTracker(Sources sources, LinkSelection selection)
        : sources_(std::move(sources)), selection_(std::move(selection)) {}

    const Sources& sources() const { return sources_; }

    std::vector<Link> current(netlink::Client& rdma);

    // The same, but it throws if something that was asked for is not there, or nothing is.
    std::vector<Link> first(netlink::Client& rdma);

    // Takes over what the selection made of these links in an earlier run.
    void remember(const std::vector<Link>& links) { select(links); }

private:
    enum class Verdict { kUnwanted, kWanted, kExcluded };
    struct Memory {
        std::string device;
        Verdict verdict;
    };

    std::vector<Link> present(netlink::Client& rdma) const;
    std::vector<Link> select(const std::vector<Link>& present);

    Sources sources_;
    LinkSelection selection_;
    std::map<std::pair<uint32_t, uint32_t>, Memory> known_;  // By device index and port.
};

}  // namespace rdmastat::host
