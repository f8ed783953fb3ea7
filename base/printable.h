#pragma once

#include <string>
#include <string_view>

// Text that others control, as UTF-8. Only as_shown_on() depends on the user's locale.
namespace rdmastat {

// `text` with \xNN for each byte that is not UTF-8, or belongs to a control character.
std::string printable(std::string_view text);

// For text that is printable: the terminal columns that it takes, and its start that fits in so many.
size_t columns_of(std::string_view text);
std::string_view clip(std::string_view text, size_t columns);

// A terminal in a locale without UTF-8 could act on any byte beyond ASCII, so it gets \xNN for those too.
std::string as_shown_on(int descriptor, std::string text);

}  // namespace rdmastat
