#include "compiler/edit/move_patch.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/edit/pool_edits.h"
#include "compiler/workspace/discovery.h"

namespace tronc {
namespace {

// One name of a tron file. Through symbolic links, services and clusters can share a file.
struct FileName {
  std::string path;
  std::string service;
  std::string cluster;  // As an ActionDiff has it.
  bool compared = false;
};

using ActionKey = std::pair<std::string, std::string>;  // A cluster, and an action or service.

// For Spark, the key `pool` is the executors'.
const std::string& WrittenPool(const ActionDiff::Side& side) {
  return side.other_pool.empty() ? side.pool : side.other_pool;
}

bool SameChanges(const ActionDiff& left, const ActionDiff& right) {
  return std::ranges::equal(left.changes, right.changes, [](const Change& a, const Change& b) {
    return a.path == b.path && a.after == b.after;
  });
}

class MovePatcher {
 public:
  MovePatcher(const ProjectState& project, const std::shared_ptr<const FileSystem>& files,
              const Diff& dry_run)
      : project_(project), files_(files), dry_run_(dry_run) {}

  absl::StatusOr<MovePatch> Make(const Selection& selection) && {
    SortActions();
    const auto names = FindNames();
    if (!names.ok()) return names.status();
    for (const auto& [identity, of_file] : *names) EditFile(of_file);
    if (absl::Status status = Verify(selection); !status.ok()) return status;
    for (const auto& [key, action] : ready_) {
      const auto why = reasons_.find(action);
      if (why != reasons_.end()) {
        result_.unedited.push_back({action, why->second});
      } else {
        result_.moved.push_back(action);
      }
    }
    return std::move(result_);
  }

 private:
  void SortActions() {
    for (const ActionDiff& action : dry_run_.actions) {
      if (!action.readiness) continue;
      if (action.readiness != Readiness::kReady) {
        result_.not_ready.push_back(&action);
        continue;
      }
      ready_[{action.cluster, action.id}] = &action;
      by_service_[{action.cluster, action.service}].push_back(&action);
      if (!action.before->other_pool.empty() && action.before->pool != action.after->pool) {
        reasons_[&action] =
            "its Spark driver would move too, and a tron file cannot say that; first change "
            "default_spark_driver_pool_override in the system config";
      }
    }
  }

  absl::StatusOr<std::map<std::string, std::vector<FileName>>> FindNames() const {
    Workspace workspace(*files_, project_.inputs().soa_dir);
    Findings told_by_the_dry_run;
    const auto found = project_.ListFiles(workspace, {{.service = "*"}}, told_by_the_dry_run);
    if (!found.ok()) return found.status();
    std::map<std::string, std::vector<FileName>> names;
    for (const TronFile& file : *found) {
      const std::string own = workspace.Path(file.service, TronFileName(file.cluster));
      const std::string shared = workspace.Path(file.service, kSharedTronFile);
      for (const std::string& path : {shared, own}) {
        if (path == shared ? !file.shared : files_->Kind(path) == FileKind::kMissing) continue;
        names[files_->Identity(path)].push_back(
            {path, file.service, dry_run_.clusters.empty() ? "" : file.cluster,
             std::ranges::count(dry_run_.left_out, file.cluster) == 0});
      }
    }
    return names;
  }

  // All that read the file must agree.
  std::string NewPoolOf(const std::vector<FileName>& names, string_view job, string_view action) {
    std::vector<const ActionDiff*> movers;
    const FileName* stays = nullptr;
    for (const FileName& name : names) {
      const auto ready =
          ready_.find({name.cluster, absl::StrCat(name.service, ".", job, ".", action)});
      if (name.compared && ready != ready_.end() && !reasons_.contains(ready->second)) {
        movers.push_back(ready->second);
        if (WrittenPool(*movers.back()->after) == WrittenPool(*movers.front()->after)) continue;
      }
      stays = &name;
    }
    if (stays == nullptr) return WrittenPool(*movers.front()->after);
    for (const ActionDiff* mover : movers) {
      reasons_[mover] = absl::StrCat("its file is also ", stays->path,
                                     ", whose action would move too; compare both, with selectors "
                                     "or --all-clusters, or give each a file of its own");
    }
    return "";
  }

  void Refuse(const std::vector<FileName>& names, string_view why) {
    for (const FileName& name : names) {
      if (!name.compared) continue;
      for (const ActionDiff* action : by_service_[{name.cluster, name.service}])
        reasons_.try_emplace(action, why);
    }
  }

  void EditFile(const std::vector<FileName>& names) {
    if (std::ranges::none_of(names, [&](const FileName& name) {
          return name.compared && by_service_.contains({name.cluster, name.service});
        }))
      return;
    absl::StatusOr<FilePatch> patch = StartPatch(*files_, names.front().path);
    if (!patch.ok()) {
      Refuse(names, patch.status().message());
      return;
    }
    patch->edits = EditPools(patch->text, [&](string_view job, string_view action) {
      return NewPoolOf(names, job, action);
    });
    edited_names_.push_back(names);
    result_.files.push_back(*std::move(patch));
  }

  // The services, each with its cluster, in which some action is not as it should be.
  std::set<ActionKey> FindSurprises(const Diff& actual) const {
    std::set<ActionKey> surprises;
    for (const ActionDiff& action : actual.actions) {
      const auto ready = ready_.find({action.cluster, action.id});
      const bool moves = ready != ready_.end() && !reasons_.contains(ready->second);
      if (action.regression || action.before.has_value() != action.after.has_value() ||
          !(moves ? SameChanges(action, *ready->second)
                  : action.changes.empty() && action.new_warnings.empty()))
        surprises.insert({action.cluster, action.service});
    }
    return surprises;
  }

  // One more run, over whole services, so that it sees what the selectors left out.
  absl::Status Verify(const Selection& selection) {
    if (result_.files.empty()) return absl::OkStatus();
    Selection services{.services = selection.services};
    for (const std::string& selector : selection.selectors)
      services.selectors.push_back(selector.substr(0, selector.find('.')));
    const Comparison actual =
        Compare(project_, ProjectState(project_.inputs(), WithPatches(files_, result_.files)),
                {.selection = services,
                 .target = dry_run_.target,
                 .show_secrets = dry_run_.shows_secrets,
                 .all_clusters = !dry_run_.clusters.empty(),
                 .strict = dry_run_.strict});
    if (!actual.diff.ok()) return actual.diff.status();
    const std::set<ActionKey> surprises = FindSurprises(*actual.diff);
    for (size_t i = 0; i < result_.files.size(); ++i) {
      const std::vector<FileName>& names = edited_names_[i];
      if (std::ranges::none_of(names, [&](const FileName& name) {
            return name.compared && surprises.contains({name.cluster, name.service});
          }))
        continue;
      result_.files[i].edits.clear();
      Refuse(names, "editing " + names.front().path +
                        " would not give the pods that the diff shows; set its pools by hand");
    }
    std::erase_if(result_.files, [](const FilePatch& file) { return file.edits.empty(); });
    return absl::OkStatus();
  }

  const ProjectState& project_;
  const std::shared_ptr<const FileSystem>& files_;
  const Diff& dry_run_;
  std::map<ActionKey, const ActionDiff*> ready_;
  std::map<ActionKey, std::vector<const ActionDiff*>> by_service_;
  std::map<const ActionDiff*, std::string> reasons_;  // Why a ready action is not edited.
  std::vector<std::vector<FileName>> edited_names_;   // For each of the result's files.
  MovePatch result_;
};

}  // namespace

absl::StatusOr<MovePatch> PatchMove(const ProjectState& project,
                                    const std::shared_ptr<const FileSystem>& files,
                                    const Selection& selection, const Diff& dry_run) {
  return MovePatcher(project, files, dry_run).Make(selection);
}

}  // namespace tronc
