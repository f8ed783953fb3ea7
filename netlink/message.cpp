#include "netlink/message.h"

#include <linux/genetlink.h>
#include <rdma/rdma_netlink.h>

#include <algorithm>

#include "base/text.h"

namespace rdmastat::netlink {

void throw_malformed(std::string_view what) { throw Error(cat("the kernel's reply is malformed: ", what)); }

template <>
std::string Attribute::as<std::string>() const {
    const auto* text = reinterpret_cast<const char*>(payload.data());
    const size_t length = strnlen(text, payload.size());
    if (length == payload.size()) throw_malformed("a string has no end");
    return {text, length};
}

void throw_missing(uint16_t type) { throw_malformed(cat("attribute ", type, " is missing")); }

Request::Request(uint16_t command) : buffer_(sizeof(nlmsghdr)) {
    header()->nlmsg_type = static_cast<uint16_t>(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command));
}

Request::Request(uint16_t family, uint8_t command)
    : buffer_(sizeof(nlmsghdr)), family_header_size_(sizeof(genlmsghdr)) {
    header()->nlmsg_type = family;
    const genlmsghdr family_header{command, 1, 0};
    add(&family_header, sizeof family_header);
}

Request::Request(uint16_t type, Bytes family_header)
    : buffer_(sizeof(nlmsghdr)), family_header_size_(family_header.size()) {
    header()->nlmsg_type = type;
    add(family_header.data(), family_header.size());
}

Request& Request::put_u8(uint16_t type, uint8_t value) { return put(type, &value, sizeof value); }

Request& Request::put_u32(uint16_t type, uint32_t value) { return put(type, &value, sizeof value); }

Request& Request::put_u32_table(uint16_t table_type, uint16_t entry_type, std::span<const uint32_t> values) {
    return put_nest(table_type, [&] {
        for (const uint32_t value : values) put_u32(entry_type, value);
    });
}

Request& Request::put_text(uint16_t type, const std::string& text) {
    return put(type, text.c_str(), text.size() + 1);
}

Request& Request::put_nest(uint16_t type, const std::function<void()>& fill) {
    const size_t start = buffer_.size();
    const nlattr nest{0, static_cast<uint16_t>(type | NLA_F_NESTED)};
    add(&nest, sizeof nest);
    fill();
    reinterpret_cast<nlattr*>(&buffer_[start])->nla_len = static_cast<uint16_t>(buffer_.size() - start);
    return *this;
}

Bytes Request::seal(uint16_t flags, uint32_t sequence) {
    header()->nlmsg_len = static_cast<uint32_t>(buffer_.size());
    header()->nlmsg_flags = flags;
    header()->nlmsg_seq = sequence;
    return buffer_;
}

nlmsghdr* Request::header() { return reinterpret_cast<nlmsghdr*>(buffer_.data()); }

Request& Request::put(uint16_t type, const void* payload, size_t size) {
    const nlattr attribute{static_cast<uint16_t>(sizeof(nlattr) + size), type};
    add(&attribute, sizeof attribute);
    add(payload, size);
    return *this;
}

void Request::add(const void* bytes, size_t size) {
    const size_t start = buffer_.size();
    buffer_.resize(start + NLMSG_ALIGN(size));
    std::memcpy(&buffer_[start], bytes, size);
}

}  // namespace rdmastat::netlink
