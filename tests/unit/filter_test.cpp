#include <set>

#include "base/text.h"
#include "counters/optional_edit.h"
#include "model/link.h"
#include "model/number_set.h"
#include "model/queue_pair.h"
#include "tests/support/property.h"

namespace rdmastat::test {
namespace {

std::vector<uint32_t> some_numbers() {
    return *rc::gen::nonEmpty(rc::gen::container<std::vector<uint32_t>>(rc::gen::inRange(0U, 60U)));
}

TEST(FilterProperty, AListOfRangesHoldsExactlyItsNumbers) {
    check_property([] {
        std::set<uint32_t> expected;
        std::vector<std::string> items;
        for (const uint32_t first : some_numbers()) {
            const uint32_t last = first + *rc::gen::inRange(0U, 3U);
            items.push_back(first == last ? cat(first) : cat(first, '-', last));
            for (uint32_t number = first; number <= last; ++number) expected.insert(number);
        }
        const NumberSet parsed = NumberSet::parse(join(items, ","));
        const NumberSet rewritten =
            NumberSet::parse(NumberSet::of({expected.begin(), expected.end()}).text());
        for (uint32_t number = 0; number < 70; ++number) {
            RC_ASSERT(parsed.contains(number) == expected.contains(number));
            RC_ASSERT(rewritten.contains(number) == expected.contains(number));
        }
    });
}

TEST(FilterProperty, ASetPassesIfAnyOfItsQpsDoes) {
    check_property([] {
        CounterSet set;
        set.qps = some_numbers();
        const std::vector<uint32_t> wanted = some_numbers();
        CounterSetFilter filter;
        filter.qps = {NumberSet::of(wanted)};
        RC_ASSERT(filter.passes(set) == (std::ranges::find_first_of(set.qps, wanted) != set.qps.end()));
    });
}

TEST(Filter, WhatASetLacksMatchesNothing) {
    CounterSetFilter by_type;
    by_type.qp_types = {parse_qp_types("smi")};
    CounterSetFilter by_pid;
    by_pid.pids = {NumberSet::parse("0-")};
    EXPECT_FALSE(by_type.passes({}));
    EXPECT_FALSE(by_pid.passes({}));
}

TEST(Filter, LinksAreChosenByNamePortListAndGlob) {
    const std::vector<Link> links{{"mlx5_0", 1}, {"mlx5_0", 2}, {"mlx5_10", 1}, {"rxe0", 1}};
    const auto chosen = [&](const char* text) {
        return join(LinkSelection{parse_link_patterns(text)}.among(links), " ", &Link::name);
    };
    EXPECT_EQ(chosen("mlx5_0/"), "mlx5_0/1 mlx5_0/2");
    EXPECT_EQ(chosen("rxe0,mlx5_0/2"), "mlx5_0/2 rxe0/1");
    EXPECT_EQ(chosen("mlx5_*/1"), "mlx5_0/1 mlx5_10/1");
    EXPECT_EQ(chosen("mlx5_1"), "");
    EXPECT_EQ(chosen("all"), "mlx5_0/1 mlx5_0/2 mlx5_10/1 rxe0/1");
}

TEST(Filter, OptionalCountersAreReplacedOrEdited) {
    const auto enabled = [](const char* text) {
        return join(names_of(only_enabled(OptionalCounterEdit::parse(text).applied_to(
                        {{"a", 0, true}, {"b", 1, false}, {"c", 2, true}}))),
                    ",");
    };
    EXPECT_EQ(enabled("b"), "b");
    EXPECT_EQ(enabled("+B,-c"), "a,b");
    EXPECT_EQ(enabled("all,-a"), "b,c");
    EXPECT_EQ(enabled("-all"), "");
}

}  // namespace
}  // namespace rdmastat::test
