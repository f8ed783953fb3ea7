// What a release has stored opens with the same values. They show when they are written again.
#include <filesystem>
#include <set>

#include "base/text.h"
#include "files/fabric/fabric_file.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/host/snapshot_file.h"
#include "files/recording/playback.h"
#include "tests/released/record.h"
#include "tests/released/world.h"

namespace rdmastat::test {
namespace {

Facts stored_values_in(const std::string& text) {
    Facts facts = values_in(text);
    std::erase_if(facts, [](const std::string& fact) { return fact.starts_with(".version "); });
    return facts;
}

TEST(Released, SnapshotsOpenWithTheSameValues) {
    expect_as_released("snapshots.txt", [](const std::string& line) {
        if (line.starts_with("-j")) return values_in(World(line).run_line(line).out);
        const std::string path = RDMASTAT_SOURCE_DIR "/" + line;
        if (!line.ends_with("fabric.json"))
            return stored_values_in(files::snapshot_text(files::load_snapshot(path), false));
        const fabric::SavedFabric saved = files::load_fabric(path, {});
        return stored_values_in(files::fabric_snapshot_text(saved.sweep, saved.tables));
    });
}

Facts values_of_sample(const RecordedSample& sample) {
    Facts facts = stored_values_in(files::snapshot_text(sample.snapshot, false));
    for (size_t port = 0; port < sample.jobs.size(); ++port)
        facts.push_back(cat("jobs[", port, "] (", join(sample.jobs[port], ","), ')'));
    facts.push_back("interval " + compact(sample.interval));
    facts.push_back("uptime " + compact(sample.uptime));
    return facts;
}

// Each sample's number, with each value that the one before it did not have.
TEST(Released, RecordingsOpenWithTheSameValues) {
    expect_as_released("recordings.txt", [](const std::string& folder) {
        std::set<std::string> paths;
        for (const auto& entry : std::filesystem::directory_iterator(RDMASTAT_SOURCE_DIR "/" + folder)) {
            if (entry.path().extension() == ".gz") paths.insert(entry.path());
        }
        std::vector<files::Playback::File> chosen;
        chosen.reserve(paths.size());
        for (const std::string& path : paths) chosen.push_back({path});
        files::Playback playback(chosen);
        Facts facts;
        Facts former;
        size_t samples = 0;
        while (playback.next()) {
            ++samples;
            const Facts values = values_of_sample(playback.sample());
            for (const std::string& value : values) {
                if (std::ranges::count(former, value) == 0) facts.push_back(cat(samples, ": ", value));
            }
            former = values;
        }
        facts.push_back(cat(samples, " samples"));
        for (const auto& damage : playback.take_damage())
            facts.emplace_back(damage.is_cut_off ? "a file is cut off" : "a file is damaged");
        return facts;
    });
}

}  // namespace
}  // namespace rdmastat::test
