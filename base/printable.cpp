#include "base/printable.h"

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <cwctype>

#include "base/text.h"

namespace rdmastat {
namespace {

bool is_plain(char c) { return c >= ' ' && c <= '~'; }

// The C library calls these printable, but they reverse the text that follows them.
bool changes_direction(wchar_t c) { return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069); }

struct Character {
    size_t bytes;  // 0 if the user's locale cannot print it.
    size_t columns;
};

Character first_character(std::string_view text) {
    if (is_plain(text.front())) return {1, 1};
    // Loaded here and not in main(), because most runs never meet anything but ASCII.
    static const locale_t users_locale = newlocale(LC_CTYPE_MASK, "", nullptr);
    const locale_t previous = uselocale(users_locale);
    wchar_t character = 0;
    std::mbstate_t state{};
    const size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool shown = length <= text.size() && std::iswprint(static_cast<wint_t>(character)) != 0;
    const int columns = std::max(wcwidth(character), 0);
    uselocale(previous);
    if (!shown || changes_direction(character)) return {0, 1};
    return {length, static_cast<size_t>(columns)};
}

}  // namespace

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, is_plain)) return std::string(text);

    std::string result;
    while (!text.empty()) {
        const size_t length = first_character(text).bytes;
        const auto byte = static_cast<unsigned char>(text.front());
        if (length == 0) append(result, "\\x", hex(byte, 2));
        result += text.substr(0, length);
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

size_t columns_of(std::string_view text) {
    size_t columns = 0;
    while (!text.empty()) {
        const Character character = first_character(text);
        columns += character.columns;
        text.remove_prefix(std::max<size_t>(character.bytes, 1));
    }
    return columns;
}

std::string_view clip(std::string_view text, size_t columns) {
    size_t end = 0;
    while (end < text.size()) {
        const Character character = first_character(text.substr(end));
        if (character.columns > columns) break;
        columns -= character.columns;
        end += std::max<size_t>(character.bytes, 1);
    }
    return text.substr(0, end);
}

}  // namespace rdmastat
