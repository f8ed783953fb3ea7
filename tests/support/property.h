#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace rdmastat::test {

// Checks a property with a fixed seed, so that a failure repeats. RC_PARAMS="seed=N" tries another.
template <class Property>
void check_property(Property property) {
    setenv("RC_PARAMS", "seed=20240229 max_success=500", /*overwrite=*/0);
    EXPECT_TRUE(rc::check(property));
}

}  // namespace rdmastat::test
