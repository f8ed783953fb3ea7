#include "output/top/widgets.h"

#include <algorithm>
#include <cmath>

#include "base/printable.h"
#include "base/text.h"

namespace rdmastat::output {

std::string text_cell(std::string_view text, size_t width, Align align) {
    return padded(clip(printable(text), width), width, align) + ' ';
}

std::string number_cell(std::string_view text, size_t width) { return text_cell(text, width, Align::kRight); }

size_t steps_of(double value, double full, size_t steps) {
    return value <= 0 || full <= 0
               ? 0
               : static_cast<size_t>(std::ceil(std::min(value / full, 1.0) * static_cast<double>(steps)));
}

std::string_view level_text(double value, double full, bool unicode) {
    constexpr std::string_view kLetters = " _.-:=+*#";
    constexpr std::string_view kBlocks = "▁▂▃▄▅▆▇█";
    constexpr size_t kHeights = kLetters.size() - 1;
    constexpr size_t kBytes = kBlocks.size() / kHeights;
    const size_t level = steps_of(value, full, kHeights);
    return unicode && level > 0 ? kBlocks.substr((level - 1) * kBytes, kBytes) : kLetters.substr(level, 1);
}

Line heading(std::string_view text, const Canvas& canvas) {
    return {{padded(printable(text), canvas.width), Style::kHeading}};
}

Line keys_line(std::span<const KeyHelp> keys) {
    Line line;
    for (const auto& [key, action] : keys)
        line.insert(line.end(), {{cat(' ', key), Style::kStrong}, {cat(' ', action, ' ')}});
    return line;
}

Screen keys_screen(std::span<const KeyHelp> keys, const Canvas& canvas) {
    constexpr size_t kKeysWidth = 20;
    Screen screen{heading(" Keys", canvas)};
    for (const auto& [key, action] : keys)
        screen.push_back({{padded(cat(' ', key), kKeysWidth), Style::kStrong}, {cat(action)}});
    screen.resize(canvas.height - 1);
    screen.push_back({{" q", Style::kStrong}, {" quits, and any other key goes back."}});
    return screen;
}

ptrdiff_t move_of(Key key, ptrdiff_t page) {
    if (key == Key::kUp || key == Key{'k'}) return -1;
    if (key == Key::kDown || key == Key{'j'}) return 1;
    if (key == Key::kPageUp) return -page;
    if (key == Key::kPageDown || key == Key{' '}) return page;
    if (key == Key::kHome || key == Key{'g'}) return -kAllTheWay;
    return key == Key::kEnd || key == Key{'G'} ? kAllTheWay : 0;
}

size_t scrolled_to(size_t selected, size_t first, size_t rows, size_t count) {
    return std::min(std::clamp(first, selected - std::min(selected, rows - 1), selected), count - rows);
}

}  // namespace rdmastat::output
