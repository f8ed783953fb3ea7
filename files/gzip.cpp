#include "files/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::files {
namespace {

constexpr int kWithGzipHeader = 16;

}  // namespace

Gzip::Gzip(Content content) : stream_(std::make_unique<z_stream>()) {
    constexpr int kMemoryLevel = 6;
    constexpr int kFastestThatFilters = 4;
    const bool filters = content == Content::kNumbers;
    if (deflateInit2(stream_.get(), filters ? kFastestThatFilters : Z_BEST_SPEED, Z_DEFLATED,
                     MAX_WBITS + kWithGzipHeader, kMemoryLevel,
                     filters ? Z_FILTERED : Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
}

Gzip::~Gzip() { deflateEnd(stream_.get()); }

std::string Gzip::compress(std::string_view piece, bool is_last) {
    stream_->next_in = reinterpret_cast<const Bytef*>(piece.data());
    stream_->avail_in = static_cast<uInt>(piece.size());
    std::string compressed;
    char block[16 << 10];
    do {
        stream_->next_out = reinterpret_cast<Bytef*>(block);
        stream_->avail_out = sizeof block;
        deflate(stream_.get(), is_last ? Z_FINISH : Z_NO_FLUSH);
        compressed.append(block, sizeof block - stream_->avail_out);
    } while (stream_->avail_out == 0);
    return compressed;
}

Gunzip::Gunzip() : stream_(std::make_unique<z_stream>()) {
    if (inflateInit2(stream_.get(), MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
}

Gunzip::~Gunzip() { inflateEnd(stream_.get()); }

bool Gunzip::unpack(std::string_view& bytes, std::string& text, size_t most) {
    inflateReset(stream_.get());
    stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_->avail_in = static_cast<uInt>(bytes.size());
    text.clear();
    char block[16 << 10];
    int status = Z_OK;
    while (status == Z_OK && text.size() <= most) {
        stream_->next_out = reinterpret_cast<Bytef*>(block);
        stream_->avail_out = sizeof block;
        status = inflate(stream_.get(), Z_NO_FLUSH);
        text.append(block, sizeof block - stream_->avail_out);
    }
    bytes.remove_prefix(bytes.size() - stream_->avail_in);
    return status == Z_STREAM_END;
}

bool is_gzipped(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

std::string gunzipped(std::string_view bytes, const std::string& name, size_t most) {
    Gunzip gunzip;
    std::string text;
    for (std::string member; !bytes.empty();) {
        const bool is_whole = gunzip.unpack(bytes, member, most - text.size());
        if (member.size() > most - text.size())
            throw Error(cat(name, " unpacks to more than the limit of ", most >> 20, " MiB"));
        if (!is_whole) throw Error(name + " cannot be unpacked; is it cut short or damaged?");
        text.empty() ? text.swap(member) : append(text, member);
    }
    return text;
}

}  // namespace rdmastat::files
