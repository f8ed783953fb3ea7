#pragma once

#include <functional>

namespace rdmastat {

// A program cannot end while one of its threads is stuck in a driver, but it can leave a process behind. This
// runs `work` in a process that shares our memory and descriptors, while the calling thread waits and lends
// it its thread-local storage. So `work` may do what a thread may, except throw or start threads.
void run_in_own_process(std::function<void()> work);

}  // namespace rdmastat
