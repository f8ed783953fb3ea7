#pragma once

#include <string>
#include <vector>

// A full screen as plain values, so that a view can be drawn and tested without a terminal.
namespace rdmastat::output {

enum class Style { kPlain, kHeading, kStrong, kSent, kReceived, kWarning, kAlarm };

struct Span {
    std::string text;  // Printable.
    Style style = Style::kPlain;
};

using Line = std::vector<Span>;
using Screen = std::vector<Line>;

struct Canvas {
    size_t width = 0;
    size_t height = 0;
    bool unicode = false;
};

// Below 256 it is the character.
enum class Key { kUp = 256, kDown, kPageUp, kPageDown, kHome, kEnd, kOther };

}  // namespace rdmastat::output
