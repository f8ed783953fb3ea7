// made_up_fabric FOLDER HOSTS SAMPLES: a recording of a busy fabric of 64-port switches that ends now.
#include <cstdio>

#include "base/text.h"
#include "tests/support/recorded_fabric.h"

// NOLINTNEXTLINE(bugprone-exception-escape): that ends it, with the reason.
int main(int count, char** words) {
    using namespace rdmastat;
    const std::optional<uint32_t> hosts = count == 4 ? to_number<uint32_t>(words[2]) : std::nullopt;
    const std::optional<uint32_t> samples = count == 4 ? to_number<uint32_t>(words[3]) : std::nullopt;
    if (!hosts || !samples)
        return fputs("usage: made_up_fabric FOLDER HOSTS SAMPLES\n", stderr) != EOF ? 2 : 1;
    const double start = Clock().calendar_time() - *samples * test::RecordedFabric::kInterval;
    test::RecordedFabric fabric(words[1], start, *hosts, 32);
    for (uint32_t sample = 0; sample < *samples; ++sample) {
        // Two changes an hour, each of which writes the topology and the routes again.
        if (sample % 30 == 15) fabric.unplug(fabric.sweep.topology->links().at(100 + sample));
        fabric.survey_those_due();
        fabric.run(1);
    }
}
