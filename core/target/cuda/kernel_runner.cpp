#include <algorithm>
#include <limits>

#include "target/cuda/compiler.hpp"
#include "target/cuda/runner.hpp"

namespace wavefuse::core::cuda {
namespace {

class KernelRunner final : public Runner {
 public:
  KernelRunner(Resources& resources, const GeneratedStep& step)
      : scratch_bytes_(step.scratch_bytes), starts_early_(resources.starts_kernels_early()) {
    for (const Launch& launch : step.launches) {
      if (launch.blocks > std::numeric_limits<int>::max())
        throw Error(Fault::running, "a kernel needs more blocks than CUDA allows");
      Call& call =
          calls_.emplace_back(Call{resources.function(launch), static_cast<unsigned>(launch.blocks),
                                   static_cast<unsigned>(launch.threads), static_cast<unsigned>(launch.shared_bytes)});
      for (const Argument& argument : launch.arguments) {
        const auto* table = std::get_if<argument::Table>(&argument);
        call.arguments.push_back(table == nullptr
                                     ? argument
                                     : argument::Bits{reinterpret_cast<std::uintptr_t>(resources.table(table->data))});
      }
      call.values.resize(call.arguments.size());
      for (std::uint64_t& value : call.values) call.addresses.push_back(&value);
    }
  }

  void enqueue(const Frame& frame, cudaStream_t stream) override {
    std::uint64_t blocks = 0;
    const Overloaded value_of{[](const argument::Bits& number) -> std::uint64_t { return number.bits; },
                              [&](const argument::Address& address) -> std::uint64_t {
                                return reinterpret_cast<std::uintptr_t>(frame.buffers[address.buffer]);
                              },
                              [&](const argument::Scratch& scratch) -> std::uint64_t {
                                return reinterpret_cast<std::uintptr_t>(frame.work_area) + scratch.offset;
                              },
                              [&](argument::FirstBlock) -> std::uint64_t { return frame.slab * blocks; },
                              [](const argument::Table&) -> std::uint64_t { return 0; }};
    CUlaunchAttribute early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    early.value.programmaticStreamSerializationAllowed = 1;
    for (Call& call : calls_) {
      blocks = call.blocks / frame.slabs;
      for (std::size_t i = 0; i < call.values.size(); i++) call.values[i] = std::visit(value_of, call.arguments[i]);
      const CUlaunchConfig shape{
          static_cast<unsigned>(blocks), 1, 1, call.threads, 1, 1, call.shared_bytes, stream, &early,
          starts_early_ ? 1U : 0U};
      check(WAVEFUSE_CALL(driver, cuLaunchKernelEx)(&shape, call.function, call.addresses.data(), nullptr),
            "launching a kernel");
    }
  }

  std::int64_t work_area_bytes() const override { return scratch_bytes_; }

 private:
  struct Call {
    CUfunction function;
    unsigned blocks;
    unsigned threads;
    unsigned shared_bytes;
    std::vector<Argument> arguments;
    std::vector<std::uint64_t> values;
    std::vector<void*> addresses;  // of the values
  };
  std::vector<Call> calls_;
  std::int64_t scratch_bytes_;
  bool starts_early_;
};

}  // namespace

bool Resources::starts_kernels_early() const {
  constexpr int first_to_record_them = 12030;  // in a CUDA graph
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return arch_ >= 90 && driver >= first_to_record_them;
}

void Resources::load(const std::vector<const GeneratedStep*>& steps) {
  std::vector<std::string> sources;
  for (const GeneratedStep* step : steps) {
    for (const Launch& launch : step->launches) {
      if (!modules_.contains(launch.source) && std::count(sources.begin(), sources.end(), launch.source) == 0)
        sources.push_back(launch.source);
    }
  }
  const std::vector<std::string> cubins = compile_all(sources, arch_);
  for (std::size_t i = 0; i < sources.size(); i++) {
    CUmodule module = nullptr;
    check(WAVEFUSE_CALL(driver, cuModuleLoadData)(&module, cubins[i].data()), "loading a kernel");
    modules_[sources[i]] = context_.own(module, WAVEFUSE_CALL(driver, cuModuleUnload));
  }
}

CUfunction Resources::function(const Launch& launch) const {
  CUfunction function = nullptr;
  check(WAVEFUSE_CALL(driver, cuModuleGetFunction)(&function, modules_.at(launch.source).get(), launch.entry.c_str()),
        "loading a kernel");
  if (launch.shared_bytes > 48 << 10) {
    check(WAVEFUSE_CALL(driver, cuFuncSetAttribute)(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                    static_cast<int>(launch.shared_bytes)),
          "reserving shared memory");
  }
  return function;
}

void* Resources::table(const std::vector<std::byte>& data) {
  Context::Owned<void*>& memory = tables_[data];
  if (!memory) {
    memory = context_.copy_of(data);
    table_bytes_ += std::ssize(data);
  }
  return memory.get();
}

std::unique_ptr<Runner> kernel_runner(Resources& resources, const GeneratedStep& step) {
  return std::make_unique<KernelRunner>(resources, step);
}

}  // namespace wavefuse::core::cuda
