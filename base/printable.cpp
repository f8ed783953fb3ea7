#include "base/printable.h"

#include <langinfo.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <clocale>
#include <cwchar>

#include "base/text.h"

namespace rdmastat {
namespace {

bool is_plain(char c) { return c >= ' ' && c <= '~'; }

// Beside C0 and C1, those that break the line or reverse the text that follows them.
bool is_control(char32_t c) {
    return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

// Locales are loaded where they are needed, because most runs never meet anything but ASCII.
size_t width_of(char32_t code) {
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t previous = uselocale(unicode);
    const int columns = wcwidth(static_cast<wchar_t>(code));
    uselocale(previous);
    return columns < 0 ? 1 : static_cast<size_t>(columns);
}

bool user_has_utf8() {
    static const locale_t users = newlocale(LC_CTYPE_MASK, "", nullptr);
    return users != nullptr && std::string_view(nl_langinfo_l(CODESET, users)) == "UTF-8";
}

struct Character {
    size_t bytes = 0;  // 0 if it is not printable.
    size_t columns = 1;
};

Character first_character(std::string_view text) {
    if (is_plain(text.front())) return {1, 1};
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<size_t>(std::countl_one(lead));
    if (length < 2 || length > std::min<size_t>(4, text.size())) return {};
    char32_t code = lead & (0x7fU >> length);
    for (const char c : text.substr(1, length - 1)) {
        if ((c & 0xc0) != 0x80) return {};
        code = code << 6 | static_cast<char32_t>(c & 0x3f);
    }
    constexpr char32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool is_valid =
        code >= kLeastOfLength[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return is_valid && !is_control(code) ? Character{length, width_of(code)} : Character{};
}

std::string escaped(char byte) { return "\\x" + hex(static_cast<unsigned char>(byte), 2); }

}  // namespace

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, is_plain)) return std::string(text);

    std::string result;
    while (!text.empty()) {
        const size_t length = first_character(text).bytes;
        if (length == 0) result += escaped(text.front());
        result += text.substr(0, length);
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

std::string as_shown_on(int descriptor, std::string text) {
    // With no branch for each byte, since all output passes here.
    int bits = 0;
    for (const char c : text) bits |= c;
    if ((bits & 0x80) == 0 || isatty(descriptor) == 0 || user_has_utf8()) return text;
    return join(text, "", [](char c) { return (c & 0x80) == 0 ? std::string(1, c) : escaped(c); });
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
