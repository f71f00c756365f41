#include "compiler/workspace/discovery.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "schema/base/parallel.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

struct Listing {
  std::vector<TronFile> files;
  Findings findings;
};

// The name that PaaSTA would read, for one such as tron-prod.yml or Tron_prod.yaml.
std::optional<std::string> IntendedName(string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  if (!lower.starts_with("tron") || (!lower.ends_with(".yml") && !lower.ends_with(".yaml"))) {
    return std::nullopt;
  }
  const string_view rest = name.substr(4, name.rfind('.') - 4);
  if (rest.empty()) return TronFileName("<cluster>");
  if (!absl::StrContains("-_.", rest[0])) return std::nullopt;
  return TronFileName(rest.substr(1));
}

void ListService(Workspace& workspace, const std::string& service, Listing& listing) {
  const Subject subject{service};
  const Findings::Scope scope(listing.findings, subject, {});
  const std::string path = workspace.Path("", service);
  const auto entries = workspace.files().List(path);
  if (!entries.ok() && workspace.files().Kind(path) == FileKind::kUnreachable) {
    listing.findings
        .Report(Rule::kMisnamedFile, {&workspace.sources().Add(path, "")},
                "cannot follow the link ", path, ": ", entries.status().message())
        .Help("if it is a service, its jobs never run; fix or remove the link");
    return;
  }
  if (!entries.ok()) {
    listing.findings
        .Report(Rule::kUnreadableFile, {&workspace.sources().Add(path, "")}, "cannot list ", path,
                ": ", entries.status().message())
        .Help(entries.status() == BrokenLinkError() ? "fix or remove the link"
                                                    : "make the directory readable");
    return;
  }
  std::vector<std::string> companions;
  std::vector<string_view> others;
  for (const DirectoryEntry& entry : *entries) {
    if (IsCompanionFile(entry.name)) companions.push_back(entry.name);
    if (!ClusterOfFile(entry.name)) others.push_back(entry.name);
  }
  for (const DirectoryEntry& entry : *entries) {
    if (const std::optional<string_view> cluster = ClusterOfFile(entry.name)) {
      TronFile& file =
          listing.files.emplace_back(TronFile{service, std::string(*cluster), {}, companions});
      const std::string ending = absl::StrCat("-", *cluster, ".yaml");
      for (const string_view other : others) {
        if (absl::EndsWith(other, ending)) file.siblings.emplace_back(other);
      }
    } else if (entry.name == kSharedTronFile) {
      listing.files.push_back({service, "", {}, companions});
    } else if (IntendedName(entry.name)) {
      ReportMisnamed(workspace, service, entry.name, listing.findings);
    }
  }
}

// A link to nothing may have been a service, and its jobs must not seem to have been removed.
bool MayBeService(FileKind kind) {
  return kind == FileKind::kDirectory || kind == FileKind::kBrokenLink ||
         kind == FileKind::kUnreachable;
}

// PaaSTA does not follow such a link, and to follow it would run each job twice.
bool LinksToService(const Workspace& workspace, const std::string& name) {
  const FileSystem& files = workspace.files();
  const std::filesystem::path target = files.Identity(workspace.Path("", name));
  const std::string other = target.filename().string();
  return other != name && !other.starts_with('.') &&
         target.parent_path() == files.Identity(workspace.root()) &&
         files.Kind(workspace.Path("", other)) == FileKind::kDirectory;
}

// Listing a large tree takes longer than checking one service, so names that are given are trusted.
absl::StatusOr<std::vector<std::string>> SelectDirectories(const Workspace& workspace,
                                                           const std::vector<Selector>& selectors) {
  std::vector<std::string> names;
  const auto is_glob = [](const Selector& s) { return absl::StrContains(s.service, '*'); };
  if (std::ranges::none_of(selectors, is_glob)) {
    for (const Selector& selector : selectors) {
      if (IsPlainFileName(selector.service) &&
          MayBeService(workspace.files().Kind(workspace.Path("", selector.service))) &&
          !LinksToService(workspace, selector.service)) {
        names.push_back(selector.service);
      }
    }
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }
  auto entries = workspace.files().List(workspace.root());
  if (!entries.ok()) {
    return absl::UnavailableError(
        absl::StrCat("cannot list ", workspace.root(), ": ", entries.status().message()));
  }
  for (DirectoryEntry& entry : *entries) {
    if (MayBeService(entry.kind) && entry.name[0] != '.' &&
        FileSelection(selectors, entry.name, "").any() &&
        !(entry.may_be_link && LinksToService(workspace, entry.name))) {
      names.push_back(std::move(entry.name));
    }
  }
  return names;
}

}  // namespace

void ReportMisnamed(Workspace& workspace, const std::string& service, string_view name,
                    Findings& findings) {
  const Subject subject{service};
  const Findings::Scope scope(findings, subject, {});
  findings
      .Report(Rule::kMisnamedFile, {&workspace.sources().Add(workspace.Path(service, name), "")},
              name, " is not read under that name, so its jobs never run")
      .Help("rename it to ", IntendedName(name).value_or(""))
      .Loses();
}

bool IsCompanionFile(string_view name) {
  return name == "dependencies.yaml" || name == "smartstack.yaml" || name == "data.yaml";
}

std::optional<string_view> ClusterOfFile(string_view name) {
  if (absl::ConsumePrefix(&name, "tron-") && absl::ConsumeSuffix(&name, ".yaml") && !name.empty()) {
    return name;
  }
  return std::nullopt;
}

std::string TronFileName(string_view cluster) { return absl::StrCat("tron-", cluster, ".yaml"); }

absl::StatusOr<std::vector<TronFile>> FindTronFiles(Workspace& workspace,
                                                    const std::vector<Selector>& selectors,
                                                    int threads, Findings& findings) {
  if (workspace.files().Kind(workspace.root()) != FileKind::kDirectory) {
    return absl::NotFoundError(workspace.root() +
                               " is not a directory; name the tree with --soa-dir");
  }
  const auto services = SelectDirectories(workspace, selectors);
  if (!services.ok()) return services.status();
  std::vector<Listing> listings(services->size());
  ParallelFor(listings.size(), threads,
              [&](size_t i) { ListService(workspace, (*services)[i], listings[i]); });
  std::vector<TronFile> files;
  for (Listing& listing : listings) {
    findings.Append(std::move(listing.findings));
    for (TronFile& file : listing.files) {
      if (FileSelection(selectors, file.service, file.cluster).any())
        files.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace tronc
