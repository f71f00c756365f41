#include "tools/host/git.h"

#include <sha1.h>
#include <sha2.h>

#include <array>
#include <istream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tronc {
namespace {

ProcessSpec GitSpec(const std::string& directory, const std::vector<std::string>& arguments) {
  ProcessSpec spec{
      .program = "git",
      // Reading the index would otherwise start the repository's file monitor.
      .arguments = {"-C", directory, "-c", "core.fsmonitor="},
      .environment = {{"GIT_OPTIONAL_LOCKS", "0"},
                      // A hook inherits these, and they would override the directory that we name.
                      {"GIT_DIR", std::nullopt},
                      {"GIT_WORK_TREE", std::nullopt},
                      {"GIT_INDEX_FILE", std::nullopt}}};
  spec.arguments.insert(spec.arguments.end(), arguments.begin(), arguments.end());
  return spec;
}

absl::Status GitRefusal(const std::string& command, const std::string& errors) {
  const absl::string_view cause = absl::StripPrefix(absl::StripAsciiWhitespace(errors), "fatal: ");
  return absl::FailedPreconditionError(
      absl::StrCat("git ", command, ": ", cause.empty() ? "failed" : cause));
}

absl::Status GitStopped() { return absl::UnavailableError("git cat-file stopped unexpectedly"); }

}  // namespace

absl::StatusOr<std::string> RunGit(const std::string& directory,
                                   const std::vector<std::string>& arguments) {
  auto result = RunProcess(GitSpec(directory, arguments));
  if (!result.ok()) return result.status();
  if (!result->succeeded) return GitRefusal(arguments.front(), result->errors);
  return std::move(result->output);
}

bool IsBlobOf(const std::string& id, const std::string& text) {
  const std::string blob = absl::StrCat("blob ", text.size(), absl::string_view("\0", 1), text);
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  const auto hash = id.size() < SHA1_DIGEST_STRING_LENGTH ? SHA1Data : SHA256Data;
  return id == hash(reinterpret_cast<const uint8_t*>(blob.data()), blob.size(), digest.data());
}

absl::StatusOr<std::string> GitBlobs::Read(const std::string& id, size_t limit) {
  const std::scoped_lock lock(mutex_);
  const auto size = Request(id);
  if (!size.ok()) return size.status();
  std::istream& answers = git_->answers();
  std::string text(*size > limit ? 0 : *size, '\0');
  answers.read(text.data(), std::ssize(text));
  // What is not wanted, and the newline after it, must go before the next answer can be read.
  answers.ignore(static_cast<std::streamsize>(*size - text.size()));
  if (answers.get() != '\n') return GitStopped();
  if (*size > limit) return absl::OutOfRangeError("File too large");
  return text;
}

absl::StatusOr<size_t> GitBlobs::Request(const std::string& id) {
  if (!git_) {
    auto started = Coprocess::Start(GitSpec(directory_, {"cat-file", "--batch"}));
    if (!started.ok()) return started.status();
    git_ = *std::move(started);
  }
  // "ID blob SIZE", or "ID missing".
  std::string header;
  if (!git_->Send(id + "\n") || !std::getline(git_->answers(), header)) return GitStopped();
  size_t size = 0;
  if (absl::SimpleAtoi(header.substr(header.rfind(' ') + 1), &size)) return size;
  return absl::UnavailableError("the git repository lacks the object " + id);
}

}  // namespace tronc
