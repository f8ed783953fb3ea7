#pragma once

#include <string>
#include <string_view>

namespace rdmastat::output {

// Buffered output that throws when it cannot write, so that a full disk is never a success.
class Stream {
public:
    Stream(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

    void write(std::string_view text);
    auto sink() {
        return [this](std::string_view text) { write(text); };
    }
    void flush();
    bool is_terminal() const;

    // A terminal, unless NO_COLOR or TERM says otherwise.
    bool takes_colour() const;

    // A file, pipe or socket, which some program will read. Not a terminal, and not /dev/null.
    bool has_reader() const;

private:
    int descriptor_;
    std::string name_;
    std::string buffer_;
};

}  // namespace rdmastat::output
