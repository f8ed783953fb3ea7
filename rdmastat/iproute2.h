#pragma once

#include <span>
#include <string>

#include "cli/grammar.h"

// Under the name `rdma` this program hides iproute2's, of which it replaces only the object `statistic`.
namespace rdmastat {

// Whether the words name another of its objects, such as link or dev, or one that we have never heard of.
bool is_for_iproute2(std::span<const std::string> words);

// Both take the next `rdma` on PATH, and throw if there is none.
[[noreturn]] void become_iproute2(std::span<const std::string> words);

// For a line of a batch, with the batch's options. Returns its exit status.
int run_in_iproute2(std::span<const std::string> words, const cli::Arguments& options);

}  // namespace rdmastat
