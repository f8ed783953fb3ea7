#include "commands/statistic/changes.h"

#include "base/text.h"
#include "output/statistic/printer.h"

namespace rdmastat::commands {
namespace {

// It holds for every port alike, so it ends the command.
class Unprivileged : public Error {
public:
    Unprivileged() : Error("changing counters needs CAP_NET_ADMIN; run it as root, or with sudo") {}
};

}  // namespace

void throw_if_unprivileged(const netlink::Refusal& refusal) {
    if (refusal.code() == EPERM) throw Unprivileged();
}

void change_links(Context& context, const std::vector<Link>& links,
                  const std::function<bool(const Link&)>& change) {
    std::vector<Link> changed;
    bool failed = false;
    for (const Link& link : links) {
        try {
            if (change(link)) changed.push_back(link);
        } catch (const Unprivileged&) {
            throw;
        } catch (const Error& error) {
            context.report(link, error.what());
            failed = true;
        }
    }
    if (failed && !changed.empty()) context.report("these were changed: " + join(changed, ", ", &Link::name));
}

void print_no_records(Context& context) { output::StatisticPrinter(context.out, context.format()).finish(); }

}  // namespace rdmastat::commands
