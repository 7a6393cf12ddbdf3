// A device with an H100's limits. It has no cuFFT.
#include "plan/backend.hpp"
#include "target/cuda/codegen/gpu_target.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "emulator/host_kernel.hpp"
#include "plan/run_loop.hpp"
#include "target/cuda/codegen/generate.hpp"
#include "target/cuda/codegen/wavefront.hpp"
#include "target/serial/recurrence.hpp"

namespace wavefuse::emulator {
namespace {

using namespace core;  // NOLINT(google-build-using-namespace)

void* pointer(DeviceSpan span) { return reinterpret_cast<void*>(span.address()); }  // NOLINT(performance-no-int-to-ptr)

class Memory final : public Allocation {
 public:
  explicit Memory(std::size_t bytes) : bytes_(bytes, std::byte{0xff}) {}
  DeviceSpan span() const override {
    return DeviceSpan(reinterpret_cast<std::uintptr_t>(bytes_.data()), bytes_.size());
  }

 private:
  std::vector<std::byte> bytes_;
};

class Emulated final : public Executable {
 public:
  explicit Emulated(Plan plan)
      : plan_(std::move(plan)), arena_(plan_.arena_bytes * (plan_.tiles ? plan_.tiles->lanes : 1)) {
    for (BufferId id = 0; id < std::ssize(plan_.buffers); id++) {
      const Buffer& buffer = plan_.buffers[id];
      if (buffer.place == Buffer::Place::table)
        tables_[id] = buffer.data ? *buffer.data : std::vector<std::byte>(buffer.bytes());
    }
    for (const Step& step : plan_.setup) run_step(step, {});
  }

  void run(const Bindings& bindings) override {
    const auto is_aligned = [](DeviceSpan span) { return span.address() % 16 == 0; };
    const auto wavefronts = generate_wavefronts(plan_, std::ranges::all_of(bindings.inputs, is_aligned));
    for (tile_ = 0; tile_ < (plan_.tiles && wavefronts.empty() ? plan_.tiles->count() : 1); tile_++) {
      for (std::size_t i = tile_ == 0 ? 0 : plan_.common_steps; i < plan_.steps.size(); i++)
        wavefronts.contains(i) ? launch_all(wavefronts.at(i), bindings) : run_step(plan_.steps[i], bindings);
    }
  }
  std::vector<double> profile(const Bindings&) override { throw std::logic_error("the emulator keeps no time"); }
  std::int64_t work_bytes() const override { return 0; }

 private:
  void* address(BufferId id, const Bindings& bindings) {
    const Buffer& buffer = plan_.buffers[id];
    if (buffer.place == Buffer::Place::table) return tables_.at(id).data();
    if (buffer.place == Buffer::Place::arena) return pointer(arena_.span().subspan(buffer.offset, 0));
    const DeviceSpan span = (buffer.place == Buffer::Place::input ? bindings.inputs : bindings.outputs).at(buffer.slot);
    return pointer(span.subspan(plan_.tiles ? plan_.tiles->first_row(tile_) * plan_.tiles->row_bytes(buffer) : 0, 0));
  }

  void run_rounds(const Step& step, const Bindings& bindings) {
    std::unique_ptr<Emulated>& body = bodies_[&step];
    if (!body) body = std::make_unique<Emulated>(*std::get<LoopStep>(step.work).body);
    const LoopMemory memory{
        [&](BufferId id) {
          return DeviceSpan(reinterpret_cast<std::uintptr_t>(address(id, bindings)), plan_.buffers[id].bytes());
        },
        [](DeviceSpan from, DeviceSpan to) { std::memcpy(pointer(to), pointer(from), from.bytes()); },
        [](DeviceSpan number) { return *static_cast<const double*>(pointer(number)); }};
    run_loop(plan_, step, *body, memory, {}, {});
  }

  void run_step(const Step& step, const Bindings& bindings) {
    if (std::holds_alternative<CustomStep>(step.work)) {
      return call_custom(
          plan_, step, false, [&](BufferId id) { return address(id, bindings); }, nullptr);
    }
    if (runs_on_host(plan_, step)) {
      const SerialRecurrence recurrence(std::get<OperationStep>(step.work), plan_.buffers);
      return recurrence.run({0, recurrence.rows()}, [&](BufferId id) { return address(id, bindings); });
    }
    if (std::holds_alternative<LoopStep>(step.work)) return run_rounds(step, bindings);
    bool aligned = true;
    for (const BufferId id : buffers_read(step)) {
      aligned = aligned && reinterpret_cast<std::uintptr_t>(address(id, bindings)) % 16 == 0;
    }
    const std::optional<GeneratedStep> generated = generate(plan_, step, {aligned});
    if (!generated) throw Error(Fault::running, "the emulator has no cuFFT");
    launch_all(*generated, bindings);
  }

  void launch_all(const GeneratedStep& generated, const Bindings& bindings) {
    const Memory scratch(generated.scratch_bytes);
    const Overloaded value_of{
        [](const argument::Bits& number) -> std::uint64_t { return number.bits; },
        [&](const argument::Address& buffer) -> std::uint64_t {
          return reinterpret_cast<std::uintptr_t>(address(buffer.buffer, bindings));
        },
        [&](const argument::Scratch& part) -> std::uint64_t { return scratch.span().address() + part.offset; },
        [](argument::FirstBlock) -> std::uint64_t { return 0; },
        [](const argument::Table& table) -> std::uint64_t {
          return reinterpret_cast<std::uintptr_t>(table.data.data());
        }};
    for (const Launch& launch : generated.launches) {
      if (launch.shared_bytes > plan_.target.tile_bytes || launch.threads > 1024)
        throw std::logic_error("a block is too large for the device");
      std::vector<std::uint64_t> arguments;
      for (const Argument& argument : launch.arguments) arguments.push_back(std::visit(value_of, argument));
      kernels_.try_emplace(launch.source + launch.entry, launch).first->second.run(launch, arguments);
    }
  }

  Plan plan_;
  Memory arena_;
  std::int64_t tile_ = 0;
  std::map<BufferId, std::vector<std::byte>> tables_;
  std::map<std::string, HostKernel> kernels_;
  std::map<const Step*, std::unique_ptr<Emulated>> bodies_;
};

DeviceInfo emulated_info() { return {"cuda:0", "emulator", std::int64_t{8} << 30, typical_gpu("sm_90")}; }

class EmulatedDevice final : public Device {
 public:
  const DeviceInfo& info() const override { return info_; }
  std::int64_t free_bytes() override { return info_.memory_bytes; }
  std::unique_ptr<Executable> compile(Plan plan, const CompileOptions&) override {
    return std::make_unique<Emulated>(std::move(plan));
  }
  std::unique_ptr<Allocation> allocate(std::size_t bytes) override { return std::make_unique<Memory>(bytes); }
  std::optional<DeviceSpan> share(ConstHostSpan) override { return std::nullopt; }
  void upload(ConstHostSpan from, DeviceSpan to, Stream) override {
    std::copy(from.begin(), from.end(), static_cast<std::byte*>(pointer(to)));
  }
  void download(DeviceSpan from, HostSpan to, Stream) override {
    std::copy_n(static_cast<std::byte*>(pointer(from)), to.size(), to.begin());
  }
  void copy(DeviceSpan from, DeviceSpan to, const PitchedCopy& pieces, Stream) override {
    pieces.on_host(static_cast<std::byte*>(pointer(from)), static_cast<std::byte*>(pointer(to)));
  }
  void synchronize(Stream) override {}
  double time(Stream, const std::function<void()>&) override { throw std::logic_error("the emulator keeps no time"); }

 private:
  DeviceInfo info_ = emulated_info();
};

class EmulatedBackend final : public Backend {
 public:
  std::string versions() override { return "emulator"; }
  std::vector<DeviceInfo> devices() override { return {emulated_info()}; }
  std::unique_ptr<Device> open(int, int) override { return std::make_unique<EmulatedDevice>(); }
};

}  // namespace
}  // namespace wavefuse::emulator

wavefuse::core::Backend* wavefuse_backend() {
  static wavefuse::emulator::EmulatedBackend backend;
  return &backend;
}
