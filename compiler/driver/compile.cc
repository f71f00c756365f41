#include "compiler/driver/compile.h"

#include <memory>
#include <random>
#include <set>

#include "compiler/driver/overrides.h"
#include "compiler/driver/pipeline.h"
#include "compiler/driver/variables.h"
#include "compiler/targets/workload.h"
#include "schema/base/failure.h"
#include "schema/base/lasting.h"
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

absl::Status CheckCompileOptions(const CompileOptions& options) {
  const auto must = [](string_view flag, string_view expected) {
    return absl::InvalidArgumentError(absl::StrCat(flag, " must be ", expected));
  };
  if (!options.kube_namespace.empty() && !kDnsLabel.matches(options.kube_namespace))
    return must("--namespace", kDnsLabel.expected);
  if (!options.run_suffix.empty() && !kDnsLabel.matches(options.run_suffix)) {
    return must("--run-suffix", kDnsLabel.expected);
  }
  if (options.run_number.value_or(0) < 0) return must("--run-num", "0 or more");
  const auto is_bad = [](const std::string& image) {
    return Printable(image) != image || image.find(' ') != std::string::npos;
  };
  if (is_bad(options.image) || std::ranges::any_of(options.images, [&](const auto& one) {
        return one.second.empty() || is_bad(one.second);
      })) {
    return must("--image", "an image reference, with no spaces");
  }
  if (!options.image.empty() && options.with.contains("image"))
    return absl::InvalidArgumentError("--image and --with both give the image; leave one out");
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
  const absl::Time time = TimeOrNow(options.run_time);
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
Written WriteObject(const Object& object, const CompileOptions& options, string_view own_namespace,
                    std::string& scratch) {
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
           .other_namespace = std::string(kube_namespace == own_namespace ? "" : kube_namespace),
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

// Whether several jobs may need this one object.
bool IsShared(const Document& document) {
  return document.kind == "ServiceAccount" || document.kind == "Role" ||
         document.kind == "RoleBinding" || document.name == kEventSweeper;
}

// Each comes once. They go `first` if a pod may need them at once, and otherwise out of the way.
void GatherShared(std::vector<Document>& documents, bool first) {
  std::set<std::array<std::string, 3>> seen;
  std::erase_if(documents, [&](const Document& one) {
    return IsShared(one) && !seen.insert({one.kind, one.other_namespace, one.name}).second;
  });
  std::stable_partition(documents.begin(), documents.end(),
                        [&](const Document& one) { return IsShared(one) == first; });
}

// What is kept of a file.
struct FileOutput {
  std::vector<Written> written;
  RunTally tally;
  std::set<std::string> new_images;  // Those of `--image NAME=REF` that its pods have.
};

void NoteNewImages(const Build& build, std::set<std::string>& images) {
  for (const CompiledJob& job : build.jobs) {
    for (const CompiledAction& action : job.actions) {
      for (const PodImage& image : ImagesOfPod(action.pod)) images.emplace(image.reference.text());
    }
  }
}

// A slip in a name would leave the old image in place.
absl::Status CheckImagesWereReplaced(const CompileOptions& options,
                                     std::span<const FileOutput> files) {
  for (const auto& [name, reference] : options.images) {
    const auto has_it = [&wanted = reference](const FileOutput& file) {
      return file.new_images.contains(wanted);
    };
    if (std::ranges::none_of(files, has_it))
      return As(Failure::kNoMatch,
                absl::NotFoundError("no selected job has the image " + Quote(name) +
                                    "; give its name with the registry, and without a tag"));
  }
  return absl::OkStatus();
}

void TakeDocuments(const ClusterRun& cluster, std::span<FileOutput> files, Report report,
                   Result& result) {
  const std::set<Subject> faulty = FaultySubjects(report);
  SetReport(std::move(report), result);
  size_t count = 0;
  for (const size_t index : cluster.files) count += files[index].written.size();
  result.documents.reserve(count);
  for (const size_t index : cluster.files) {
    for (auto& [document, subject] : std::exchange(files[index].written, {})) {
      if (!Falls(subject, faulty)) result.documents.push_back(std::move(document));
    }
  }
  if (std::ranges::any_of(result.documents, IsShared))
    GatherShared(result.documents, cluster.goal.service_accounts);
}

// Each cluster's own system config may send it to the same place as another's.
absl::Status CheckNamesDiffer(std::span<const Result> results,
                              const std::map<std::string, ClusterRun>& clusters) {
  std::map<std::array<string_view, 4>, const Result*> owners;
  for (const Result& result : results.size() > 1 ? results : std::span<const Result>()) {
    const string_view place = clusters.at(result.cluster).goal.run.kube_namespace;
    for (const Document& one : result.documents) {
      if (one.kind.empty() || IsShared(one)) continue;
      const Result& owner =
          *owners
               .try_emplace(
                   {result.compute_cluster,
                    one.other_namespace.empty() ? place : one.other_namespace, one.kind, one.name},
                   &result)
               .first->second;
      if (&owner == &result) continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "the clusters ", owner.cluster, " and ", result.cluster, " both put the ", one.kind, " ",
          one.name, " in the namespace ", place, " of ", result.compute_cluster, "; rename ",
          one.subject, " in one of them, or give each its own namespace"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Result>> WriteEachCluster(Pipeline& pipeline,
                                                     const CompileOptions& options,
                                                     Backfill* backfill, UnusedVariables& unused) {
  std::vector<FileOutput> files(pipeline.files().size());
  pipeline.Run([&](size_t index, const Build& build) {
    files[index].tally = build.tally;
    if (backfill != nullptr && build.last_part) backfill->Count(build.tally);
    unused.Note(build.service);
    if (!options.images.empty()) NoteNewImages(build, files[index].new_images);
    std::string scratch;
    scratch.reserve(size_t{32} << 10);
    for (const Object& object : build.objects)
      files[index].written.push_back(
          WriteObject(object, options, build.goal.run.kube_namespace, scratch));
  });
  absl::StatusOr<std::vector<Report>> reports = pipeline.FinishEach(options.strict);
  if (!reports.ok()) return reports.status();
  const bool passed = std::ranges::all_of(*reports, &Report::passed);
  if (backfill != nullptr && passed && backfill->empty() && reports->size() > 1)
    return As(Failure::kNoRun, absl::NotFoundError("no cluster has a run " + backfill->When()));
  std::vector<Result> results;
  for (const auto& [name, cluster] : pipeline.clusters()) {
    Result& result = results.emplace_back(
        Result{.cluster = name,
               .compute_cluster = std::string(cluster.context->system().ComputeCluster(name))});
    TakeDocuments(cluster, files, std::move((*reports)[results.size() - 1]), result);
    if (!passed && !options.keep_going) result.documents.clear();
    if (backfill == nullptr) continue;
    std::vector<RunTally> tallies;
    for (const size_t index : cluster.files) tallies.push_back(files[index].tally);
    absl::StatusOr<std::vector<std::string>> notes = backfill->Conclude(tallies, passed);
    if (!notes.ok()) return notes.status();
    result.notes = *std::move(notes);
  }
  absl::Status status = passed ? unused.Check() : absl::OkStatus();
  if (passed) status.Update(CheckImagesWereReplaced(options, files));
  status.Update(As(Failure::kConflict, CheckNamesDiffer(results, pipeline.clusters())));
  if (!status.ok()) return status;
  return results;
}

}  // namespace

absl::StatusOr<const Target*> TargetOf(const ProjectState& project, const CompileOptions& options) {
  if (!options.target.empty()) return ChooseTarget(options.target);
  return project.target() != nullptr ? project.target() : &kPodTarget;
}

absl::StatusOr<std::vector<Result>> Compile(const ProjectState& project,
                                            const CompileOptions& options, Clusters clusters) {
  const absl::StatusOr<const Target*> target = TargetOf(project, options);
  if (!target.ok()) return target.status();
  if (absl::Status status = CheckCompileOptions(options); !status.ok()) return status;
  const absl::StatusOr<std::unique_ptr<Backfill>> backfill = ChooseBackfill(options, **target);
  if (!backfill.ok()) return backfill.status();
  const absl::StatusOr<LaunchVariables> variables =
      ReadLaunchVariables(options.variables, **target);
  if (!variables.ok()) return variables.status();
  const absl::StatusOr<std::vector<Rule>> warn = FindRules(options.warn);
  if (!warn.ok()) return warn.status();

  std::vector<Entry> images;
  for (const auto& [name, reference] : options.images) images.push_back({name, reference});
  const Overrides overrides(options.with);
  const auto pipeline = MakeLasting<Pipeline>(
      project, Goal{.target = *target,
                    .output = Goal::Output::kWritten,
                    .service_accounts = options.service_accounts,
                    .run = ChooseRun(options, *variables),
                    .own_namespace = !options.kube_namespace.empty() && clusters == Clusters::kOne,
                    .variables = variables->context,
                    .overrides = overrides.keys(),
                    .warn = *warn,
                    .image = options.image,
                    .images = images,
                    .backfill = backfill->get(),
                    .start_at = options.start_at,
                    .in_parts = true});
  if (absl::Status status = pipeline->Select(options.selection, clusters); !status.ok())
    return status;
  UnusedVariables unused(variables->context);
  return WriteEachCluster(*pipeline, options, backfill->get(), unused);
}

}  // namespace tronc
