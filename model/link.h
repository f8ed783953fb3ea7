#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "model/port_class.h"

namespace rdmastat {

// A network namespace other than ours.
struct Namespace {
    std::string name;                // As `ip netns` has it, or else its inode number.
    std::optional<std::string> pod;  // Its UID.

    // It is opened for each use, since a descriptor would keep it alive, and its devices in it.
    std::string path = {};
    uint64_t inode = 0;
    Descriptor sysfs = Descriptor();  // A mount that shows its devices.

    // "netns blue pod UID".
    std::string text() const;
};

// One port of one device. A device's name is unique across namespaces.
struct Link {
    std::string device;
    uint32_t port = 0;
    uint32_t device_index = 0;  // Netlink's handle, which outlives a rename.
    std::shared_ptr<const Namespace> netns = nullptr;
    PortClass port_class = {};

    std::string name() const;
    std::string name_and_namespace() const;

    // Whatever their classes.
    bool operator==(const Link& other) const;
};

// The links, with those of one device together.
std::vector<std::vector<Link>> by_device(const std::vector<Link>& links);

// DEV, DEV/ or DEV/PORT, where DEV may be a glob or "all".
struct LinkPattern {
    std::string device;
    std::optional<uint32_t> port;

    bool matches_device(const std::string& name) const;
    bool matches(const Link& link) const;
    bool is_glob() const;
    std::string text() const;
};

using LinkPatterns = std::vector<LinkPattern>;

// Reads a comma-separated list.
LinkPatterns parse_link_patterns(std::string_view text);

struct LinkSelection {
    LinkPatterns wanted;  // None stands for all.
    LinkPatterns excluded = {};
    PortFilter port_filter = PortFilter::kDistinct;
    bool in_all_namespaces = false;

    bool contains(const Link& link) const;
    bool excludes(const Link& link) const;

    // Whether the user typed this device's name. What a listing passes over is then an error.
    bool names(const Link& link) const;

    // The selected ones among `present`, in their order.
    std::vector<Link> among(const std::vector<Link>& present) const;

    // Those of `selected` that the filter has. A port that was named, or without which a pattern would
    // match nothing, stays whatever it is.
    std::vector<Link> within_filter(const std::vector<Link>& selected) const;

    // Throws if something that was asked for is not present.
    void require_matches(const std::vector<Link>& present) const;

    // Throws if only netlink can find the selected ports.
    void require_sysfs_to_suffice() const;
};

}  // namespace rdmastat
