#include "output/top/terminal.h"

// Without this, ncurses makes macros of words such as move and erase.
#define NCURSES_NOMACROS
#include <curses.h>
#include <langinfo.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <utility>

#include "base/error.h"
#include "base/printable.h"
#include "base/text.h"

namespace rdmastat::output {
namespace {

constexpr short kRed = 1;
constexpr short kGreen = 2;
constexpr short kYellow = 3;
constexpr short kCyan = 4;

struct Look {
    attr_t attributes;
    short colour;
};

Look look_of(Style style) {
    switch (style) {
        case Style::kHeading: return {A_REVERSE, 0};
        case Style::kStrong: return {A_BOLD, 0};
        case Style::kSent: return {A_NORMAL, kGreen};
        case Style::kReceived: return {A_NORMAL, kCyan};
        case Style::kWarning: return {A_BOLD, kYellow};
        case Style::kAlarm: return {A_BOLD, kRed};
        default: return {A_NORMAL, 0};
    }
}

}  // namespace

struct Terminal::Session {
    Session() {
        for (auto& [number, action] : former_actions) sigaction(number, nullptr, &action);
        screen = newterm(nullptr, stdout, stdin);
    }

    ~Session() {
        if (screen == nullptr) return;
        endwin();
        delscreen(screen);
        for (const auto& [number, action] : former_actions) sigaction(number, &action, nullptr);
    }

    SCREEN* screen = nullptr;

    // ncurses leaves its handlers behind, and they turn a signal into exit status 1.
    std::pair<int, struct sigaction> former_actions[3] = {{SIGINT, {}}, {SIGTERM, {}}, {SIGTSTP, {}}};
};

Terminal::Terminal() {
    if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0)
        throw Error("top needs a terminal; 'rdmastat watch' writes to a file or pipe");
    std::setlocale(LC_CTYPE, "");
    has_unicode_ = std::string_view(nl_langinfo(CODESET)) == "UTF-8";
    session_ = std::make_unique<Session>();
    if (session_->screen == nullptr || tigetstr("cup") == nullptr) {
        throw Error(cat("the terminal type ", quote(environment_variable("TERM")),
                        " is unknown or has no full screen; set TERM, or use 'rdmastat watch'"));
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(100);
    has_colour_ = environment_variable("NO_COLOR").empty() && has_colors() && start_color() == OK &&
                  use_default_colors() == OK;
    if (!has_colour_) return;
    init_pair(kRed, COLOR_RED, -1);
    init_pair(kGreen, COLOR_GREEN, -1);
    init_pair(kYellow, COLOR_YELLOW, -1);
    init_pair(kCyan, COLOR_CYAN, -1);
}

Terminal::~Terminal() = default;

Canvas Terminal::canvas() const {
    return {static_cast<size_t>(std::max(getmaxx(stdscr), 0)),
            static_cast<size_t>(std::max(getmaxy(stdscr), 0)), has_unicode_};
}

void Terminal::show(const Screen& screen) const {
    const Canvas size = canvas();
    erase();
    for (size_t y = 0; y < std::min(screen.size(), size.height); ++y) {
        move(static_cast<int>(y), 0);
        size_t room = size.width;
        for (const Span& span : screen[y]) {
            const std::string text(clip(as_shown_on(STDOUT_FILENO, span.text), room));
            room -= columns_of(text);
            const Look look = look_of(span.style);
            attr_set(look.attributes, has_colour_ ? look.colour : short{0}, nullptr);
            addstr(text.c_str());
        }
    }
    refresh();
}

std::optional<Key> Terminal::next_key() {
    switch (const int key = getch()) {
        case ERR: return std::nullopt;
        case KEY_UP: return Key::kUp;
        case KEY_DOWN: return Key::kDown;
        case KEY_PPAGE: return Key::kPageUp;
        case KEY_NPAGE: return Key::kPageDown;
        case KEY_HOME: return Key::kHome;
        case KEY_END: return Key::kEnd;
        case KEY_ENTER: return Key{'\n'};
        case '\f': clearok(curscr, true); return Key::kOther;
        default: return key < KEY_MIN ? static_cast<Key>(key) : Key::kOther;
    }
}

}  // namespace rdmastat::output
