#include "rdmastat/batch.h"

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

std::string_view without_comment(std::string_view line) {
    char open_quote = 0;
    for (size_t i = 0; i < line.size(); ++i) {
        if (open_quote == 0 && line[i] == '#') return line.substr(0, i);
        if (open_quote == 0 && is_quote(line[i])) {
            open_quote = line[i];
        } else if (line[i] == open_quote) {
            open_quote = 0;
        }
    }
    return line;
}

}  // namespace

std::vector<std::string> split_words(std::string_view line) {
    std::vector<std::string> words;
    bool in_word = false;
    for (line = without_comment(line); !line.empty(); line.remove_prefix(1)) {
        const char c = line.front();
        if (c == ' ' || c == '\t') {
            // People write lists as "a, b".
            in_word = in_word && words.back().ends_with(',');
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        if (!is_quote(c)) {
            words.back() += c;
            continue;
        }
        const size_t end = line.find(c, 1);
        if (end == std::string_view::npos) throw Error("a quote is not closed");
        words.back() += line.substr(1, end - 1);
        line.remove_prefix(end);
    }
    return words;
}

std::optional<std::string> BatchFile::next_command() {
    std::optional<std::string> line = lines_.next();
    if (!line) return std::nullopt;
    position_ = lines_.position();
    std::string command(trim(without_comment(*line)));
    while (command.ends_with('\\')) {
        if (command.size() > LineReader::kLongestLine)
            throw Error(position_ + ": the command is longer than the limit of 1 MiB");
        line = lines_.next();
        if (!line) throw Error(position_ + ": the file ends after a backslash");
        command.back() = ' ';
        command += trim(without_comment(*line));
    }
    return command;
}

}  // namespace rdmastat
