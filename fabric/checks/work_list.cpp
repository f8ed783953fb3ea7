#include "fabric/checks/work_list.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "fabric/checks/spots.h"
#include "health/digest.h"

namespace rdmastat::fabric {
namespace {

class WorkPlanner {
public:
    WorkPlanner(const Evidence& evidence, const Findings& findings)
        : evidence_(evidence), spots_(evidence.topology(), evidence) {
        // A finding that names one end joins one that names both.
        for (const bool has_peer : {true, false}) {
            for (const Finding& finding : findings) {
                if (finding.severity != Severity::kNote && finding.place.peer.has_value() == has_peer)
                    add(finding);
            }
        }
        for (Job& job : jobs_) {
            std::ranges::sort(job.findings);
            for (const Finding* finding : job.findings)
                jobs_by_cause_[finding->cause.get()].insert(job.findings.front());
        }
        std::ranges::sort(jobs_, {}, [](const Job& job) { return job.findings.front(); });
        learn_views();
    }

    WorkList list(const ModuleSource& read_modules) {
        std::set<End> unread;
        for (const Job& job : jobs_) {
            for (const std::optional<Spot>& spot : job.spots) {
                if (spot && spot->is_found() && spot->end.port != 0 &&
                    evidence_.sweep.survey.signal_at(spot->end) == nullptr)
                    unread.insert(spot->end);
            }
        }
        if (!unread.empty()) learn_serials(0, read_modules({unread.begin(), unread.end()}));
        WorkList list;
        if (evidence_.expected) list.extra_titles = evidence_.expected->extra_titles;
        for (Job& job : jobs_) list.items.push_back(item_for(job));
        return list;
    }

private:
    using Spot = Spots::Spot;
    struct Job {
        std::array<std::optional<Spot>, 2> spots;
        std::array<std::optional<FabricPort>, 2> ends;
        std::vector<const Finding*> findings = {};
    };

    void add(const Finding& finding) {
        const std::optional<Spot> here = spots_.of(finding.place.node);
        const std::optional<Spot> there = spots_.of(finding.place.peer);
        const auto known = positions_.find({here, there});
        const size_t position = here && known != positions_.end() ? known->second : jobs_.size();
        if (position == jobs_.size())
            jobs_.push_back({{here, there}, {finding.place.node, finding.place.peer}});
        jobs_[position].findings.push_back(&finding);
        for (const auto& key :
             {std::pair{here, there}, {there, here}, {here, std::nullopt}, {there, std::nullopt}})
            positions_.emplace(key, position);
    }

    // The earlier sample comes first, and so gives only the serial of a cable that is gone.
    void learn_views() {
        for (size_t view = spots_.views().size(); view-- > 0;) {
            const auto [topology, survey] = spots_.views()[view];
            if (survey != nullptr) {
                learn_serials(view, *survey);
                continue;
            }
            for (const End end : topology->linked_ports()) planned_.emplace(spots_.of(view, end), end);
        }
    }

    void learn_serials(size_t view, const Survey& survey) {
        for (const auto& [end, port] : survey.ports) {
            const std::optional<Module>& module = port.signal.module;
            if (module && module->serial) serials_[spots_.of(view, end)] = *module->serial;
        }
    }

    // Of a cable that is plugged in wrongly, the first end is the one that is right.
    std::vector<std::string> take_plans_row(Job& job) const {
        if (!evidence_.expected) return {};
        const Topology& plan = *evidence_.expected;
        for (const size_t side : {0U, 1U}) {
            const auto planned = job.spots.at(side) ? planned_.find(*job.spots.at(side)) : planned_.end();
            if (planned == planned_.end() || !plan.port(planned->second).extra_row) continue;
            if (job.ends[1] && plan.port(planned->second).is_second_in_row != (side == 1)) {
                std::swap(job.spots[0], job.spots[1]);
                std::swap(job.ends[0], job.ends[1]);
            }
            const std::vector<std::string_view> cells = plan.extra_cells(planned->second);
            return {cells.begin(), cells.end()};
        }
        return std::vector<std::string>(plan.extra_titles.size());
    }

    WorkItem item_for(Job& job) const {
        WorkItem item;
        item.extras = take_plans_row(job);
        item.ends = job.ends;
        for (const size_t side : {0U, 1U}) {
            const auto known = job.spots.at(side) ? serials_.find(*job.spots.at(side)) : serials_.end();
            if (known != serials_.end()) item.serials.at(side) = known->second;
        }
        for (const Finding* finding : job.findings) {
            item.severity = std::max(item.severity, finding->severity);
            item.checks.insert(finding->check);
        }
        std::vector<std::string> problems;
        std::vector<std::string> steps;
        for (const Finding* finding : with_one_error_rate(job.findings)) {
            const bool is_shared = finding->cause && jobs_by_cause_.at(finding->cause.get()).size() > 1;
            if (is_shared) item.cause = finding->cause->text;
            problems.push_back(problem_of(*finding, job));
            std::string step =
                is_shared && !finding->is_instruction ? finding->cause->advice : finding->advice;
            if (finding->is_instruction)
                step = cat(upper_case(finding->message.substr(0, 1)), finding->message.substr(1), ". ", step);
            if (!step.empty() && std::ranges::count(steps, step) == 0) steps.push_back(std::move(step));
        }
        for (const Finding* finding : job.findings) {
            if (!finding->take_out) continue;
            steps.push_back(cat(kTakeOutAdvice, ' ', *finding->take_out));
            break;
        }
        item.problem = join(problems, "; ");
        item.what_to_do = join(steps, " ");
        return item;
    }

    std::string problem_of(const Finding& finding, const Job& job) const {
        if (finding.is_instruction) return "the cable is not where the plan has it";
        const std::optional<Spot> spot = spots_.of(finding.place.node);
        const bool is_of_cable =
            finding.reason == Reason::kLinkLost && spot && spots_.node_of(*spot).is_found();
        const bool is_at_peer = finding.place.node && spot != job.spots[0] && !is_of_cable;
        return is_at_peer ? "at the peer: " + finding.message : finding.message;
    }

    const Evidence& evidence_;
    Spots spots_;
    std::vector<Job> jobs_;
    std::map<std::pair<std::optional<Spot>, std::optional<Spot>>, size_t> positions_;
    std::map<const Cause*, std::set<const Finding*>> jobs_by_cause_;  // Each by its first finding.
    std::map<Spot, End> planned_;
    std::map<Spot, std::string> serials_;
};

}  // namespace

WorkList work_list_of(const Evidence& evidence, const Findings& findings, const ModuleSource& read_modules) {
    return WorkPlanner(evidence, findings).list(read_modules);
}

}  // namespace rdmastat::fabric
