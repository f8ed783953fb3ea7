#include "health/known/sites.h"

#include <algorithm>

#include "base/host_list.h"
#include "base/text.h"
#include "health/known/faults.h"

namespace rdmastat::known {
namespace {

std::vector<std::string> spellings_of(const std::string& host) {
    std::vector<std::string> names{lower_case(host), short_host_name(host)};
    sort_unique(names);
    return names;
}

std::vector<std::string> spellings_of(const FabricPort& end) {
    std::vector<std::string> names;
    for (const std::string& node : {end.name, end.guid_text().value_or(end.name)}) {
        names.push_back(lower_case(port_text(node, end.port, std::nullopt)));
        if (end.port_label) names.push_back(lower_case(port_text(node, std::nullopt, end.port_label)));
    }
    sort_unique(names);
    return names;
}

}  // namespace

bool needs_many_hosts(CheckId check) {
    constexpr CheckId kOfReports[] = {CheckId::kCongestion, CheckId::kGap,       CheckId::kPauseStorm,
                                      CheckId::kReboot,     CheckId::kRecording, CheckId::kReload,
                                      CheckId::kSilent,     CheckId::kSlowRail,  CheckId::kSlowReceiver};
    return std::ranges::count(kOfReports, check) > 0;
}

HostSites::HostSites(std::optional<std::string> only_host) : only_host_(std::move(only_host)) {
    for (const std::string_view name : check_names()) checks.insert(*check_named(name));
    if (only_host_) add_host(*only_host_);
}

void HostSites::add_host(const std::string& host) {
    const Site site = at({.host = host});
    by_key_.emplace(site.key, site);
    for (const std::string& name : spellings_of(host)) keys_by_name_.emplace(name, site.key);
}

void HostSites::add_port(const Place& place, std::optional<bool> is_up, std::optional<double> gbps,
                         const std::optional<FabricPort>& far_end) {
    Site site = at(place);
    site.is_up = is_up;
    site.gbps = gbps;
    if (!by_key_.emplace(site.key, site).second) return;
    for (const std::optional<FabricPort>& end : {place.node, far_end}) {
        for (const std::string& name : end ? spellings_of(*end) : std::vector<std::string>())
            keys_by_name_.emplace(name, site.key);
    }
    if (!place.link) return;
    const std::string device = lower_case(place.link->device);
    const std::vector<std::string> hosts = spellings_of(only_host_.value_or(place.host));
    for (const std::string& host : hosts) keys_by_name_.emplace(host, site.key);
    for (const std::string& port : {device, cat(device, '/', place.link->port)}) {
        if (only_host_) keys_by_name_.emplace(port, site.key);
        for (const std::string& host : hosts) keys_by_name_.emplace(cat(host, ' ', port), site.key);
    }
}

std::vector<Site> HostSites::named(const std::string& text) const {
    if (text == kWhole) return {at({})};
    std::vector<Site> sites;
    for (auto [entry, past] = keys_by_name_.equal_range(lower_case(text)); entry != past; ++entry)
        sites.push_back(by_key_.at(entry->second));
    // Hosts in two domains may share a name.
    const auto is_of_another = [&](const Site& site) { return site.place.host != sites.front().place.host; };
    return std::ranges::any_of(sites, is_of_another) ? std::vector<Site>{} : sites;
}

Site HostSites::at(const Place& place) const {
    Site site{place, only_host_.value_or(place.host), ""};
    site.place.host = site.name;
    if (place.link)
        append(site.name, site.name.empty() ? "" : " ", place.link->device, '/', place.link->port);
    if (const std::optional<FabricPort>& node = place.node; node && !place.link)
        site.name = port_text(node->label == node->name ? node->name : node->guid_text().value_or(node->name),
                              node->port, std::nullopt);
    if (site.name.empty()) site.name = kWhole;
    // Each network namespace may have a device of that name.
    site.key = cat(site.name, place.link && place.link->netns ? '\n' + place.link->netns->text() : "");
    const auto known = by_key_.find(site.key);
    return known != by_key_.end() ? known->second : site;
}

}  // namespace rdmastat::known
