#include "tools/cli/git.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tronc {
namespace {

// Sockets and not pipes: sending to a git that has died can then fail without SIGPIPE.
struct GitChannel {
  Descriptor ours;
  Descriptor theirs;
};

absl::StatusOr<GitChannel> OpenGitChannel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return LastError();
  return GitChannel{Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<std::string> GitEnvironment() {
  std::vector<std::string> variables = {"GIT_OPTIONAL_LOCKS=0"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const std::string name = variable.substr(0, variable.find('='));
    // A hook inherits these, and they would override the directory that we name.
    const bool locates = name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE";
    if (!locates && name != "GIT_OPTIONAL_LOCKS") variables.push_back(variable);
  }
  return variables;
}

std::vector<char*> SpawnWords(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// `streams` are standard input, output and error. A negative one is /dev/null.
absl::StatusOr<pid_t> SpawnGit(const std::string& directory,
                               const std::vector<std::string>& arguments,
                               const std::array<int, 3>& streams) {
  // Reading the index would otherwise start the repository's file monitor.
  std::vector<std::string> words = {"git", "-C", directory, "-c", "core.fsmonitor="};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string> variables = GitEnvironment();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    if (streams[stream] < 0) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    }
  }
  pid_t process = -1;
  const int error = posix_spawnp(&process, "git", &actions, nullptr, SpawnWords(words).data(),
                                 SpawnWords(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return process;
  return absl::UnavailableError("cannot run git: " + std::generic_category().message(error));
}

bool GitSucceeded(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) return false;
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

// False at the end of the stream.
bool AppendFromGit(int descriptor, std::string& text) {
  std::array<char, 1 << 14> chunk{};
  while (true) {
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    text.append(chunk.data(), count);
    return true;
  }
}

// Reads both at once, since git would wait forever on whichever filled up.
std::array<std::string, 2> DrainGit(Descriptor output, Descriptor errors) {
  std::array<pollfd, 2> streams = {{{output.get(), POLLIN, 0}, {errors.get(), POLLIN, 0}}};
  std::array<std::string, 2> texts;
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    if (poll(streams.data(), streams.size(), -1) < 0) {
      if (errno == EINTR) continue;
      break;
    }
    for (size_t i = 0; i < streams.size(); ++i) {
      if (streams[i].revents != 0 && !AppendFromGit(streams[i].fd, texts[i])) streams[i].fd = -1;
    }
  }
  return texts;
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
  auto output = OpenGitChannel();
  if (!output.ok()) return output.status();
  auto errors = OpenGitChannel();
  if (!errors.ok()) return errors.status();
  const auto process =
      SpawnGit(directory, arguments, {-1, output->theirs.get(), errors->theirs.get()});
  if (!process.ok()) return process.status();
  output->theirs.Close();
  errors->theirs.Close();
  auto texts = DrainGit(std::move(output->ours), std::move(errors->ours));
  if (!GitSucceeded(*process)) return GitRefusal(arguments.front(), texts[1]);
  return std::move(texts[0]);
}

GitBlobs::~GitBlobs() {
  channel_.Close();
  if (process_ >= 0) GitSucceeded(process_);
}

absl::StatusOr<std::string> GitBlobs::Read(const std::string& id, size_t limit) {
  const std::scoped_lock lock(mutex_);
  const auto size = Request(id);
  if (!size.ok()) return size.status();
  // A newline follows the content, and both must go before the next answer can be read.
  if (*size > limit) {
    const absl::Status skipped = Skip(*size + 1);
    return skipped.ok() ? absl::OutOfRangeError("File too large") : skipped;
  }
  while (received_.size() <= *size) {
    if (absl::Status status = Receive(); !status.ok()) return status;
  }
  std::string text = std::exchange(received_, {});
  text.resize(*size);
  return text;
}

absl::Status GitBlobs::Start() {
  auto channel = OpenGitChannel();
  if (!channel.ok()) return channel.status();
  const int theirs = channel->theirs.get();
  const auto process = SpawnGit(directory_, {"cat-file", "--batch"}, {theirs, theirs, -1});
  if (!process.ok()) return process.status();
  process_ = *process;
  channel_ = std::move(channel->ours);
  return absl::OkStatus();
}

absl::StatusOr<size_t> GitBlobs::Request(const std::string& id) {
  if (process_ < 0) {
    if (absl::Status status = Start(); !status.ok()) return status;
  }
  const std::string line = id + "\n";
  if (send(channel_.get(), line.data(), line.size(), MSG_NOSIGNAL) != std::ssize(line)) {
    return GitStopped();
  }
  while (received_.find('\n') == std::string::npos) {
    if (absl::Status status = Receive(); !status.ok()) return status;
  }
  // "ID blob SIZE", or "ID missing".
  const std::string header = received_.substr(0, received_.find('\n'));
  received_.erase(0, header.size() + 1);
  size_t size = 0;
  if (absl::SimpleAtoi(header.substr(header.rfind(' ') + 1), &size)) return size;
  return absl::UnavailableError("the git repository lacks the object " + id);
}

absl::Status GitBlobs::Receive() {
  return AppendFromGit(channel_.get(), received_) ? absl::OkStatus() : GitStopped();
}

absl::Status GitBlobs::Skip(size_t count) {
  while (received_.size() < count) {
    count -= received_.size();
    received_.clear();
    if (absl::Status status = Receive(); !status.ok()) return status;
  }
  received_.erase(0, count);
  return absl::OkStatus();
}

}  // namespace tronc
