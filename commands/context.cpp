#include "commands/context.h"

#include "base/printable.h"
#include "base/saving.h"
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

void Context::notify(std::string_view message) {
    out.flush();
    complain(*this, message);
}

void Context::say_problems() {
    for (const std::string& problem : std::exchange(problems_, {})) notify(problem);
}

void Context::report(const Link& link, std::string_view problem) { report(cat(link.name(), ": ", problem)); }

void save_or_print(Context& context, const std::string& path, std::string_view text) {
    if (path != "-") return save_file(path, text);
    context.out.write(text);
    context.out.flush();
}

}  // namespace rdmastat::commands
