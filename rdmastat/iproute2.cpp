#include "rdmastat/iproute2.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/file.h"
#include "base/process/child.h"
#include "base/text.h"
#include "cli/parser.h"
#include "commands/families.h"
#include "commands/options.h"

namespace rdmastat {
namespace {

// The next `rdma` may be a copy of this program, or a script that runs it. It then goes on from where we
// were.
constexpr const char* kLastTried = "RDMASTAT_HANDED_TO";

std::string next_rdma() {
    std::vector<std::string> paths;
    for (const std::string_view folder : split(environment_variable("PATH"), ':')) {
        const std::string path = cat(folder.empty() ? "." : folder, "/rdma");
        if (std::ranges::count(paths, path) == 0) paths.push_back(path);
    }
    const auto last_tried = std::ranges::find(paths, environment_variable(kLastTried));
    struct stat own {};
    stat("/proc/self/exe", &own);
    for (const std::string& path :
         std::span(last_tried == paths.end() ? paths.begin() : last_tried + 1, paths.end())) {
        struct stat status {};
        if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && !is_same_file(status, own) &&
            access(path.c_str(), X_OK) == 0)
            return path;
    }
    throw Error(
        "this stands in only for 'rdma statistic', and there is no other rdma on PATH; install iproute2");
}

// While it lives, the environment tells the next `rdma` where we were. Later lines of a batch must not see
// that.
class NextRdma {
public:
    NextRdma() { setenv(kLastTried, path_.c_str(), 1); }
    NextRdma(const NextRdma&) = delete;
    ~NextRdma() { setenv(kLastTried, inherited_.c_str(), 1); }

    std::vector<std::string> command(std::vector<std::string> options,
                                     std::span<const std::string> words) const {
        options.insert(options.begin(), path_);
        options.insert(options.end(), words.begin(), words.end());
        return options;
    }

private:
    std::string inherited_{environment_variable(kLastTried)};
    std::string path_ = next_rdma();
};

}  // namespace

bool is_for_iproute2(std::span<const std::string> words) {
    // iproute2 tries these before statistic, so `s` is system.
    constexpr std::string_view kObjects[] = {"dev", "link", "resource", "system"};
    cli::Parser parser(commands::grammar());
    for (const std::string& word : words) {
        const auto is_meant = [&](std::string_view name) { return abbreviates(word, name); };
        if (!word.starts_with('-') && !parser.awaits_option_value())
            return std::ranges::any_of(kObjects, is_meant) ||
                   std::ranges::none_of(parser.next_keywords(), is_meant);
        parser.feed(word);
    }
    return false;
}

void become_iproute2(std::span<const std::string> words) { become(NextRdma().command({}, words)); }

int run_in_iproute2(std::span<const std::string> words, const cli::Arguments& options) {
    std::vector<std::string> letters;
    for (const cli::Arguments::Given& given : options.given()) {
        const cli::Option& option =
            *std::ranges::find(commands::all_options(), given.word, &cli::Option::word);
        if (option.letter != 0) letters.push_back(cat('-', option.letter));
    }
    return Child(NextRdma().command(std::move(letters), words)).wait();
}

}  // namespace rdmastat
