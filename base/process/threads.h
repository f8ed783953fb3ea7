#pragma once

#include <functional>
#include <thread>

namespace rdmastat {

// The one place where threads start. They take no signal. Throws SystemError if none can be had.
std::thread start_thread(std::function<void()> work);

}  // namespace rdmastat
