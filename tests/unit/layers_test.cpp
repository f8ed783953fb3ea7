#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "tests/support/scratch.h"

namespace rdmastat::test {
namespace {

struct Layer {
    std::string folder;
    std::vector<std::string_view> includes;
};

// docs/architecture.md is the rule: a row of its table of folders names those that the folder may include.
std::vector<Layer> layers_in(std::string_view document) {
    std::vector<Layer> layers;
    for (const std::string_view line : split(document, '\n')) {
        const std::vector<std::string_view> cells = split(line, '|');
        if (cells.size() == 5 && cells[1].ends_with('/'))
            layers.push_back({std::string(trim(cells[1], "/")), split(cells[3], ',')});
    }
    return layers;
}

TEST(Layers, IncludesRunOneWay) {
    const std::string document = read_file(RDMASTAT_SOURCE_DIR "/docs/architecture.md");
    std::vector<std::string> above;
    for (const auto& [folder, includes] : layers_in(document)) {
        for (const auto& entry :
             std::filesystem::recursive_directory_iterator(RDMASTAT_SOURCE_DIR "/" + folder)) {
            const std::string text = entry.is_regular_file() ? read_file(entry.path()) : "";
            for (const std::string_view line : split(text, '\n')) {
                if (!line.starts_with("#include \"")) continue;
                const std::string_view included = split(split(line, '"')[1], '/').front();
                const bool is_allowed =
                    included == "base" || included == "model" || std::ranges::count(includes, included) > 0;
                EXPECT_TRUE(included == folder || (is_allowed && std::ranges::count(above, included) > 0))
                    << entry.path() << ": " << line;
            }
        }
        above.push_back(folder);
    }
    EXPECT_EQ(above.size(), 14);
}

}  // namespace
}  // namespace rdmastat::test
