#include "health/host/congestion.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace rdmastat::test {
namespace {

TEST(Shares, PauseIsByItsTimeOrElseByItsFrames) {
    const LinkTime link{10, 400};
    EXPECT_DOUBLE_EQ(*link.share_paused(Amount{6'000'000}, Amount{1}), 0.6);
    EXPECT_NEAR(*link.share_paused(std::nullopt, Amount{119'211}), 0.5, 0.001);
    EXPECT_EQ(link.share_paused(std::nullopt, std::nullopt), std::nullopt);
}

TEST(Shares, AFullCounterCannotTellThatAPortDoesNotWait) {
    const LinkTime link{1, 400};
    EXPECT_DOUBLE_EQ(*link.share_waiting({3'125'000'000}), 0.5);
    EXPECT_EQ(link.share_waiting({0}), 0);
    EXPECT_EQ(link.share_waiting({0, Movement::kSaturated}), std::nullopt);
}

TEST(Shares, SmallOnesKeepTheirDigits) {
    EXPECT_EQ(percent_text(0.6), "60%");
    EXPECT_EQ(percent_text(0.025), "2.5%");
    EXPECT_EQ(percent_text(0.000031), "0.0031%");
    EXPECT_EQ(percent_text(0), "0%");
}

}  // namespace
}  // namespace rdmastat::test
