#pragma once

#include <deque>
#include <map>

#include "health/history/fabric_summary.h"
#include "health/logs/job_log.h"

namespace rdmastat::logs {

// One end of a connection, as well as it can be named.
struct Party {
    std::string host = {};  // Or the address that stands for it. Empty if the log does not tell.
    std::string port = {};  // Its device, or else its GID. Empty if the log does not tell.
    uint32_t number = 0;
    bool is_named = false;  // The host is a name.
    bool is_whole = true;   // Or else it may be only one of a host's ports.

    std::string text() const;
};

// Whose the addresses, GIDs and LIDs of a log are: by the hosts' recordings, the fabric and the log itself.
class Directory {
public:
    struct Port {
        std::string host;
        HostPort link;
        std::optional<FabricPort> in_fabric = std::nullopt;
        history::Cablings cablings = {};
    };

    Directory(const JobLog& log, std::span<const history::HostSummary> hosts,
              const history::FabricSummary& fabric);

    Party party_of(const End& end) const;
    const Port* port_of(const Party& party) const;

private:
    Port& add(const std::string& host, const HostPort& link);
    std::string host_called(const std::string& name) const;
    const Port* port_at(const End& end) const;
    std::optional<std::string> host_at(const Address& address) const;

    const JobLog& log_;
    std::deque<Port> ports_;
    std::multimap<std::string, const Port*> by_host_;
    std::multimap<Address, const Port*> by_address_;
    std::multimap<uint64_t, Port*> by_guid_;
    std::multimap<uint32_t, const Port*> by_lid_;
    std::multimap<std::string, std::string> by_short_name_;
    std::map<std::string, std::string> aliases_;  // A pod's name, and its host's.
    std::map<Address, std::string> sockets_;
};

}  // namespace rdmastat::logs
