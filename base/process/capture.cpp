#include "base/process/capture.h"

#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/process/child.h"
#include "base/process/pipe.h"

namespace rdmastat {
namespace {

std::optional<pid_t> spawn_into(const Descriptor& output, std::vector<std::string>& words) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, words.front().c_str(), &actions, nullptr, pointers_to(words).data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 ? std::optional(child) : std::nullopt;
}

std::optional<std::string> read_to_end(const Descriptor& input, std::chrono::milliseconds most_time,
                                       size_t most_bytes) {
    const auto deadline = std::chrono::steady_clock::now() + most_time;
    std::string text;
    for (char block[4096]; text.size() <= most_bytes;) {
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        pollfd wanted{input.get(), POLLIN, 0};
        if (left.count() <= 0 || TEMP_FAILURE_RETRY(poll(&wanted, 1, static_cast<int>(left.count()))) <= 0)
            break;
        const ssize_t size = TEMP_FAILURE_RETRY(read(input.get(), block, sizeof block));
        if (size == 0) return text;
        if (size < 0) break;
        text.append(block, static_cast<size_t>(size));
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> output_of(std::vector<std::string> words, std::chrono::milliseconds most_time,
                                     size_t most_bytes) {
    Pipe pipe;
    const std::optional<pid_t> child = spawn_into(pipe.writing, words);
    if (!child) return std::nullopt;
    pipe.writing = Descriptor();
    std::optional<std::string> text = read_to_end(pipe.reading, most_time, most_bytes);
    if (!text) kill(*child, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(*child, &status, 0));
    return status == 0 ? text : std::nullopt;
}

}  // namespace rdmastat
