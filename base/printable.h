#pragma once

#include <string>
#include <string_view>

// Text on a terminal, in the user's locale.
namespace rdmastat {

// `text` with each byte that a terminal could act on written as \xNN.
std::string printable(std::string_view text);

// For text that is printable: the terminal columns that it takes, and its start that fits in so many.
size_t columns_of(std::string_view text);
std::string_view clip(std::string_view text, size_t columns);

}  // namespace rdmastat
