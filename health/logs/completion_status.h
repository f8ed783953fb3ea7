#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The statuses of a work completion, as enum ibv_wc_status numbers them.
namespace rdmastat {

struct CompletionStatus {
    // What it tells about.
    enum class Scope : uint8_t { kNothing, kLocal, kSilence, kRefusal, kFlush };

    uint8_t number;
    std::string_view name;  // Without IBV_WC_.
    std::string_view text;  // As ibv_wc_status_str() has it.
    Scope scope;
    std::string_view meaning;
    std::string_view advice;
};

inline constexpr uint8_t kCompletionStatuses = 24;
inline constexpr uint8_t kGeneralError = 21;

// One that is not defined is a general error.
CompletionStatus completion_status(uint8_t number);

// "12", "status=12", "IBV_WC_RETRY_EXC_ERR", "retry_exc_err" or its text.
std::optional<CompletionStatus> completion_status_named(std::string_view typed);

}  // namespace rdmastat
