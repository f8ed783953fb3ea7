#pragma once

#include "mad/query.h"
#include "model/signal.h"

namespace rdmastat::mad {

// The data of a reply in Mellanox's class, which libibmad has no fields for. A field is so many bits wide,
// and starts so many bits after the top bit of the first byte.
class VendorFields {
public:
    explicit VendorFields(const Reply& reply, size_t start = kRegisterOffset)
        : bytes_(reinterpret_cast<const char*>(reply.bytes.data()) + start, reply.bytes.size() - start) {}

    // A field of 64 bits must start on a byte.
    uint64_t at(size_t bit, size_t width) const {
        const size_t past = (bit + width + 7) / 8;
        uint64_t value = 0;
        for (size_t byte = bit / 8; byte < past; ++byte)
            value = value << 8 | static_cast<uint8_t>(bytes_.at(byte));
        return value >> (past * 8 - bit - width) & UINT64_MAX >> (64 - width);
    }

    double signed_at(size_t bit) const { return static_cast<int16_t>(at(bit, 16)); }

    // What follows a NUL may be left over from something else.
    std::optional<std::string> text_at(size_t bit, size_t width) const {
        std::string_view field = bytes_.substr(bit / 8, width / 8);
        field.remove_prefix(std::min(field.find_first_not_of('\0'), field.size()));
        return padded_text(field.substr(0, field.find('\0')));
    }

private:
    std::string_view bytes_;
};

}  // namespace rdmastat::mad
