#include "base/process/threads.h"

#include "base/error.h"
#include "base/process/signals.h"

namespace rdmastat {

std::thread start_thread(std::function<void()> work) {
    const AllSignalsBlocked inherited;
    try {
        return std::thread(std::move(work));
    } catch (const std::system_error& error) {
        throw SystemError("cannot start a thread", error.code().value());
    }
}

}  // namespace rdmastat
