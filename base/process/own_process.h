#pragma once

#include <functional>

namespace rdmastat {

// A program cannot end while one of its threads is stuck in a driver, but it can leave a process behind. This
// runs `work` in a process that shares our memory and descriptors, while the calling thread waits and lends
// it its stack and thread-local storage. So `work` may do what a thread may, except let an exception out or
// start threads. If a signal ends it, the same signal ends the program.
void run_in_own_process(const std::function<void()>& work);

}  // namespace rdmastat
