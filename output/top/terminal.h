#pragma once

#include <memory>
#include <optional>

#include "output/top/screen.h"

namespace rdmastat::output {

// The full screen, through ncurses. The terminal is as it was found once this object goes.
class Terminal {
public:
    // Throws if standard input and output are not a terminal that can do it.
    Terminal();
    Terminal(const Terminal&) = delete;
    ~Terminal();

    Canvas canvas() const;
    void show(const Screen& screen) const;

    // Does not wait. A change of size comes as a key too.
    std::optional<Key> next_key();

private:
    struct Session;
    std::unique_ptr<Session> session_;
    bool has_colour_ = false;
    bool has_unicode_ = false;
};

}  // namespace rdmastat::output
