#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/process/last_words.h"
#include "mad/own_ports.h"
#include "netlink/transport.h"
#include "rdmastat/program.h"

// libstdc++'s own handler brings a demangler, whose tables every start would relocate. main() replaces it
// anyway.
namespace __gnu_cxx {  // NOLINT(bugprone-reserved-identifier)
void __verbose_terminate_handler() {
    std::abort();
}  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
}  // namespace __gnu_cxx

int main(int argc, char** argv) {
    using namespace rdmastat;
    fail_instead_of_aborting("rdmastat", 1);
    occupy_standard_descriptors();
    const std::vector<std::string> words(argv + 1, argv + argc);
    Clock clock;
    host::Machine machine(netlink::connect_to_kernel, clock);
    machine.ask_agents_with(mad::own_port_reader(clock));
    output::Stream out(STDOUT_FILENO, "standard output");
    output::Stream err(STDERR_FILENO, "standard error");
    const int status =
        run_program(words, {.machine = machine,
                            .out = out,
                            .err = err,
                            .is_called_rdma = std::string_view(program_invocation_short_name) == "rdma"});
    WorkerPool::exit_if_a_job_hangs(status);
    return status;
}
