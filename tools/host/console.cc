#include "tools/host/console.h"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "compiler/report/secrets.h"
#include "schema/base/failure.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

bool IsTerminal(Stream stream) {
  return isatty(stream == Stream::kOutput ? STDOUT_FILENO : STDERR_FILENO) != 0 &&
         Environment("TERM") != "dumb";
}

class Output {
 public:
  void Write(string_view text) {
    constexpr size_t kBlock = size_t{1} << 16;
    buffer_.append(text.data(), text.size());
    if (buffer_.size() >= kBlock) Flush();
  }

  // Writes the buffer, and then the texts. Returns the errno of the first write that failed, or 0.
  int Flush(std::span<const string_view> texts = {}) {
    std::vector<iovec> pieces = {{buffer_.data(), buffer_.size()}};
    for (const string_view text : texts)
      pieces.push_back(
          {const_cast<char*>(text.data()), text.size()});  // NOLINT(*-const-cast): only read.
    for (std::span<iovec> rest = Past(0, pieces); !rest.empty() && error_ == 0;) {
      const ssize_t written = writev(STDOUT_FILENO, rest.data(),
                                     static_cast<int>(std::min<size_t>(rest.size(), IOV_MAX)));
      if (written >= 0) rest = Past(written, rest);
      if (written < 0 && errno != EINTR && errno != EAGAIN) error_ = errno;
    }
    buffer_.clear();
    return error_;
  }

 private:
  static std::span<iovec> Past(size_t bytes, std::span<iovec> pieces) {
    for (; !pieces.empty() && pieces[0].iov_len <= bytes; pieces = pieces.subspan(1))
      bytes -= pieces[0].iov_len;
    if (!pieces.empty())
      pieces[0] = {static_cast<char*>(pieces[0].iov_base) + bytes, pieces[0].iov_len - bytes};
    return pieces;
  }

  std::string buffer_;
  int error_ = 0;
};

Output& StandardOutput() {
  static Output output;
  return output;
}

Messages*& Held() {
  static Messages* messages = nullptr;
  return messages;
}

class Progress {
 public:
  explicit Progress(string_view plural) : plural_(plural) {}

  void Show(size_t done, size_t total) {
    const std::lock_guard lock(mutex_);
    const bool finished = ++calls_ == total;
    if (finished && shown_) PrintError("\r\033[K");
    if (finished) calls_ = 0;
    if (finished || Clock::now() < next_) return;
    PrintError(absl::StrCat("\r\033[K", done, " of ", total, " ", plural_));
    next_ = Clock::now() + std::chrono::milliseconds(100);
    shown_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::string plural_;
  std::mutex mutex_;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(400);
  size_t calls_ = 0;  // They come in any order, so `done` does not tell which is the last.
  bool shown_ = false;
};

}  // namespace

void Print(string_view text) { StandardOutput().Write(text); }

void PrintAll(std::span<const string_view> texts) { StandardOutput().Flush(texts); }

void PrintError(string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

void HoldMessages(Messages& messages) { Held() = &messages; }
Messages* HeldMessages() { return Held(); }

void PrintNote(string_view text) {
  if (Held() != nullptr) {
    Held()->notes.emplace_back(text);
  } else {
    PrintError(absl::StrCat("note: ", Printable(text), "\n"));
  }
}

Exit FinishOutput(Exit exit) {
  const int error = StandardOutput().Flush();
  if (error == 0) return exit;
  // A reader such as `head` closes the pipe on purpose, and wants no complaint.
  if (error == EPIPE && Held() == nullptr) return Exit::kTrouble;
  return Trouble(
      As(Failure::kOutput, absl::UnavailableError("cannot write to standard output: " +
                                                  std::generic_category().message(error))));
}

Exit Trouble(const absl::Status& status) {
  if (Held() != nullptr) {
    Held()->failure.Update(status);
  } else {
    PrintError(absl::StrCat(Paint(Stream::kError).Red("error"), ": ",
                            Printable(MaskQuoted(status.message())), "\n"));
  }
  return Exit::kTrouble;
}

std::string Environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

Paint::Paint(Stream stream) : enabled_(IsTerminal(stream) && Environment("NO_COLOR").empty()) {}

std::string Paint::Wrap(string_view code, string_view text) const {
  return enabled_ ? absl::StrCat("\033[", code, "m", text, "\033[0m") : std::string(text);
}

std::function<void(size_t, size_t)> MakeProgress(string_view plural) {
  if (!IsTerminal(Stream::kError) || Held() != nullptr) return nullptr;
  return [progress = std::make_shared<Progress>(plural)](size_t done, size_t total) {
    progress->Show(done, total);
  };
}

}  // namespace tronc
