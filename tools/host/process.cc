#include "tools/host/process.h"

#include <fcntl.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/read.hpp>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>
#include <boost/process/search_path.hpp>
#include <csignal>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace tronc {
namespace {

namespace asio = boost::asio;
namespace bp = boost::process;

// Boost's own pipes leak into every later child, which would keep them from ever ending.
bp::pipe PrivatePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  return bp::pipe(ends[0], ends[1]);
}

// Held while a child starts, because Boost then opens such a pipe to hear whether exec failed.
std::mutex spawn_mutex;

template <typename... Streams>
bp::child Spawn(const ProcessSpec& spec, Streams&&... streams) {
  const std::scoped_lock lock(spawn_mutex);
  const boost::filesystem::path program = bp::search_path(spec.program);
  if (program.empty()) throw std::system_error(ENOENT, std::generic_category());
  bp::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : spec.environment) {
    environment.erase(name);
    // operator[] reads past the end of any variable that is shorter than the name.
    if (value) environment.set(name, *value);
  }
  return bp::child(bp::exe = program.string(), bp::args = spec.arguments, environment,
                   std::forward<Streams>(streams)...);
}

absl::Status CannotRun(const ProcessSpec& spec, const std::exception& error) {
  return absl::UnavailableError(absl::StrCat("cannot run ", spec.program, ": ", error.what()));
}

asio::posix::stream_descriptor TakeSource(bp::pipe& pipe, asio::io_context& context) {
  asio::posix::stream_descriptor source(context, pipe.native_source());
  pipe.assign_source(-1);
  return source;
}

// child::wait_until swaps the handler of SIGCHLD, which is not safe among threads.
bool EndsBy(bp::child& child, absl::Time deadline) {
  while (child.running()) {
    if (absl::Now() >= deadline) return false;
    absl::SleepFor(absl::Microseconds(200));
  }
  return true;
}

class PipedCoprocess : public Coprocess {
 public:
  explicit PipedCoprocess(const ProcessSpec& spec)
      : child_(Spawn(spec, (bp::std_in < requests_), (bp::std_out > answers_),
                     (bp::std_err > bp::null))) {}

  ~PipedCoprocess() override {
    requests_.close();
    answers_.pipe().close();
    std::error_code ignored;
    child_.wait(ignored);
  }

  bool Send(const std::string& request) override {
    return write(requests_.native_sink(), request.data(), request.size()) == std::ssize(request);
  }

  std::istream& answers() override { return answers_; }

 private:
  bp::pipe requests_ = PrivatePipe();
  bp::ipstream answers_{PrivatePipe()};
  bp::child child_;
};

}  // namespace

absl::StatusOr<ProcessResult> RunProcess(const ProcessSpec& spec, absl::Duration limit) try {
  const absl::Time deadline = absl::Now() + limit;
  bp::pipe output = PrivatePipe();
  bp::pipe errors = PrivatePipe();
  bp::child child =
      Spawn(spec, (bp::std_in < bp::null), (bp::std_out > output), (bp::std_err > errors));

  // Both at once, since the child would wait forever on whichever filled up.
  ProcessResult result;
  asio::io_context context;
  auto output_source = TakeSource(output, context);
  auto errors_source = TakeSource(errors, context);
  const auto ended = [](const boost::system::error_code&, size_t) {};
  asio::async_read(output_source, asio::dynamic_buffer(result.output), ended);
  asio::async_read(errors_source, asio::dynamic_buffer(result.errors), ended);
  context.run_until(absl::ToChronoTime(deadline));

  if (!context.stopped() || !EndsBy(child, deadline)) {
    kill(child.id(), SIGKILL);  // child::terminate would leave a zombie.
    child.wait();
    return absl::DeadlineExceededError(
        absl::StrCat(spec.program, " did not finish within ", absl::FormatDuration(limit)));
  }
  result.succeeded = child.native_exit_code() == 0;
  return result;
} catch (const std::runtime_error& error) {
  return CannotRun(spec, error);
}

absl::StatusOr<std::unique_ptr<Coprocess>> Coprocess::Start(const ProcessSpec& spec) try {
  return std::make_unique<PipedCoprocess>(spec);
} catch (const std::runtime_error& error) {
  return CannotRun(spec, error);
}

}  // namespace tronc
