#include "base/inputs.h"

#include <mutex>

namespace rdmastat {
namespace {

// Workers read files too.
std::mutex inputs_mutex;
Inputs* innermost_inputs = nullptr;

}  // namespace

Inputs::Inputs() {
    const std::lock_guard lock(inputs_mutex);
    outer_ = std::exchange(innermost_inputs, this);
}

Inputs::~Inputs() {
    const std::lock_guard lock(inputs_mutex);
    innermost_inputs = outer_;
}

void Inputs::note(const struct stat& file, const std::string& name) {
    // The others have nothing to lose. A recorder would collect those of procfs, which have no size, without
    // end.
    if (!S_ISREG(file.st_mode) || file.st_size == 0) return;
    const std::lock_guard lock(inputs_mutex);
    if (innermost_inputs != nullptr) innermost_inputs->names_.try_emplace({file.st_dev, file.st_ino}, name);
}

std::optional<std::string> Inputs::name_of(const struct stat& file) {
    const std::lock_guard lock(inputs_mutex);
    for (const Inputs* inputs = innermost_inputs; inputs != nullptr; inputs = inputs->outer_) {
        if (const auto found = inputs->names_.find({file.st_dev, file.st_ino}); found != inputs->names_.end())
            return found->second;
    }
    return std::nullopt;
}

}  // namespace rdmastat
