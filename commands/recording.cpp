#include "commands/recording.h"

#include "base/process/signals.h"
#include "base/text.h"
#include "commands/parameters.h"

namespace rdmastat::commands {

double parse_keeping(std::string_view text) {
    constexpr double kDay = 86400;
    if (text.ends_with('M'))
        throw Error(quote(text) + " may be minutes or months; write the unit out, as in 6min or 6months");
    const bool has_unit = !text.empty() && (text.back() < '0' || text.back() > '9');
    const auto of_months =
        cli::to_quantity(text, {{"month|months", 31 * kDay}, {"y|year|years", 366 * kDay}});
    const double seconds = has_unit ? cli::to_seconds(text).value_or(of_months.value_or(0)) : 0;
    if (seconds < 1) throw Error(quote(text) + " is not a time with a unit, such as 14d or 12h");
    return seconds;
}

void keep_recording(Context& context, const Arguments& arguments, Nanoseconds interval,
                    const std::function<std::string()>& take_sample) {
    HeldSignals signals;
    Clock& clock = context.machine.clock();
    Ticker ticker(clock, interval);
    std::string trouble;
    for (std::optional<uint32_t> left = arguments.get(kCount);;) {
        // It goes on through everything: devices come after a boot, and disks get room again.
        std::string failure;
        try {
            failure = take_sample();
        } catch (const Error& error) {
            failure = error.what();
            if (left) context.set_status(1);
        }
        // A new file has a new name, and is the same failure.
        const auto cause = [](const std::string& text) { return text.substr(text.rfind(':') + 1); };
        if (cause(failure) != cause(trouble)) context.notify(failure.empty() ? "recording again" : failure);
        trouble = std::move(failure);
        if ((left && (*left)-- == 0) || !clock.sleep_until(ticker.next(), signals.descriptor())) break;
    }
    signals.discard_waiting();
}

}  // namespace rdmastat::commands
