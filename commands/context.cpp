#include "commands/context.h"

#include "base/printable.h"
#include "base/saving.h"
#include "base/text.h"
#include "commands/parameters.h"
#include "host/setup/link_names.h"

namespace rdmastat::commands {

void complain(Environment& environment, std::string_view message) {
    try {
        environment.err.write(cat("rdmastat: ", printable(message), '\n'));
        environment.err.flush();
    } catch (const SystemError&) {
        // There is nowhere left to say it. The exit status still does.
    }
}

LinkSelection Context::selection(const Arguments& arguments) const {
    LinkSelection selection = selection_of(arguments);
    if (options_.all) selection.port_filter = PortFilter::kEverything;
    selection.in_all_namespaces = options_.all_netns;
    if (options_.sysfs) selection.require_sysfs_to_suffice();
    return host::resolve_link_names(std::move(selection), machine.sources(options_.sysfs));
}

void Context::notify(std::string_view message) {
    out.flush();
    complain(*this, message);
}

void Context::say_problems() {
    for (const std::string& problem : take_problems()) notify(problem);
}

void Context::report(const Link& link, std::string_view problem) { report(cat(link.name(), ": ", problem)); }

void save_or_print(Context& context, const std::string& path, std::string_view text) {
    if (path != "-") return save_file(path, text);
    context.out.write(text);
    context.out.flush();
}

}  // namespace rdmastat::commands
