#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "commands/context.h"

namespace rdmastat::commands {

// Optional counters that are on for as long as this object lives.
//
// Several programs may need them at once, as two jobs of one node do. So a file for each port lists what has
// been turned on, each borrower holds a lock on it, and the last to go turns them off, also for one that was
// killed.
class BorrowedCounters {
public:
    BorrowedCounters(Context& context, host::Machine& machine, const host::ReadBounds& limits)
        : context_(context), machine_(machine), limits_(limits) {}
    BorrowedCounters(const BorrowedCounters&) = delete;
    ~BorrowedCounters();

    // Those whose names begin so.
    void enable_on(const Link& link, std::initializer_list<std::string_view> beginnings);

private:
    struct Loan {
        Link link;
        Descriptor file;         // Invalid for those who may not write it.
        std::string names = {};  // One a line.
    };

    OptionalCounters read(const Link& link);
    void write(const Link& link, const OptionalCounters& counters);
    void give_back(const Loan& loan);

    Context& context_;
    host::Machine& machine_;
    host::ReadBounds limits_;
    std::vector<Loan> loans_;
};

}  // namespace rdmastat::commands
