#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rdmastat {

// One port of one device.
struct Link {
    std::string device;
    uint32_t port = 0;
    uint32_t device_index = 0;  // Netlink's handle, which outlives a rename.

    std::string name() const;
    bool operator==(const Link&) const = default;
};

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

    bool contains(const Link& link) const;
    bool excludes(const Link& link) const;

    // Whether the user typed this device's name. What a listing passes over is then an error.
    bool names(const Link& link) const;

    // The selected ones among `present`, in their order.
    std::vector<Link> among(const std::vector<Link>& present) const;

    // Throws if something that was asked for is not present.
    void require_matches(const std::vector<Link>& present) const;
};

}  // namespace rdmastat
