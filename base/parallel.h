#pragma once

#include <cstddef>
#include <functional>

namespace rdmastat {

// Calls work(item, worker) for each item below `count`, where `worker` is below `most_workers` and never in
// two calls at once. The caller is worker 0 and works alone until an item puts it to sleep, as a firmware
// query does, so quick devices cost no thread. The first exception stops the rest and is thrown again here.
void for_each_item(size_t count, size_t most_workers,
                   const std::function<void(size_t item, size_t worker)>& work);

}  // namespace rdmastat
