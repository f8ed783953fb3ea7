#pragma once

#include <cstddef>
#include <string_view>

namespace rdmastat::files {

// Tells a dump from what a copy of a terminal has around it: anything before its first line, and a prompt
// with whatever follows that.
class TerminalCopy {
public:
    // Each line that is no comment comes here, with whether it has the form of the dump's lines. Throws after
    // 1,000 lines outside.
    bool is_outside(std::string_view line, bool has_form);

private:
    bool is_outside_ = true;
    size_t lines_outside_ = 0;
};

}  // namespace rdmastat::files
