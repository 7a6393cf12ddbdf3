#include "target/cuda/executable.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <mutex>

#include "plan/run_loop.hpp"
#include "target/cache/recently_used.hpp"
#include "target/cuda/codegen/slabs.hpp"
#include "target/cuda/codegen/wavefront.hpp"
#include "target/cuda/lanes.hpp"
#include "target/cuda/recorder.hpp"
#include "target/cuda/runner.hpp"
#include "target/cuda/tuner.hpp"

namespace wavefuse::core::cuda {
namespace {

using Place = Buffer::Place;
using Code = std::vector<std::optional<GeneratedStep>>;  // for each step
using Runners = std::vector<std::unique_ptr<Runner>>;

constexpr std::size_t remembered_bindings = 8;

bool is_custom(const Step& step) { return std::holds_alternative<CustomStep>(step.work); }

// A graph takes the host less time than its launches, and the GPU a little more. The host's counts where the data is
// small. A step of several launches keeps the GPU busy for longer too.
bool gains_from_graph(const Plan& plan, const Code& code) {
  std::int64_t steps = 0;
  for (const std::optional<GeneratedStep>& step : code) {
    if (!step) return code.size() > 1;
    steps += step->launches.empty() ? 0 : 1;
  }
  return steps > 2 || peak_bytes(plan) < steps * (24 << 20);
}

struct NamedRange {
  explicit NamedRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  NamedRange(const NamedRange&) = delete;
  NamedRange& operator=(const NamedRange&) = delete;
  ~NamedRange() { nvtxRangePop(); }
};

class CudaExecutable final : public Executable {
 public:
  CudaExecutable(const Context& context, DeviceInfo device, Plan plan, const CompileOptions& options)
      : context_(context),
        device_(std::move(device)),
        plan_(std::move(plan)),
        options_(options),
        resources_(context, device_.target.arch) {
    allocate_buffers();
    for (const Step& step : plan_.steps) names_.push_back(stage_names(plan_, step));
    if (options.tune) tune_kernels();
    const Code setup_code = generate_all(plan_.setup, true);
    std::map<std::size_t, GeneratedStep> wavefronts = generate_wavefronts(plan_, true);
    has_wavefronts_ = !wavefronts.empty();
    const Code code = generate_all(plan_.steps, true, std::move(wavefronts));
    load({&setup_code, &code});
    const Runners setup = make_runners(plan_.setup, setup_code);
    aligned_ = make_runners(plan_.steps, code);
    if (work_area_bytes_ > 0) frame_.work_area = memory_.emplace_back(context_.allocate(all_work_areas())).get();
    for (std::size_t i = 0; i < setup.size(); i++) {
      blame(plan_.setup[i], [&] {
        setup[i]->enqueue(frame_, cudaStreamPerThread);
        check(cudaStreamSynchronize(cudaStreamPerThread), "computing a table");
      });
    }
    slab_runs_ = find_slab_runs(plan_, code);
    if (launches_each_tile() || !slab_runs_.empty()) lanes_.emplace(context_);
    const auto capturable = [](const auto& runner) { return runner->can_be_captured(); };
    const bool has_custom = std::any_of(plan_.steps.begin(), plan_.steps.end(), is_custom);
    const bool gains = lanes_ || gains_from_graph(plan_, code);
    replays_ =
        gains && !(options_.check_steps && has_custom) && std::all_of(aligned_.begin(), aligned_.end(), capturable);
    if (plan_.arena_bytes + work_area_bytes_ > 0 || plan_.common_steps > 0 || has_custom)
      finished_ = context_.new_event();
  }

  void run(const Bindings& bindings) override {
    const std::lock_guard lock(mutex_);
    const Context::Scope scope(context_);
    cudaStream_t stream = native(bindings.stream);
    const Runners& runners = bind(bindings) ? aligned_ : unaligned();
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (stream != nullptr && (finished_ || replays_)) check(cudaStreamIsCapturing(stream, &capture), "starting a run");
    const bool live = capture == cudaStreamCaptureStatusNone;

    if (finished_ && live) await_last_run(stream);
    if (cudaGraphExec_t graph = replays_ && live ? graph_for(runners) : nullptr) {
      check(cudaGraphLaunch(graph, stream), "replaying a CUDA graph");
    } else {
      enqueue_all(runners, stream, options_.check_steps && live);
    }
    if (finished_ && live && stream != nullptr) check(cudaEventRecord(finished_.get(), stream), "finishing a run");
  }

  std::vector<double> profile(const Bindings& bindings) override {
    const std::lock_guard lock(mutex_);
    const Context::Scope scope(context_);
    cudaStream_t stream = native(bindings.stream);
    const bool aligned = bind(bindings);
    const Runners apart = has_wavefronts_ ? more_runners(generate_all(plan_.steps, aligned)) : Runners();
    const Runners& runners = has_wavefronts_ ? apart : aligned ? aligned_ : unaligned();
    if (finished_) await_last_run(stream);
    std::vector<double> times;
    for (std::size_t i = 0; i < runners.size(); i++)
      times.push_back(context_.time(stream, [&] { enqueue(runners, i, frame_, stream, false); }));
    return times;
  }

  std::int64_t work_bytes() const override {
    std::int64_t bytes = all_work_areas() + resources_.table_bytes();
    for (const auto& [step, body] : bodies_) bytes += body->work_bytes();
    return bytes;
  }

 private:
  bool launches_each_tile() const { return plan_.tiles && plan_.tiles->lag == 0; }
  std::int64_t all_work_areas() const { return work_area_bytes_ * (launches_each_tile() ? plan_.tiles->lanes : 1); }

  template <class Work>
  void blame(const Step& step, const Work& work) const {
    try {
      work();
    } catch (const Error& error) {
      if (error.location.line != 0 || step.stages.empty()) throw;
      throw Error(error.fault, "in '" + stage_names(plan_, step) + "': " + error.what(), error.hint,
                  location_of(plan_, step));
    }
  }

  // The plan's own memory serves one run at a time. The default stream cannot be destroyed, so its event can wait until
  // another stream needs it.
  void await_last_run(cudaStream_t stream) {
    if (std::exchange(ran_on_default_stream_, stream == nullptr)) {
      if (stream == nullptr) return;
      check(cudaEventRecord(finished_.get(), nullptr), "starting a run");
    }
    check(cudaStreamWaitEvent(stream, finished_.get()), "starting a run");
  }

  void allocate_buffers() {
    const std::int64_t bytes = plan_.arena_bytes * (plan_.tiles ? plan_.tiles->lanes : 1);
    auto* const arena =
        bytes > 0 ? static_cast<std::byte*>(memory_.emplace_back(context_.allocate(bytes)).get()) : nullptr;
    for (const Buffer& buffer : plan_.buffers) {
      if (buffer.place == Place::table)
        memory_.push_back(buffer.data ? context_.copy_of(*buffer.data) : context_.allocate(buffer.bytes()));
      frame_.buffers.push_back(buffer.place == Place::table ? memory_.back().get() : arena + buffer.offset);
    }
  }

  void tune_kernels() {
    Frame frame = frame_;
    std::vector<Context::Owned<void*>> stand_ins;
    for (const Step& step : plan_.steps) {
      for (const auto& buffers : {buffers_read(step), buffers_written(step)}) {
        for (const BufferId id : buffers) {
          const Buffer& buffer = plan_.buffers[id];
          if (buffer.place != Place::input && buffer.place != Place::output) continue;
          if (buffer.strided) return;  // its reach in memory is the caller's business
          frame.buffers[id] = stand_ins.emplace_back(context_.allocate(buffer.bytes())).get();
          check(cudaMemsetAsync(frame.buffers[id], 0x3d, buffer.bytes(), cudaStreamPerThread), "tuning");
        }
      }
      blame(step, [&] { tune(context_, device_, plan_, step, frame); });
      stand_ins.clear();
    }
  }

  Code generate_all(const std::vector<Step>& steps, bool aligned,
                    std::map<std::size_t, GeneratedStep> given = {}) const {
    Code code;
    for (const Step& step : steps) {
      if (const auto own = given.find(code.size()); own != given.end()) {
        code.emplace_back(std::move(own->second));
        continue;
      }
      std::optional<GeneratedStep>& generated = code.emplace_back(generate(plan_, step, {aligned}));
      const auto* kernel = std::get_if<Kernel>(&step.work);
      const Tuning tuning =
          generated && kernel != nullptr && has_transform(*kernel) ? remembered_tuning(device_, *generated) : Tuning{};
      if (tuning != Tuning{}) generated = generate(plan_, step, {aligned, tuning});
    }
    return code;
  }

  void load(std::initializer_list<const Code*> lists) {
    std::vector<const GeneratedStep*> all;
    for (const auto* list : lists) {
      for (const std::optional<GeneratedStep>& step : *list) {
        if (step) all.push_back(&*step);
      }
    }
    resources_.load(all);
  }

  std::unique_ptr<Runner> make_runner(const Step& step, const std::optional<GeneratedStep>& generated) {
    if (generated) return kernel_runner(resources_, *generated);
    if (const auto* fft = std::get_if<LibraryFft>(&step.work)) return cufft_runner(resources_, plan_, *fft);
    const auto* loop = std::get_if<LoopStep>(&step.work);
    if (loop == nullptr) return custom_runner(plan_, step);
    std::unique_ptr<Executable>& body = bodies_[&step];
    if (!body) body = make_executable(context_, device_, *loop->body, for_body(options_));
    return loop_runner(plan_, step, *body, options_.watch);
  }

  Runners make_runners(const std::vector<Step>& steps, const Code& code) {
    Runners runners;
    for (std::size_t i = 0; i < steps.size(); i++) {
      blame(steps[i], [&] { runners.push_back(make_runner(steps[i], code[i])); });
      work_area_bytes_ = std::max(work_area_bytes_, ceil_div(runners.back()->work_area_bytes(), 256) * 256);
    }
    return runners;
  }

  Runners more_runners(const Code& code) {
    load({&code});
    return make_runners(plan_.steps, code);
  }

  const Runners& unaligned() {
    if (unaligned_.empty())
      unaligned_ = more_runners(generate_all(plan_.steps, false, generate_wavefronts(plan_, false)));
    return unaligned_;
  }

  // Points the frame at the caller's buffers, and returns whether they are aligned.
  bool bind(const Bindings& bindings) {
    bool aligned = true;
    for (std::size_t i = 0; i < plan_.buffers.size(); i++) {
      const Buffer& buffer = plan_.buffers[i];
      if (buffer.place != Place::input && buffer.place != Place::output) continue;
      const DeviceSpan span = (buffer.place == Place::input ? bindings.inputs : bindings.outputs).at(buffer.slot);
      frame_.buffers[i] = pointer(span);
      aligned = aligned && (is_complex(buffer.dtype) || span.address() % (2 * size_of(buffer.dtype)) == 0);
    }
    return aligned;
  }

  void enqueue(const Runners& runners, std::size_t i, const Frame& frame, cudaStream_t stream, bool wait) {
    const NamedRange range(names_[i]);
    blame(plan_.steps[i], [&] {
      runners[i]->enqueue(frame, stream);
      if (wait && is_custom(plan_.steps[i])) check(cudaStreamSynchronize(stream), "running on the GPU");
    });
  }

  Frame frame_of_tile(const Tiles& tiles, std::int64_t tile) const {
    const int lane = tiles.lane(tile);
    Frame frame{{}, static_cast<std::byte*>(frame_.work_area) + lane * work_area_bytes_, lane};
    for (std::size_t i = 0; i < plan_.buffers.size(); i++) {
      const Buffer& buffer = plan_.buffers[i];
      const std::int64_t offset =
          buffer.place == Place::arena ? lane * plan_.arena_bytes : tiles.first_row(tile) * tiles.row_bytes(buffer);
      frame.buffers.push_back(static_cast<std::byte*>(frame_.buffers[i]) + offset);
    }
    return frame;
  }

  void enqueue_all(const Runners& runners, cudaStream_t stream, bool wait) {
    const auto steps = [&](std::size_t first, std::size_t end, const Frame& frame, cudaStream_t lane) {
      for (std::size_t i = first; i < end; i++) enqueue(runners, i, frame, lane, wait);
    };
    if (!lanes_) return steps(0, runners.size(), frame_, stream);
    const Lanes& lanes = *lanes_;
    if (plan_.tiles) {
      steps(0, plan_.common_steps, frame_, stream);
      return lanes.branch(stream, [&, &tiles = *plan_.tiles] {
        for (std::int64_t tile = 0; tile < tiles.count(); tile++)
          steps(plan_.common_steps, runners.size(), frame_of_tile(tiles, tile), lanes[tiles.lane(tile)]);
      });
    }
    std::size_t done = 0;
    // The kernels for unaligned buffers may be tuned to other blocks.
    for (const SlabRun& run : &runners == &aligned_ ? slab_runs_ : std::vector<SlabRun>()) {
      steps(std::exchange(done, run.end), run.first, frame_, stream);
      lanes.branch(stream, [&] {
        Frame frame = frame_;
        for (frame.slabs = run.slabs; frame.slab < run.slabs; frame.slab++)
          steps(run.first, run.end, frame, lanes[frame.slab % run.lanes]);
      });
    }
    steps(done, runners.size(), frame_, stream);
  }

  // A graph holds addresses, so each set of them has its own, from the second time that it is seen.
  cudaGraphExec_t graph_for(const Runners& runners) {
    Context::Owned<cudaGraphExec_t>* const graph = graphs_.find(frame_.buffers);
    if (graph == nullptr) return graphs_.add(frame_.buffers, [] { return nullptr; }).get();
    if (!*graph && (lanes_ || has_wavefronts_)) {
      *graph = record(context_, {{}}, [&](std::size_t, cudaStream_t stream) { enqueue_all(runners, stream, false); });
    } else if (!*graph) {
      const auto uses_work_area = [&](std::size_t i) { return runners[i]->work_area_bytes() > 0; };
      *graph = record(context_, find_dependencies(plan_, uses_work_area),
                      [&](std::size_t i, cudaStream_t stream) { enqueue(runners, i, frame_, stream, false); });
    }
    return graph->get();
  }

  Context context_;
  DeviceInfo device_;
  Plan plan_;
  CompileOptions options_;
  bool replays_ = false;
  bool has_wavefronts_ = false;
  bool ran_on_default_stream_ = false;  // the last time
  std::int64_t work_area_bytes_ = 0;
  std::vector<std::string> names_;
  Resources resources_;
  std::vector<Context::Owned<void*>> memory_;
  Frame frame_;
  std::vector<SlabRun> slab_runs_;
  std::optional<Lanes> lanes_;
  std::map<const Step*, std::unique_ptr<Executable>> bodies_;  // of loops
  Runners aligned_;
  Runners unaligned_;
  RecentlyUsed<std::vector<void*>, Context::Owned<cudaGraphExec_t>> graphs_{remembered_bindings};
  Context::Owned<cudaEvent_t> finished_;
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const Context& context, const DeviceInfo& device, Plan plan,
                                            const CompileOptions& options) {
  const Context::Scope scope(context);
  return std::make_unique<CudaExecutable>(context, device, std::move(plan), options);
}

}  // namespace wavefuse::core::cuda
