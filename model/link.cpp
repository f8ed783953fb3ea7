#include "model/link.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {
namespace {

constexpr std::string_view kEveryDevice = "*";

std::string describe_choices(const std::vector<Link>& links) {
    constexpr size_t kMostShown = 16;
    if (links.empty()) return "there are no RDMA devices";
    std::vector<std::string> names;
    for (const Link& link : links) {
        if (names.size() < kMostShown) names.push_back(link.name());
    }
    if (links.size() > kMostShown) names.push_back(cat("and ", links.size() - kMostShown, " more"));
    return "the links are " + join(names, ", ");
}

}  // namespace

std::string Link::name() const { return cat(device, '/', port); }

std::string Namespace::text() const { return cat("netns ", name, pod ? " pod " + *pod : ""); }

std::string Link::name_and_namespace() const {
    return netns ? cat(name(), " (", netns->text(), ')') : name();
}

bool Link::operator==(const Link& other) const {
    return device == other.device && port == other.port && device_index == other.device_index &&
           netns == other.netns;
}

std::vector<std::vector<Link>> by_device(const std::vector<Link>& links) {
    std::vector<std::vector<Link>> devices;
    for (const Link& link : links) {
        if (devices.empty() || devices.back().front().device != link.device) devices.emplace_back();
        devices.back().push_back(link);
    }
    return devices;
}

bool LinkPattern::matches_device(const std::string& name) const { return matches_glob(device, name); }

bool LinkPattern::matches(const Link& link) const {
    return (!port || *port == link.port) && matches_device(link.device);
}

bool LinkPattern::is_glob() const { return device.find_first_of("*?[") != std::string::npos; }

std::string LinkPattern::text() const { return port ? cat(device, '/', *port) : device; }

LinkPatterns parse_link_patterns(std::string_view text) {
    LinkPatterns patterns;
    for (const std::string_view item : split(text, ',')) {
        const size_t slash = std::min(item.find('/'), item.size());
        const std::string_view port = item.substr(std::min(slash + 1, item.size()));
        LinkPattern pattern{std::string(item == "all" ? kEveryDevice : item.substr(0, slash)),
                            to_number<uint32_t>(port)};
        if (pattern.device.empty()) throw Error(quote(text) + " lacks a device name; write DEV or DEV/PORT");
        if (!pattern.port && !port.empty() && port != "*") {
            throw Error(cat(quote(port), " in ", quote(item), " is not a port number"));
        }
        patterns.push_back(std::move(pattern));
    }
    return patterns;
}

bool LinkSelection::contains(const Link& link) const {
    const auto matches = [&](const LinkPattern& pattern) { return pattern.matches(link); };
    return (wanted.empty() || std::ranges::any_of(wanted, matches)) && !excludes(link);
}

bool LinkSelection::excludes(const Link& link) const {
    return std::ranges::any_of(excluded, [&](const LinkPattern& pattern) { return pattern.matches(link); });
}

bool LinkSelection::names(const Link& link) const {
    return std::ranges::any_of(
        wanted, [&](const LinkPattern& pattern) { return !pattern.is_glob() && pattern.matches(link); });
}

std::vector<Link> LinkSelection::among(const std::vector<Link>& present) const {
    std::vector<Link> selected;
    std::ranges::copy_if(present, std::back_inserter(selected),
                         [&](const Link& link) { return contains(link); });
    return selected;
}

std::vector<Link> LinkSelection::within_filter(const std::vector<Link>& selected) const {
    const auto is_within = [&](const Link& link) { return link.port_class.port_filter <= port_filter; };
    LinkPatterns insistent = wanted;
    std::erase_if(insistent, [&](const LinkPattern& pattern) {
        if (pattern.port && !pattern.is_glob()) return false;
        return std::ranges::any_of(
            selected, [&](const Link& link) { return pattern.matches(link) && is_within(link); });
    });
    std::vector<Link> kept;
    std::ranges::copy_if(selected, std::back_inserter(kept), [&](const Link& link) {
        return is_within(link) || std::ranges::any_of(insistent, [&](const LinkPattern& pattern) {
                   return pattern.matches(link);
               });
    });
    return kept;
}

void LinkSelection::require_sysfs_to_suffice() const {
    if (in_all_namespaces) throw Error("--all-netns needs netlink, which --sysfs leaves out");
}

void LinkSelection::require_matches(const std::vector<Link>& present) const {
    for (const LinkPattern& pattern : wanted) {
        if (pattern.text() == kEveryDevice) continue;
        if (std::ranges::any_of(present, [&](const Link& link) { return pattern.matches(link); })) continue;
        const std::vector<Link> ports = LinkSelection{{{pattern.device, std::nullopt}}}.among(present);
        if (ports.empty())
            throw Error(cat("no such device ", quote(pattern.device), "; ", describe_choices(present)));
        throw Error(cat("no such port ", quote(pattern.text()), "; ", describe_choices(ports)));
    }
}

}  // namespace rdmastat
