#include "files/fabric/terminal_copy.h"

#include "base/error.h"

namespace rdmastat::files {
namespace {

// "[admin@mgmt ~]$", "root@mgmt:~# exit", "bash-5.1$" or "leaf1 [standalone: master] >".
bool is_prompt(std::string_view line) {
    constexpr size_t kNone = std::string_view::npos;
    if (line.starts_with("Script done")) return true;
    size_t sign = line.find_first_of("$#%>");
    while (sign != kNone && sign + 1 < line.size() && line[sign + 1] != ' ' && line[sign + 1] != '\x1b')
        sign = line.find_first_of("$#%>", sign + 1);
    const std::string_view before = line.substr(0, sign);
    return sign != kNone && before.find_first_of("\"=") == kNone &&
           (before.find_first_of("@~:") != kNone || before.find_first_of(" \t") == kNone);
}

}  // namespace

bool TerminalCopy::is_outside(std::string_view line, bool has_form) {
    constexpr size_t kMostLines = 1000;
    is_outside_ = !has_form && (is_outside_ || is_prompt(line));
    if (is_outside_ && ++lines_outside_ > kMostLines)
        throw Error(
            "more than the limit of 1,000 lines are not of a dump; a plan in CSV needs a header, such as "
            "node,port,peer,peer_port");
    return is_outside_;
}

}  // namespace rdmastat::files
