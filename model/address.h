#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rdmastat {

// A GID or an IP address. As in a RoCE GID, an IPv4 address stands in the last four bytes, after ::ffff.
struct Address {
    std::array<uint8_t, 16> bytes{};

    // "10.0.0.5", "::ffff:10.0.0.5", "fe80::1", or all eight groups as in sysfs.
    static std::optional<Address> parse(std::string_view text);

    // From the 4 or 16 bytes that the network has.
    static Address of_ipv4(const void* four);
    static Address of_ipv6(const void* sixteen);

    bool is_ipv4() const;
    bool is_link_local() const;

    // The last eight bytes, which in an InfiniBand GID are the port's GUID.
    uint64_t interface_id() const;

    // The first `length` bits, which for IPv4 count from the start of its four bytes.
    Address subnet(unsigned length) const;

    // "10.0.0.5" or "fe80::1".
    std::string text() const;

    // NOLINTNEXTLINE(modernize-use-nullptr): a fault of clang-tidy 14
    auto operator<=>(const Address&) const = default;
};

}  // namespace rdmastat
