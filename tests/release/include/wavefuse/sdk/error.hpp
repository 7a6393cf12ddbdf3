// Failing, and keeping exceptions on the plugin's side of the ABI.
#pragma once

#include <new>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

#include "wavefuse/abi/types.h"

namespace wavefuse::sdk {

// Joins words and numbers into a message.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.precision(10);
  (out << ... << parts);
  return out.str();
}

namespace detail {

struct Failure : std::runtime_error {
  Failure(const std::string& message, std::string hint, std::string parameter)
      : std::runtime_error(message), hint(std::move(hint)), parameter(std::move(parameter)) {}
  std::string hint;
  std::string parameter;
};

// The host refused a call, and already holds the message.
struct HostFailure : std::exception {};

inline void check(wf_status status) {
  if (status != WF_OK) throw HostFailure();
}

// Reports the exception that is being handled.
inline wf_status report_exception(const wf_reporter& reporter) noexcept {
  const auto or_null = [](const std::string& words) { return words.empty() ? nullptr : words.c_str(); };
  try {
    throw;
  } catch (const HostFailure&) {
    return WF_FAILED;
  } catch (const Failure& failure) {
    reporter.fail(reporter.context, failure.what(), or_null(failure.hint), or_null(failure.parameter));
  } catch (const std::bad_alloc&) {
    reporter.fail(reporter.context, "out of memory", nullptr, nullptr);
  } catch (const std::exception& error) {
    reporter.fail(reporter.context, error.what(), nullptr, nullptr);
  } catch (...) {
    reporter.fail(reporter.context, "the plugin threw an unknown exception", nullptr, nullptr);
  }
  return WF_FAILED;
}

template <class Body>
wf_status guarded(const wf_reporter& reporter, const Body& body) noexcept {
  try {
    body();
    return WF_OK;
  } catch (...) {
    return report_exception(reporter);
  }
}

}  // namespace detail

// Ends the stage or the file access. `hint` says what to do, and the error points at the config key `parameter`.
[[noreturn]] inline void fail(const std::string& message, std::string hint = {}, std::string parameter = {}) {
  throw detail::Failure(message, std::move(hint), std::move(parameter));
}

}  // namespace wavefuse::sdk
