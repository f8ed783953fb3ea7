#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands/context.h"

namespace rdmastat::commands {

// Throws the message for a missing privilege if that is what the refusal means.
void throw_if_unprivileged(const netlink::Refusal& refusal);

// Calls `change`, which says whether it changed anything, for every link. Those that throw are reported, and
// then so are those that did change.
void change_links(Context& context, const std::vector<Link>& links,
                  const std::function<bool(const Link&)>& change);

// A change prints nothing, which in JSON is an empty array.
void print_no_records(Context& context);

}  // namespace rdmastat::commands
