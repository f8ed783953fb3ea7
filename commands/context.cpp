#include "commands/context.h"

#include "base/text.h"

namespace rdmastat::commands {

void complain(Environment& environment, std::string_view message) {
    try {
        environment.err.write(cat("rdmastat: ", printable(message), '\n'));
        environment.err.flush();
    } catch (const SystemError&) {
        // There is nowhere left to say it. The exit status still does.
    }
}

void Context::report(const Link& link, std::string_view problem) { report(cat(link.name(), ": ", problem)); }

}  // namespace rdmastat::commands
