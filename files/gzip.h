#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace rdmastat::files {

// Compresses one text that comes in pieces.
class Gzip {
public:
    // In a text of many numbers, short repeats are chance, and cost more than their digits.
    enum class Content { kAny, kNumbers };
    explicit Gzip(Content content = Content::kAny);
    Gzip(const Gzip&) = delete;
    ~Gzip();

    // It may keep a piece back and give nothing, unless it is the last.
    std::string compress(std::string_view piece, bool is_last);

private:
    std::unique_ptr<z_stream_s> stream_;
};

// Unpacks the members of a gzip file, one by one.
class Gunzip {
public:
    Gunzip();
    Gunzip(const Gunzip&) = delete;
    ~Gunzip();

    // Replaces `text` with the first member of `bytes`, and takes that off them. False if it is cut off,
    // damaged, or longer than `most`.
    bool unpack(std::string_view& bytes, std::string& text, size_t most);

private:
    std::unique_ptr<z_stream_s> stream_;
};

bool is_gzipped(std::string_view bytes);

// All members of a file. Throws if it is damaged, or unpacks to more than `most`. `name` is for messages.
std::string gunzipped(std::string_view bytes, const std::string& name, size_t most);

}  // namespace rdmastat::files
