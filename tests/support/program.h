#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/error.h"
#include "host/machine.h"
#include "mad/transport.h"
#include "netlink/transport.h"
#include "tests/support/scratch.h"
#include "tests/support/scripted_kernel.h"

namespace rdmastat::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Result {
    int status;
    std::string out;
    std::string err;

    bool operator==(const Result&) const = default;
};

std::ostream& operator<<(std::ostream& stream, const Result& result);

inline Result prints(std::string out) { return {0, std::move(out), ""}; }

// It says so once: on standard error, or in the verdict of a check.
inline auto fails_with(const std::string& words, int status = 1) {
    using testing::Field;
    return AllOf(
        Field(&Result::status, status),
        testing::AnyOf(AllOf(Field(&Result::err, HasSubstr(words)),
                             Field(&Result::out, Not(testing::StartsWith("UNKNOWN: ")))),
                       AllOf(Field(&Result::out, AllOf(testing::StartsWith("UNKNOWN: "), HasSubstr(words))),
                             Field(&Result::err, ""))));
}

// Time that passes only in sleep. Each sleep runs the next of the things that were to happen meanwhile.
class ScriptedClock final : public Clock {
public:
    Nanoseconds uptime() const override { return std::chrono::seconds(100) + Nanoseconds(passed_); }
    double calendar_time() const override { return 1.7e9 + in_seconds(uptime()); }
    bool sleep_until(Nanoseconds deadline, int wake) override;

    void pass(Nanoseconds time) { passed_ += time.count(); }
    void pass_until(Nanoseconds time) { pass(std::max(time - uptime(), Nanoseconds{})); }

    std::deque<std::function<void()>> meanwhile;

private:
    std::atomic<Nanoseconds::rep> passed_ = 0;  // The exporter's threads read it too.
};

// The whole program, on a scripted kernel, with sys/ and proc/ in a scratch folder.
class ProgramTest : public testing::Test {
protected:
    Result run(std::string_view command_line);

    ScriptedKernel kernel;
    netlink::Connector connector = kernel.connector();
    mad::Connector fabric_connector = [](const LinkPatterns&) -> std::unique_ptr<mad::Transport> {
        throw Error("there is no fabric in this test");
    };
    host::AgentReader ask_agent;
    Scratch files;
    ScriptedClock clock;
};

}  // namespace rdmastat::test
