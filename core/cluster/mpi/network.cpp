// MPI's default error handler ends every process, so no call's result needs a check.
#include "plan/network.hpp"

#include <mpi.h>

#include <algorithm>
#include <numeric>

namespace wavefuse::core {
namespace {

class MpiNetwork final : public Network {
 public:
  MpiNetwork() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm local = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &local);
    MPI_Comm_rank(local, &local_rank);
    MPI_Comm_size(local, &local_size);
    MPI_Comm_free(&local);
  }

  void exchange(const std::vector<ConstHostSpan>& to, const std::vector<HostSpan>& from) override {
    std::vector<MPI_Request> requests;
    for (int peer = 0; peer < size; ++peer) {
      post(MPI_Irecv, from[peer], peer, requests);
      post(MPI_Isend, to[peer], peer, requests);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  std::vector<std::string> gather(const std::string& own) override {
    const auto length = static_cast<int>(own.size());
    std::vector<int> lengths(size);
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(size + 1);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    std::string bytes(starts.back(), '\0');
    MPI_Allgatherv(own.data(), length, MPI_BYTE, bytes.data(), lengths.data(), starts.data(), MPI_BYTE, MPI_COMM_WORLD);
    std::vector<std::string> all(size);
    for (int peer = 0; peer < size; ++peer) all[peer] = bytes.substr(starts[peer], lengths[peer]);
    return all;
  }

  std::int64_t least(std::int64_t value) override {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    return value;
  }

  void leave() override {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }

 private:
  // MPI counts in int, so a long message goes in parts.
  template <class Start, class Span>
  static void post(Start start, Span data, int peer, std::vector<MPI_Request>& requests) {
    constexpr std::size_t part_bytes = std::size_t{1} << 30;
    for (std::size_t done = 0; done < data.size(); done += part_bytes) {
      const auto count = static_cast<int>(std::min(part_bytes, data.size() - done));
      start(data.data() + done, count, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
    }
  }
};

}  // namespace
}  // namespace wavefuse::core

wavefuse::core::Network* wavefuse_network() {
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) return nullptr;
  static wavefuse::core::MpiNetwork network;
  return &network;
}
