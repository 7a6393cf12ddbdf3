#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include "plan/memory.hpp"
#include "target/cuda/libraries.hpp"

namespace wavefuse::core::cuda {

// A device's primary context, which the host program shares and may reset.
class Context {
 public:
  explicit Context(int device);

  // Makes it current, and afterwards puts back the caller's context, or none. Fails clearly after a reset or a fork.
  class Scope {
   public:
    explicit Scope(const Context& context);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() = default;

   private:
    // A member, so that it is put back when the constructor throws too.
    struct Callers {
      ~Callers();
      CUcontext context = nullptr;
      bool displaced = false;
    };
    Callers callers_;
  };

  // Owns a handle. One whose context has gone is dropped, since its value may have been handed out again.
  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;
  template <class Handle, class Destroy>
  Owned<Handle> own(Handle handle, Destroy destroy) const {
    return {handle, [*this, destroy](Handle owned) { release([&] { destroy(owned); }); }};
  }

  // These need a Scope.
  Owned<void*> allocate(std::size_t bytes) const;
  Owned<void*> copy_of(ConstHostSpan data) const;
  Owned<cudaStream_t> new_stream() const;
  Owned<cudaEvent_t> new_event(bool timed = false) const;
  Owned<cufftHandle*> new_fft_plan() const;
  double time(cudaStream_t stream, const std::function<void()>& work) const;

 private:
  void release(const std::function<void()>& destroy) const noexcept;

  CUcontext handle_ = nullptr;
  int forks_;
  unsigned long long id_ = 0;
};

inline void* pointer(DeviceSpan span) {
  return reinterpret_cast<void*>(span.address());
}  // NOLINT(performance-no-int-to-ptr)
inline cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle); }

}  // namespace wavefuse::core::cuda
