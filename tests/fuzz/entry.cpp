#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

// FUZZ_TARGET names the target.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using rdmastat::test::FuzzTarget;
    static const FuzzTarget target = [] {
        const char* name = std::getenv("FUZZ_TARGET");
        const auto targets = rdmastat::test::fuzz_targets();
        const auto found = std::ranges::find(targets, name != nullptr ? name : "", &FuzzTarget::name);
        if (found == targets.end()) std::abort();
        return *found;
    }();
    target.run({data, data + size});
    return 0;
}
