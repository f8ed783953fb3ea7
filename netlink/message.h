#pragma once

#include <linux/netlink.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"

struct nlmsghdr;

namespace rdmastat::netlink {

using Bytes = std::span<const std::byte>;

[[noreturn]] void throw_malformed(std::string_view what);

[[noreturn]] void throw_missing(uint16_t type);

class Attributes;

// One attribute of a reply. Every accessor checks the payload's size.
struct Attribute {
    uint16_t type = 0;
    Bytes payload;

    template <class Value>
    Value as() const {
        if (payload.size() != sizeof(Value)) throw_malformed("an attribute has the wrong size");
        Value value;
        std::memcpy(&value, payload.data(), sizeof value);
        return value;
    }
    Attributes nested() const;
};

template <>
std::string Attribute::as<std::string>() const;

// A bounded view of a run of attributes, for range-for and look-ups. Unknown ones are simply never asked for.
class Attributes {
public:
    class Iterator {
    public:
        explicit Iterator(Bytes rest) : rest_(rest) { ++*this; }
        const Attribute& operator*() const { return current_; }
        Iterator& operator++();
        bool operator==(std::default_sentinel_t /*end*/) const { return ended_; }

    private:
        Bytes rest_;
        Attribute current_;
        bool ended_ = false;
    };

    explicit Attributes(Bytes bytes) : bytes_(bytes) {}

    Iterator begin() const { return Iterator(bytes_); }
    std::default_sentinel_t end() const { return {}; }
    bool empty() const { return bytes_.empty(); }

    std::optional<Attribute> find(uint16_t type) const {
        for (const Attribute& attribute : *this) {
            if (attribute.type == type) return attribute;
        }
        return std::nullopt;
    }

    Attribute require(uint16_t type) const {
        const std::optional<Attribute> attribute = find(type);
        if (!attribute) throw_missing(type);
        return *attribute;
    }

    template <class Value>
    std::optional<Value> get(uint16_t type) const {
        const std::optional<Attribute> attribute = find(type);
        if (!attribute) return std::nullopt;
        return attribute->as<Value>();
    }

    // Calls `visit` with the attributes of each `entry_type` in this table.
    template <class Visit>
    void for_each_entry(uint16_t entry_type, Visit visit) const {
        for (const Attribute& attribute : *this) {
            if (attribute.type == entry_type) visit(attribute.nested());
        }
    }

private:
    Bytes bytes_;
};

inline Attributes Attribute::nested() const { return Attributes(payload); }

// Inline, since a listing passes here several times for each counter.
inline Attributes::Iterator& Attributes::Iterator::operator++() {
    ended_ = rest_.empty();
    if (ended_) return *this;
    const auto* header = reinterpret_cast<const nlattr*>(rest_.data());
    if (rest_.size() < sizeof *header || header->nla_len < sizeof *header || header->nla_len > rest_.size())
        throw_malformed("an attribute is truncated");
    current_ = {static_cast<uint16_t>(header->nla_type & NLA_TYPE_MASK),
                rest_.first(header->nla_len).subspan(sizeof *header)};
    rest_ = rest_.subspan(std::min<size_t>(NLMSG_ALIGN(header->nla_len), rest_.size()));
    return *this;
}

// Written without libmnl, which as a shared library would add a fifth to the start of every command.
class Request {
public:
    // To the kernel's RDMA device interface.
    explicit Request(uint16_t command);

    // To a family of generic netlink.
    Request(uint16_t family, uint8_t command);

    // Of routing netlink.
    Request(uint16_t type, Bytes family_header);

    // What stands before the attributes, here and in the reply.
    size_t family_header_size() const { return family_header_size_; }

    Request& put_u8(uint16_t type, uint8_t value);
    Request& put_u32(uint16_t type, uint32_t value);
    Request& put_u32_table(uint16_t table_type, uint16_t entry_type, std::span<const uint32_t> values);
    Request& put_text(uint16_t type, const std::string& text);

    // Nests what `fill` puts.
    Request& put_nest(uint16_t type, const std::function<void()>& fill);

    Bytes seal(uint16_t flags, uint32_t sequence);

private:
    nlmsghdr* header();

    Request& put(uint16_t type, const void* payload, size_t size);

    // Pads with zeros to the next multiple of four.
    void add(const void* bytes, size_t size);

    std::vector<std::byte> buffer_;
    size_t family_header_size_ = 0;
};

}  // namespace rdmastat::netlink
