#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "output/table.h"
#include "output/top/screen.h"

// What the screens of one host and of a cluster are both made of.
namespace rdmastat::output {

// Anybody's text in so many columns, and a space.
std::string text_cell(std::string_view text, size_t width, Align align = Align::kLeft);
std::string number_cell(std::string_view text, size_t width);

// Anything above zero shows.
size_t steps_of(double value, double full, size_t steps);

// One column of a chart.
std::string_view level_text(double value, double full, bool unicode);

Line heading(std::string_view text, const Canvas& canvas);

// Keys, and what they do.
using KeyHelp = std::pair<std::string_view, std::string_view>;
Line keys_line(std::span<const KeyHelp> keys);
Screen keys_screen(std::span<const KeyHelp> keys, const Canvas& canvas);

inline constexpr ptrdiff_t kAllTheWay = 1 << 20;

// By how many lines the key moves down a list.
ptrdiff_t move_of(Key key, ptrdiff_t page);

// The first of so many rows that show the selected one, as near to `first` as can be.
size_t scrolled_to(size_t selected, size_t first, size_t rows, size_t count);

}  // namespace rdmastat::output
