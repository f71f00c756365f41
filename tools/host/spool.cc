#include "tools/host/spool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "tools/host/console.h"

namespace tronc {
namespace {

constexpr size_t kSpoolBytes = size_t{64} << 20;
constexpr size_t kHugePageBytes = size_t{2} << 20;

}  // namespace

// Memory costs nothing until it is written to. In small pages, the faults for a large output take a
// twentieth of the run, so all but the start, which is enough for most runs, asks for huge ones.
Spool::Spool()
    : memory_(static_cast<char*>(std::aligned_alloc(kHugePageBytes, kSpoolBytes)), std::free) {
  if (memory_ == nullptr) return;
  unused_ = {memory_.get(), kSpoolBytes};
#ifdef MADV_HUGEPAGE
  madvise(memory_.get() + kHugePageBytes, kSpoolBytes - kHugePageBytes, MADV_HUGEPAGE);
#endif
}

void Spool::Fail(int error) {
  status_.Update(absl::UnavailableError(absl::StrCat(
      "cannot hold this much output in ", directory_, ": ", std::generic_category().message(error),
      "; set TMPDIR to a directory with room, or select fewer services")));
}

void Spool::Open() {
  directory_ = Environment("TMPDIR");
  if (directory_.empty()) directory_ = "/tmp";
  std::string path = directory_ + "/tronc-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor >= 0) {
    unlink(path.c_str());
    file_ = {fdopen(descriptor, "w+"), [](std::FILE* file) { return std::fclose(file); }};
  }
  if (file_ == nullptr) Fail(errno);
}

size_t Spool::Keep(const std::string& text) {
  std::unique_lock lock(mutex_);
  const size_t number = kept_.size();
  if (text.size() <= unused_.size()) {
    char* const place = unused_.data();
    unused_ = unused_.subspan(text.size());
    kept_.push_back({.text = {place, text.size()}});
    lock.unlock();
    std::ranges::copy(text, place);
    return number;
  }
  if (file_ == nullptr && status_.ok()) Open();
  // Flushed at once, so that a full disk is known before anything is printed.
  if (status_.ok() && (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
                       std::fflush(file_.get()) != 0))
    Fail(errno);
  kept_.push_back({.offset = file_size_, .size_in_file = text.size()});
  file_size_ += static_cast<off_t>(text.size());
  return number;
}

string_view Spool::TextOf(const Document& document) {
  if (!document.text.empty()) return document.text;
  const Kept& kept = kept_[document.kept_as];
  if (kept.size_in_file == 0 || !status_.ok()) return kept.text;
  read_back_.resize(kept.size_in_file);
  const ssize_t size =
      pread(fileno(file_.get()), read_back_.data(), read_back_.size(), kept.offset);
  if (size == std::ssize(read_back_)) return read_back_;
  Fail(size < 0 ? errno : EIO);
  return kept.text;
}

}  // namespace tronc
