#include "health/logs/directory.h"

#include <algorithm>

#include "base/host_list.h"
#include "base/text.h"

namespace rdmastat::logs {
namespace {

// What all entries with that key agree on. Two subnets may use one LID.
template <class Index, class Projection = std::identity>
auto sole_in(const Index& index, const typename Index::key_type& key, Projection project = {}) {
    const auto [first, past] = index.equal_range(key);
    const auto differs = [&, start = first](const auto& entry) {
        return std::invoke(project, entry.second) != std::invoke(project, start->second);
    };
    return first == past || std::any_of(first, past, differs) ? std::nullopt : std::optional(first->second);
}

}  // namespace

std::string Party::text() const {
    if (port.empty() || port == host) return host.empty() ? "a host that the log does not name" : host;
    return cat(host, host.empty() ? "" : " ", Address::parse(port) ? cat("(GID ", port, ')') : port,
               number > 1 ? cat('/', number) : "");
}

Directory::Port& Directory::add(const std::string& host, const HostPort& link) {
    if (!by_host_.contains(host)) by_short_name_.emplace(short_host_name(host), host);
    Port& port = ports_.emplace_back(Port{host, link});
    by_host_.emplace(host, &port);
    return port;
}

Directory::Directory(const JobLog& log, std::span<const history::HostSummary> hosts,
                     const history::FabricSummary& fabric)
    : log_(log) {
    const auto attached = history::attachments_of(fabric, hosts);
    std::map<const history::Attachment*, Port*> recorded;
    for (const history::HostSummary& host : hosts) {
        for (const history::PortSummary& summary : host.ports) {
            Port& port = add(host.host, *summary.place.link);
            const history::PortIdentity& identity = summary.identity;
            if (const auto found = attached.find(&summary); found != attached.end())
                recorded[found->second] = &port;
            if (const uint64_t guid = history::guid_in(identity.port_guid); guid != 0)
                by_guid_.emplace(guid, &port);
            if (identity.lid) by_lid_.emplace(*identity.lid, &port);
            if (!identity.setup) continue;
            for (const InterfaceAddress& own : identity.setup->addresses)
                by_address_.emplace(own.address, &port);
            for (const GidEntry& entry : identity.setup->gids.value_or(std::vector<GidEntry>()))
                by_address_.emplace(entry.gid, &port);
        }
    }
    const std::multimap<uint32_t, const Port*> recorded_lids = by_lid_;
    for (const history::Attachment& attachment : fabric.attachments) {
        Port* port = recorded[&attachment];
        if (port == nullptr) {
            const std::string& name = attachment.port.name;
            const bool has_host = !attachment.host.empty();
            port = &add(has_host ? host_called(attachment.host) : attachment.port.label,
                        {has_host ? cat(trim(name.substr(std::min(name.find(' '), name.size())))) : "",
                         attachment.port.port.value_or(0)});
        }
        if (attachment.port_guid != 0) by_guid_.emplace(attachment.port_guid, port);
        port->in_fabric = attachment.port;
        port->cablings = attachment.cablings;
        // A file of the fabric may be older than the LIDs that the hosts have recorded.
        if (!recorded_lids.contains(attachment.lid)) by_lid_.emplace(attachment.lid, port);
    }
    for (const auto& [address, owner] : log.owners) {
        const auto port = sole_in(by_address_, address, &Port::host);
        if (port && !owner.host.empty()) aliases_.emplace(owner.host, (*port)->host);
    }
    // A line with both tells whose the socket is.
    for (const Complaint& complaint : log.complaints) {
        const End& there = complaint.there;
        if (const auto host = there.socket && there.gid ? host_at(*there.gid) : std::nullopt)
            sockets_.emplace(*there.socket, *host);
    }
}

std::string Directory::host_called(const std::string& name) const {
    if (by_host_.contains(name)) return name;
    if (const auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
    return sole_in(by_short_name_, short_host_name(name)).value_or(name);
}

std::optional<std::string> Directory::host_at(const Address& address) const {
    if (const auto port = sole_in(by_address_, address, &Port::host)) return (*port)->host;
    if (const auto owner = log_.owners.find(address);
        owner != log_.owners.end() && !owner->second.host.empty())
        return host_called(owner->second.host);
    const auto socket = sockets_.find(address);
    return socket != sockets_.end() ? std::optional(socket->second) : std::nullopt;
}

const Directory::Port* Directory::port_at(const End& end) const {
    if (!end.gid) return end.lid != 0 ? sole_in(by_lid_, end.lid).value_or(nullptr) : nullptr;
    if (const auto port = sole_in(by_address_, *end.gid)) return *port;
    return end.gid->is_ipv4() ? nullptr : sole_in(by_guid_, end.gid->interface_id()).value_or(nullptr);
}

Party Directory::party_of(const End& end) const {
    if (const Port* port = port_at(end)) return {port->host, port->link.device, port->link.port, true};
    const auto owner = end.gid ? log_.owners.find(*end.gid) : log_.owners.end();
    const End& own = end.device.empty() && owner != log_.owners.end() ? owner->second : end;
    Party party{"", !own.device.empty() ? own.device : end.gid ? end.gid->text() : "", own.port, true};
    std::optional<std::string> host = end.host.empty() ? std::nullopt : std::optional(host_called(end.host));
    for (const std::optional<Address>& address : {end.gid, end.socket}) {
        if (!host && address) host = host_at(*address);
    }
    party.is_named = host.has_value();
    party.is_whole = host || end.socket;
    party.host = host           ? *host
                 : end.socket   ? end.socket->text()
                 : end.gid      ? end.gid->text()
                 : end.lid != 0 ? cat("LID ", end.lid)
                                : "";
    return party;
}

const Directory::Port* Directory::port_of(const Party& party) const {
    for (auto [entry, past] = by_host_.equal_range(party.host); entry != past; ++entry) {
        const HostPort& link = entry->second->link;
        const bool is_only_one = by_host_.count(party.host) == 1 && link.device.empty();
        if ((link.device == party.port && (party.number == 0 || link.port == party.number)) || is_only_one)
            return entry->second;
    }
    return nullptr;
}

}  // namespace rdmastat::logs
