#include "rdmastat/program.h"

#include "base/inputs.h"
#include "base/process/last_words.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "commands/completion.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "rdmastat/batch.h"
#include "rdmastat/iproute2.h"

namespace rdmastat {
namespace {

using commands::Context;
using commands::Environment;
using commands::Options;

// Runs an action, and returns what went wrong. This is the one place where an exception ends.
template <class Action>
std::optional<std::string> failure_of(Action action) {
    try {
        action();
        return std::nullopt;
    } catch (const std::exception& error) {
        return message_of(error);
    }
}

// The same, and says it. `position` stands in front of the messages of a line in a batch.
template <class Action>
bool attempt(Environment& environment, std::string_view position, Action action) {
    const std::optional<std::string> failure = failure_of(action);
    if (failure) commands::complain(environment, cat(position, *failure));
    return !failure;
}

const commands::Command* command_of(const cli::Parser& parser) {
    return static_cast<const commands::Command*>(parser.so_far().command);
}

void execute(const cli::Parser& parser, Context& context) {
    const cli::Invocation& invocation = parser.so_far();
    const Options& options = context.options();
    if (options.help) return context.out.write(cli::help_text(commands::grammar(), invocation.path));
    if (options.version) return context.out.write("rdmastat " RDMASTAT_VERSION "\n");
    command_of(parser)->run(context, invocation.arguments);
}

// A monitor reads only standard output, so there a check that fails says why, and only there. Whoever
// mistypes a word, or throws the output away, gets the message where every other command puts it.
bool fails_as_verdict(const Context& context, bool is_mistyped) {
    if (context.status() || !(context.out.has_reader() || context.out.is_terminal())) return false;
    return context.format().json || context.format().oneline || !(is_mistyped || context.format().csv);
}

int run_command(cli::Parser& parser, Environment& environment, std::string_view position) {
    const bool judges =
        command_of(parser) != nullptr && command_of(parser)->answer == commands::Answer::kVerdict;
    const int failure_status = judges ? exit_status_of(Severity::kUnknown) : 1;
    fail_instead_of_aborting("rdmastat", failure_status);

    const Options options = commands::options_of(parser.so_far().options);
    Inputs inputs;
    Context context(environment, options);
    const std::optional<std::string> mistake = failure_of([&] { parser.finish(); });
    const std::optional<std::string> failure =
        mistake ? mistake : failure_of([&] { execute(parser, context); });
    const bool is_verdict = failure && judges && fails_as_verdict(context, mistake.has_value());
    if (failure && !is_verdict) commands::complain(environment, cat(position, *failure));
    const bool is_written = attempt(environment, position, [&] {
        if (is_verdict)
            commands::deliver(context,
                              {{{Severity::kUnknown, CheckId::kError, {}, cat(position, *failure)}}, ""});
        environment.out.flush();
    });
    for (const std::string& problem : context.problems())
        commands::complain(environment, cat(position, problem));

    if (failure || !is_written) return failure_status;
    return context.status().value_or(context.problems().empty() ? 0 : failure_status);
}

int run_batch_line(std::string_view line, const cli::Arguments& options, Environment& environment,
                   std::string_view position) {
    cli::Parser parser(commands::grammar(), options);
    std::vector<std::string> words;
    std::optional<int> handed_over;
    const bool is_readable = attempt(environment, position, [&] {
        words = split_words(line);
        if (environment.is_called_rdma && is_for_iproute2(words)) {
            handed_over = run_in_iproute2(words, options);
            return;
        }
        for (const std::string& word : words) parser.feed(word);
        if (parser.so_far().options.has(commands::kBatch)) throw Error("a batch cannot start another batch");
    });
    if (!is_readable || handed_over) return handed_over.value_or(1);
    return words.empty() ? 0 : run_command(parser, environment, position);
}

int run_batch(const cli::Parser& parser, Environment& environment) {
    int status = 0;
    const bool is_readable = attempt(environment, "", [&] {
        const cli::Invocation& invocation = parser.finish_options();
        if (!invocation.path.empty())
            throw Error("-b takes its commands from the file; remove " + quote(invocation.path));
        const Options options = commands::options_of(invocation.options);
        cli::Arguments inherited = invocation.options;
        inherited.remove(commands::kBatch);
        Inputs inputs;
        BatchFile file(options.batch.value());
        while (status == 0 || options.force) {
            const std::optional<std::string> line = file.next_command();
            if (!line) return;
            status = std::max(status, run_batch_line(*line, inherited, environment, file.position() + ": "));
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
    if (environment.is_called_rdma && is_for_iproute2(words)) {
        attempt(environment, "", [&] { become_iproute2(words); });
        return 1;
    }
    cli::Parser parser(commands::grammar());
    for (const std::string& word : words) parser.feed(word);
    const Options options = commands::options_of(parser.so_far().options);
    if (options.batch && !options.help && !options.version) return run_batch(parser, environment);
    return run_command(parser, environment, "");
}

}  // namespace rdmastat
