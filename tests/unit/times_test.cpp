#include "cli/times.h"

#include "base/error.h"
#include "tests/support/history.h"

namespace rdmastat::test {
namespace {

TEST_F(History, TimesAreTakenAsPeopleTypeThem) {
    const auto period = [](const std::string& from, const std::optional<std::string>& to = std::nullopt) {
        const cli::Times times = cli::resolve_times(cli::parse_time(from), to, kStart);
        return std::pair(*times.from - kStart, times.to.value_or(kStart) - kStart);
    };
    for (const char* text : {"00:10",
                             "0:10:00",
                             "-2h",
                             "-120m",
                             "2 hours ago",
                             "Today 00:10",
                             "2023-11-14 00:10",
                             "2023-11-14T00:10:00Z",
                             "1699920600",
                             "@1699920600",
                             "2023-11-14T01:10:00+01:00",
                             "2023-11-13 19:10 -0500",
                             "2023-11-14 00:10 UTC",
                             "2023-11-14T00:10:00.482",
                             "2023/11/14 00:10",
                             "Nov 14 00:10",
                             "14 Nov 12:10am",
                             "Tue Nov 14 00:10:00 UTC 2023",
                             "12:10 AM",
                             "-1h60m",
                             "1 hour 60 min ago"})
        EXPECT_EQ(period(text).first, -7200) << text;
    EXPECT_EQ(period("-1w").first, -7 * 86400);
    EXPECT_EQ(period("Dec 14 02:10").first, -335 * 86400);
    EXPECT_EQ(period("23:10", "00:10"), std::pair(-10800.0, -7200.0));
    EXPECT_EQ(period("02:00", "02:40"), std::pair(-600.0, 1800.0));
    EXPECT_EQ(period("yesterday 02:10", "02:20"), std::pair(-86400.0, -85800.0));
    for (const char* text : {"25:00", "0210", "2023-02-30", "soon", "-", "-1h30", "11/12 02:10", "Feb 29",
                             "13:10pm", "2023-11-14 02:10 CET"})
        EXPECT_THROW(period(text), Error) << text;
    EXPECT_THROW(period("-1h", "-2h"), Error);
}

}  // namespace
}  // namespace rdmastat::test
