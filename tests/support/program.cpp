#include "tests/support/program.h"

#include <fcntl.h>

#include "base/file.h"
#include "rdmastat/batch.h"
#include "rdmastat/program.h"

namespace rdmastat::test {

std::ostream& operator<<(std::ostream& stream, const Result& result) {
    return stream << "status " << result.status << "\nout: " << result.out << "\nerr: " << result.err;
}

bool ScriptedClock::sleep_until(Nanoseconds deadline, int /*wake*/) {
    pass_until(deadline);
    if (meanwhile.empty()) return true;
    const std::function<void()> happening = std::move(meanwhile.front());
    meanwhile.pop_front();
    happening();
    return true;
}

Result ProgramTest::run(std::string_view command_line) {
    const Descriptor out_file(open(files.write("stdout", "").c_str(), O_WRONLY | O_CLOEXEC));
    const Descriptor err_file(open(files.write("stderr", "").c_str(), O_WRONLY | O_CLOEXEC));
    output::Stream out(out_file.get(), "standard output");
    output::Stream err(err_file.get(), "standard error");
    host::Machine machine(connector, clock, files.path("sys"), files.path("proc"));
    machine.ask_agents_with(ask_agent);
    const int status = run_program(split_words(command_line), {machine, out, err, fabric_connector, false,
                                                               files.path("etc"), files.path("run")});
    return {status, read_file(files.path("stdout")), read_file(files.path("stderr"))};
}

}  // namespace rdmastat::test
