// The few collectives that Spikelet needs, and a way for ranks to fail together.
#pragma once

#include <spikelet/detail/common/arguments/checks.hpp>
#include <spikelet/detail/common/statuses.hpp>

#include <mpi.h>

#include <cstdint>
#include <exception>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace spikelet::detail {

class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator) : communicator_(communicator) {
    check(MPI_Comm_rank(communicator, &own_));
    check(MPI_Comm_size(communicator, &count_));
  }

  int own() const { return own_; }
  int count() const { return count_; }

  /// Runs `step`. If it throws on any rank, all throw the first such rank's message, so none is
  /// left waiting in a later collective. Returns whether all gave the same `choice`.
  template <class Step>
  bool together(const Step& step, int choice = 0) const {
    Failure failure;
    int least[] = {count_, choice, -choice};
    int& first = least[0];
    try {
      step();
    } catch (const std::exception& error) {
      first = own_;
      failure.is_bad_argument = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
      std::string_view(error.what()).copy(failure.message, sizeof failure.message - 1);
    }
    check(MPI_Allreduce(MPI_IN_PLACE, least, 3, MPI_INT, MPI_MIN, communicator_));
    if (first == count_) return least[1] == -least[2];
    check(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, communicator_));
    const std::string message = failure.message + (" (on rank " + std::to_string(first) + ")");
    if (failure.is_bad_argument) throw std::invalid_argument(message);
    throw std::runtime_error(message);
  }

  void require_same(std::string_view call, std::string_view what, std::int64_t value) const {
    const std::vector<std::int64_t> all = gather(value);
    for (int rank = 1; rank < count_; ++rank) {
      if (all[rank] == all[0]) continue;
      throw_invalid(call, std::string(what) + " is " + std::to_string(all[0]) + " on rank 0, but " +
                              std::to_string(all[rank]) + " on rank " + std::to_string(rank));
    }
  }

  /// Where each rank's share starts, and then the total.
  std::vector<std::int64_t> offsets(std::int64_t share) const {
    std::vector<std::int64_t> starts = gather(share);
    starts.insert(starts.begin(), 0);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  /// `all` has a piece of `bytes` for each rank, which changes places with that rank's for this
  /// one.
  void trade_in_place(void* all, int bytes) const {
    check(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, all, bytes, MPI_BYTE, communicator_));
  }

  /// Sends the first of two pieces of `bytes` to one rank, and receives the second from another.
  /// A negative rank is none. It is a collective, so it cannot meet the caller's own messages.
  void pass_on(void* pieces, int bytes, int to, int from) const {
    std::vector<int> sent(count_);
    std::vector<int> received(count_);
    const std::vector<int> starts(count_);
    if (to >= 0) sent[to] = bytes;
    if (from >= 0) received[from] = bytes;
    check(MPI_Alltoallv(pieces, sent.data(), starts.data(), MPI_BYTE,
                        static_cast<char*>(pieces) + bytes, received.data(), starts.data(),
                        MPI_BYTE, communicator_));
  }

  void take_worst(void* statuses, int count) const {
    check(MPI_Allreduce(MPI_IN_PLACE, statuses, count, MPI_INT32_T, MPI_MAX, communicator_));
  }

 private:
  struct Failure {
    bool is_bad_argument = false;
    char message[511] = {};
  };

  static void check(int code) {
    if (code == MPI_SUCCESS) return;
    throw std::runtime_error("spikelet: an MPI call failed with code " + std::to_string(code));
  }

  std::vector<std::int64_t> gather(std::int64_t value) const {
    std::vector<std::int64_t> all(count_, value);
    check(MPI_Allgather(&value, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, communicator_));
    return all;
  }

  MPI_Comm communicator_;
  int own_ = 0;
  int count_ = 1;
};

}  // namespace spikelet::detail
