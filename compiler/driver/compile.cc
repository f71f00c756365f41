#include "compiler/driver/compile.h"

#include <memory>
#include <random>
#include <set>

#include "compiler/driver/pipeline.h"
#include "compiler/driver/variables.h"
#include "compiler/targets/workload.h"
#include "schema/base/text.h"
#include "schema/io/writer.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

std::string RandomSuffix() {
  constexpr string_view kAlphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::random_device random;
  std::string suffix(6, ' ');
  for (char& c : suffix) c = kAlphabet[random() % kAlphabet.size()];
  return suffix;
}

absl::Status CheckOptions(const CompileOptions& options) {
  const auto must = [](string_view flag, string_view expected) {
    return absl::InvalidArgumentError(absl::StrCat(flag, " must be ", expected));
  };
  if (!kDnsLabel.matches(options.kube_namespace)) return must("--namespace", kDnsLabel.expected);
  if (!options.run_suffix.empty() && !kDnsLabel.matches(options.run_suffix)) {
    return must("--run-suffix", kDnsLabel.expected);
  }
  if (options.run_number.value_or(0) < 0) return must("--run-num", "0 or more");
  if (Printable(options.image) != options.image || options.image.find(' ') != std::string::npos) {
    return must("--image", "an image reference, with no spaces");
  }
  if (options.annotate && options.format == Format::kJson) {
    return absl::InvalidArgumentError("--annotate needs YAML, because JSON has no comments");
  }
  return absl::OkStatus();
}

absl::Status CheckRunOptions(const CompileOptions& options, const Target& target) {
  if (!options.start_at.empty() && &target != &kWorkflowTarget)
    return absl::InvalidArgumentError(
        "--start-at needs --emit workflow, which keeps actions in order");
  if (options.runs.empty()) return absl::OkStatus();
  if (!target.one_run) {
    return absl::InvalidArgumentError(
        absl::StrCat("--emit ", target.name,
                     " writes a schedule; with --runs, use --emit workflow, job or pod"));
  }
  if (options.run_time || options.run_number) {
    return absl::InvalidArgumentError(
        absl::StrCat("--runs takes each run's time and number from the schedule; leave out ",
                     options.run_time ? "--run-time" : "--run-num"));
  }
  return absl::OkStatus();
}

// Null without `runs`.
absl::StatusOr<std::unique_ptr<Backfill>> ChooseBackfill(const CompileOptions& options,
                                                         const Target& target) {
  if (absl::Status status = CheckRunOptions(options, target); !status.ok()) return status;
  if (options.runs.empty()) return std::unique_ptr<Backfill>();
  const absl::StatusOr<Days> days = ParseDays(options.runs);
  if (!days.ok()) return days.status();
  absl::StatusOr<std::vector<Selector>> selectors = ReadSelectors(options.selection);
  if (!selectors.ok()) return selectors.status();
  return std::make_unique<Backfill>(*days, *std::move(selectors));
}

absl::StatusOr<std::vector<Rule>> FindRules(std::span<const std::string> ids) {
  std::vector<Rule> rules;
  for (const std::string& id : ids) {
    const RuleInfo* rule = FindRule(id);
    if (rule == nullptr)
      return absl::InvalidArgumentError("there is no rule " + Quote(id) + "; " + SuggestRule(id));
    rules.push_back(rule->rule);
  }
  return rules;
}

Run ChooseRun(const CompileOptions& options, const LaunchVariables& variables) {
  const absl::Time time = options.run_time
                              ? absl::FromUnixSeconds(options.run_time->time_since_epoch().count())
                              : absl::Now();
  return {.number = options.run_number.value_or(RunNumberAt(time)),
          .time = time,
          .suffix = options.run_suffix.empty() && options.runs.empty() ? RandomSuffix()
                                                                       : options.run_suffix,
          .kube_namespace = options.kube_namespace,
          .last_success = variables.last_success,
          .job_status = variables.job_status};
}

struct Written {
  Document document;
  Subject subject;
};

// `scratch` has grown to the size of a document, so each text is allocated once and exactly.
Written WriteObject(const Object& object, const CompileOptions& options, std::string& scratch) {
  scratch.clear();
  if (options.format == Format::kJson) {
    AppendJson(object.node, scratch);
    scratch += '\n';
  } else if (options.annotate) {
    AppendCommentedYaml(object.node, DescribeOrigin, scratch);
  } else {
    AppendYaml(object.node, scratch);
  }
  const std::string id = object.subject->Id();
  const string_view kube_namespace = object.node["metadata"]["namespace"].text();
  return {{.kind = std::string(object.node["kind"].text()),
           .name = std::string(object.node["metadata"]["name"].Or(id).text()),
           .subject = id,
           .text = options.keep_text ? std::string() : scratch,
           .service = object.subject->service,
           .other_namespace =
               std::string(kube_namespace == options.kube_namespace ? "" : kube_namespace),
           .kept_as = options.keep_text ? options.keep_text(scratch) : 0},
          *object.subject};
}

std::set<Subject> FaultySubjects(const Report& report) {
  std::set<Subject> faulty;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (!report.Fails(diagnostic)) continue;
    if (diagnostic.subjects.empty()) faulty.emplace();
    faulty.insert(diagnostic.subjects.begin(), diagnostic.subjects.end());
  }
  return faulty;
}

// A document falls with its own subject, with whatever is above it, and with any action inside it.
bool Falls(const Subject& subject, const std::set<Subject>& faulty) {
  if (faulty.empty()) return false;
  const auto inside = faulty.lower_bound(subject);
  return (inside != faulty.end() && subject.Contains(*inside)) || faulty.contains({}) ||
         faulty.contains({subject.service}) || faulty.contains({subject.service, subject.job});
}

// Each comes once, and before the pods that need it.
void HoistServiceAccounts(std::vector<Document>& documents) {
  const auto is_shared = [](const Document& document) { return IsSharedKind(document.kind); };
  std::set<std::array<std::string, 3>> seen;
  std::erase_if(documents, [&](const Document& one) {
    return is_shared(one) && !seen.insert({one.kind, one.other_namespace, one.name}).second;
  });
  std::stable_partition(documents.begin(), documents.end(), is_shared);
}

}  // namespace

absl::StatusOr<Result> Compile(const ClusterContext& context, const CompileOptions& given) {
  CompileOptions options = given;
  if (options.kube_namespace.empty()) options.kube_namespace = context.kube_namespace();
  const absl::StatusOr<const Target*> target = ChooseTarget(options.target);
  if (!target.ok()) return target.status();
  if (absl::Status status = CheckOptions(options); !status.ok()) return status;
  const absl::StatusOr<std::unique_ptr<Backfill>> chosen = ChooseBackfill(options, **target);
  if (!chosen.ok()) return chosen.status();
  Backfill* const backfill = chosen->get();
  const absl::StatusOr<LaunchVariables> variables =
      ReadLaunchVariables(options.variables, **target);
  if (!variables.ok()) return variables.status();
  const absl::StatusOr<std::vector<Rule>> warn = FindRules(options.warn);
  if (!warn.ok()) return warn.status();
  Pipeline pipeline(context, {.target = *target,
                              .images = ImageNeed::kAlways,
                              .service_accounts = options.service_accounts,
                              .run = ChooseRun(options, *variables),
                              .own_namespace = !given.kube_namespace.empty(),
                              .context = variables->context,
                              .warn = *warn,
                              .image = options.image,
                              .backfill = backfill,
                              .start_at = options.start_at,
                              .in_parts = true});
  if (absl::Status status = pipeline.Select(options.selection, Clusters::kOne); !status.ok())
    return status;
  std::vector<std::vector<Written>> by_file(pipeline.files().size());
  std::vector<RunTally> tallies(by_file.size());
  UnusedVariables unused(variables->context);
  pipeline.Run([&](size_t index, const Build& build) {
    tallies[index] = build.tally;
    if (backfill != nullptr && build.last_part) backfill->Count(build.tally);
    unused.Note(build.service);
    std::string scratch;
    scratch.reserve(size_t{32} << 10);
    for (const Object& object : build.objects)
      by_file[index].push_back(WriteObject(object, options, scratch));
  });
  absl::StatusOr<Report> report = pipeline.Finish(context.IsStrict(options.strict));
  if (!report.ok()) return report.status();

  const std::set<Subject> faulty = FaultySubjects(*report);
  Result result{
      .cluster = pipeline.cluster(),
      .compute_cluster = std::string(context.system().ComputeCluster(pipeline.cluster()))};
  SetReport(*std::move(report), result);
  if (backfill != nullptr) {
    absl::StatusOr<std::vector<std::string>> notes =
        backfill->Conclude(tallies, result.passed && !context.one_of_several());
    if (!notes.ok()) return notes.status();
    result.notes = *std::move(notes);
  }
  if (!result.passed && !options.keep_going) return result;
  if (absl::Status status = unused.Check();
      !status.ok() && result.passed && !context.one_of_several())
    return status;
  for (std::vector<Written>& file : by_file) {
    for (auto& [document, subject] : file) {
      if (!Falls(subject, faulty)) result.documents.push_back(std::move(document));
    }
    file = std::vector<Written>();
  }
  if (options.service_accounts) HoistServiceAccounts(result.documents);
  return result;
}

}  // namespace tronc
