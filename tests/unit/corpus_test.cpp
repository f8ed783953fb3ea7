#include <gtest/gtest.h>

#include "base/folder.h"
#include "base/text.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch.h"

namespace rdmastat::test {
namespace {

TEST(FuzzCorpus, Replays) {
    for (const FuzzTarget& target : fuzz_targets()) {
        const std::string folder = cat(RDMASTAT_SOURCE_DIR "/tests/fuzz/corpus/", target.name, '/');
        const std::vector<std::string> names = Folder(folder).names();
        EXPECT_FALSE(names.empty()) << folder;
        for (const std::string& name : names)
            EXPECT_NO_THROW(target.run(read_file(folder + name))) << folder << name;
    }
}

}  // namespace
}  // namespace rdmastat::test
