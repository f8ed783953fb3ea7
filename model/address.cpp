#include "model/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>

namespace rdmastat {
namespace {

constexpr size_t kIpv4Offset = 12;
constexpr std::array<uint8_t, kIpv4Offset> kIpv4Prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) return std::nullopt;
    const std::string word(text);
    Address address;
    if (inet_pton(AF_INET6, word.c_str(), address.bytes.data()) == 1) return address;
    if (inet_pton(AF_INET, word.c_str(), address.bytes.data()) == 1) return of_ipv4(address.bytes.data());
    return std::nullopt;
}

Address Address::of_ipv4(const void* four) {
    Address address;
    std::ranges::copy(kIpv4Prefix, address.bytes.begin());
    std::memcpy(&address.bytes[kIpv4Offset], four, 4);
    return address;
}

Address Address::of_ipv6(const void* sixteen) {
    Address address;
    std::memcpy(address.bytes.data(), sixteen, address.bytes.size());
    return address;
}

bool Address::is_ipv4() const { return std::equal(kIpv4Prefix.begin(), kIpv4Prefix.end(), bytes.begin()); }

bool Address::is_link_local() const {
    return is_ipv4() ? bytes[kIpv4Offset] == 169 && bytes[kIpv4Offset + 1] == 254
                     : bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80;
}

uint64_t Address::interface_id() const {
    uint64_t id = 0;
    for (size_t byte = bytes.size() / 2; byte < bytes.size(); ++byte) id = id << 8 | bytes[byte];
    return id;
}

Address Address::subnet(unsigned length) const {
    Address start = *this;
    for (size_t bit = length + (is_ipv4() ? 8 * kIpv4Offset : 0); bit < 8 * bytes.size(); ++bit)
        start.bytes[bit / 8] &= static_cast<uint8_t>(~(0x80U >> (bit % 8)));
    return start;
}

std::string Address::text() const {
    char text[INET6_ADDRSTRLEN] = {};
    inet_ntop(is_ipv4() ? AF_INET : AF_INET6, &bytes[is_ipv4() ? kIpv4Offset : 0], text, sizeof text);
    return text;
}

}  // namespace rdmastat
