#include "rdmastat/program.h"

#include "base/text.h"
#include "commands/completion.h"
#include "commands/help.h"
#include "commands/parser.h"
#include "rdmastat/batch.h"

namespace rdmastat {
namespace {

using commands::Environment;
using commands::Invocation;
using commands::Options;

// Runs an action and says what went wrong. This is the one place where an Error ends.
template <class Action>
bool attempt(Environment& environment, std::string_view position, Action action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        commands::complain(environment, cat(position, error.what()));
    } catch (const std::bad_alloc&) {
        commands::complain(environment, cat(position, "out of memory"));
    }
    return false;
}

void execute(const Invocation& invocation, commands::Context& context) {
    if (invocation.options.help) return context.out.write(commands::help_text(invocation.path));
    if (invocation.options.version) return context.out.write("rdmastat " RDMASTAT_VERSION "\n");
    invocation.command->run(context, invocation.arguments);
}

// `position` stands in front of the messages of a line in a batch.
int run_command(commands::Parser& parser, Environment& environment, std::string_view position) {
    const Invocation& invocation = parser.so_far();
    commands::Context context(environment, invocation.options);
    bool succeeded = attempt(environment, position, [&] { execute(parser.finish(), context); });
    succeeded &= attempt(environment, position, [&] { environment.out.flush(); });
    for (const std::string& problem : context.problems())
        commands::complain(environment, cat(position, problem));
    if (context.status().value_or(0) != 0 && succeeded) return *context.status();
    if (succeeded && (context.status() || context.problems().empty())) return 0;
    return invocation.command != nullptr ? invocation.command->failure_status : 1;
}

int run_batch_line(std::string_view line, const Options& options, Environment& environment,
                   std::string_view position) {
    commands::Parser parser(options);
    std::vector<std::string> words;
    const bool is_readable = attempt(environment, position, [&] {
        words = split_words(line);
        for (const std::string& word : words) parser.feed(word);
        if (parser.so_far().options.batch) throw Error("a batch cannot start another batch");
    });
    if (!is_readable) return 1;
    return words.empty() ? 0 : run_command(parser, environment, position);
}

int run_batch(commands::Parser& parser, Environment& environment) {
    int status = 0;
    const bool is_readable = attempt(environment, "", [&] {
        const Invocation& invocation = parser.finish();
        if (!invocation.path.empty())
            throw Error("-b takes its commands from the file; remove " + quote(invocation.path));
        Options options = invocation.options;
        BatchFile file(std::exchange(options.batch, std::nullopt).value());
        while (status == 0 || options.force) {
            const std::optional<std::string> line = file.next_command();
            if (!line) return;
            status = std::max(status, run_batch_line(*line, options, environment, file.position() + ": "));
        }
    });
    return is_readable ? status : std::max(status, 1);
}

int run_completion(std::span<const std::string> words, Environment& environment) {
    const bool written = attempt(environment, "", [&] {
        for (const std::string& word : commands::complete(words, environment.machine))
            environment.out.write(word + '\n');
        environment.out.flush();
    });
    return written ? 0 : 1;
}

}  // namespace

int run_program(std::span<const std::string> words, Environment environment) {
    if (!words.empty() && words.front() == "--complete") return run_completion(words.subspan(1), environment);
    commands::Parser parser;
    for (const std::string& word : words) parser.feed(word);
    const Options& options = parser.so_far().options;
    if (options.batch && !options.help && !options.version) return run_batch(parser, environment);
    return run_command(parser, environment, "");
}

}  // namespace rdmastat
