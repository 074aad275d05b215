// The shapes of the kernels, by back end.
#pragma once

#include <spikelet/detail/tridiagonal/spike/leaves.hpp>
#include <spikelet/detail/tridiagonal/stream/grid.hpp>

#include <type_traits>

namespace spikelet::detail::tridiagonal {

/// What the shapes need to know of an execution space instance.
struct Processor {
  int concurrency;
  bool is_device;
};

/// One kernel's shape. `Resident` teams share a multiprocessor when finishing, and `Reducing` when
/// reducing; with `Reducing` 0, one kernel does both.
template <class LeafType, int Width, int Threads, int LeastLines, int Resident = 0,
          int Reducing = 0>
struct Step {
  using Leaf = LeafType;
  using Shape = TeamShape<Width, Threads / Width, Flow::lockstep, Resident>;
  using ReducingShape = TeamShape<Width, Threads / Width, Flow::lockstep, Reducing>;
  static constexpr bool reduces_apart = Reducing > 0;
  static constexpr int threads = Threads;
  static constexpr bool is_one_thread = Width == 1;
  /// Whether tiles are first tried by `QuickKernel`. A CPU's tiles depend on its threads, and its
  /// bits must not. Two functions may fuse a complex product differently.
  static constexpr bool tries_quickly =
      !is_one_thread && Leaf::may_try_quickly && !is_complex<typename Leaf::Value>;
  /// Whether that try tests the condition. In rows of doubles, a small pivot is rare enough to
  /// leave the test to the second try.
  static constexpr bool tests_condition_quickly =
      Leaf::cell_rows == 0 || sizeof(typename Leaf::Value) < sizeof(double);
  /// Whether that try keeps one formula in scratch. This cell just overfills its registers, and
  /// scratch gives the formula back sooner than a spill.
  static constexpr bool parks_formula = std::is_same_v<Leaf, RowLeaf<double, 1>> ||
                                        std::is_same_v<Leaf, RowLeaf<double, 1, true>> ||
                                        std::is_same_v<Leaf, RowLeaf<double, 1, false, true>>;
  /// Whether a whole team leaves no room for others to hide its loads. Then a tile has only one
  /// contiguous line, which may take half of the threads.
  static constexpr bool fills_multiprocessor = is_doubled<Leaf> && Leaf::cell_rows > 0;
  /// The fewest cells of such a line that are faster than two passes, where it runs by itself.
  static constexpr int least_cells = fills_multiprocessor && Resident == 1 ? Threads / 8 * 7 : 0;
  /// Whether a team prefetches the caller's rows, which only pays on a CPU.
  static constexpr bool looks_ahead = is_one_thread && Leaf::cell_rows > 0;
  /// Interleaved lines in a tile: the fewest that use memory well, and the number for two passes.
  static constexpr int least_lines = LeastLines;
  static constexpr int streaming_lines = 16;
  /// Contiguous lines in a tile of two passes. On a device, more lines make a lower tree.
  static constexpr int contiguous_lines = Width > 1 ? 8 : 1;
  /// Where packs take segments of one system: how many to aim for, and their fewest cells.
  static constexpr int packed_segments = 64;
  static constexpr int shortest_segment = 8;
};

/// The shape of the kernel whose teams wait for each other.
template <class T, int Width>
struct SingleLaunchStep {
  static constexpr int threads = 128;
  using Shape = TeamShape<Width, threads / Width, Flow::lockstep, 1>;
  /// Scratch memory holds a node for each, beside those of the threads.
  static constexpr int most_segments = sizeof(T) > 8 ? 64 : 128;
  /// The polls before a team gives up: some tens of microseconds.
  static constexpr int patience = 128;
  /// About one for each multiprocessor. The host, where only tests come, pretends to be a card.
  static int most_teams(Processor processor) {
    return processor.is_device ? processor.concurrency / 2048 : 128;
  }
};

/// The shape of the sweeps.
template <class V>
struct SweepStep {
  using Value = V;
  /// The formulas on a thread's stack, and so the most rows.
  static constexpr int capacity = 16384;
  /// Fewer would leave half of a pack empty, where partitions can fill it.
  static constexpr int fewest_systems = pack_size<V> > 4 ? (pack_size<V> / 2) + 1 : 3;
  static constexpr int most_lines = 32;
  /// How far the prefetches of interleaved rows run ahead.
  static constexpr int lines_ahead = 16;
};

/// The shape of the kernel that factors short lines on the chip.
template <class T, int Width>
struct ColumnShape {
  using Shape = TeamShape<Width, 128 / Width, Flow::lockstep, 5>;
  static constexpr int tile_bytes = 38 * 1024;
  /// The relative times of a row's factoring, of its substitution, and of a pass's wait for memory.
  static constexpr double factor_time = 130;
  static constexpr double side_time = 45;
  static constexpr double pass_time = 3000;
  /// The time to move a word, in units of a copy's, where a team finishes `rate` bytes in that
  /// unit.
  static constexpr double word_time(double rate) { return 0.75 + (4.4 / rate); }
  /// That of a row in the partitions, which eliminate again for each right-hand side.
  static constexpr double partition_row_time = sizeof(T) == 4 ? 7 : 5.75;
  /// Right-hand sides of one matrix are shared out until there are this many teams.
  static constexpr int enough_teams = 1024;
};

/// The shapes of a device's sweeps.
template <class T, int Width>
struct StreamStep {
  static constexpr int width = Width;
  static constexpr int most_groups = 4;
  static constexpr bool is_for_device = true;
  /// For items of so many bytes. Longer blocks use memory better, and these and `Long` are the
  /// longest that the registers hold.
  template <int Bytes>
  using Stored = BlockShape<(Bytes > 8 ? 16 : 32), Bytes == 4 ? 12 : 8>;
  static constexpr bool is_small = sizeof(T) == 4;
  using Long = BlockShape<(sizeof(T) > 8 ? 8 : 16), is_small ? 12 : 8>;
  using Shifted = BlockShape<16, Long::resident, is_small>;
  using TwoLayers = BlockShape<16, 8, is_small>;
  /// For interleaved lines.
  using ManyLayers = BlockShape<8, 8, is_small>;
  static constexpr int many_layers = is_small ? 4 : 3;
  /// The time that a line's matrix takes, in units of a side's.
  static constexpr int matrix_cost = 3;
  /// A group with more scratch memory leaves a multiprocessor fewer than its registers allow.
  static constexpr int roomy_bytes = 20 * 1024;
  /// Longer lines wait for their chains, unless there are enough to fill the card.
  static constexpr int short_rows = 256;
  static constexpr int enough_lanes = 4096;
  /// The fewest that are worth a group.
  static constexpr int least_lines = 16;
  /// With fewer, one thread takes longer to factor a matrix than that saves in one solve.
  static constexpr std::int64_t least_systems = 1 << 18;
};

/// The shape of a CPU's strips.
template <class V, int CachedRows, int MostLines, int Block>
struct StripShape {
  using Value = V;
  /// The rows of all lines that stay in the second cache, and those that the stack has room for.
  static constexpr int cached_rows = CachedRows;
  static constexpr int capacity = CachedRows > 4096 ? CachedRows : 4096;
  /// Interleaved lines, and the fewest whose chains overlap.
  static constexpr int most_lines = MostLines;
  static constexpr int least_lines = 2;
  /// The rows that a line takes while its state is in registers.
  static constexpr int block = Block;
};

/// The shape of a CPU's solves with the factors of one matrix.
template <class V>
struct HostBandShape : StripShape<V, 8192, 64, 4> {
  static constexpr bool is_for_device = false;
  static constexpr std::int64_t least_systems = 64;
};

/// A table has these steps, of which a void one never runs:
///   Sweep         a CPU's batches with no corners and no residual
///   Parts         a CPU's real matrices with shifts and complex right-hand sides
///   SingleLaunch  long systems, too few to fill a device
///   Streamed      a line to a thread or slot: stored factors, and on a device edits and tracers
///   Columns       short lines with several layers each, which their team factors first
///   Default       systems with a matrix each
///   LongTeam      contiguous ones that fit one team only if it has more threads
///   WideTeam      those that fit one team only if it is larger still
///   SharedMatrix  right-hand sides of one matrix
///   Edited        systems with shifts, lengths or a pinned row
///   General       every solve that needs the general leaf
///   WideGeneral   those of them that fit one team only if it is larger
///   GeneralEdited those with shifts, lengths or a pinned row
///   Upper         the levels of interfaces
template <class T, int Width>
struct DeviceTuning {
  static constexpr bool is_large = sizeof(T) > 8;
  static constexpr int threads = is_large ? 128 : 256;
  static constexpr int sector = 32 / sizeof(T);
  /// Rows of floats wait for their tree more than for memory, so more teams share a multiprocessor.
  static constexpr bool is_small = sizeof(T) == 4;
  static constexpr int resident = is_large ? 2 : (is_small ? 6 : 4);
  static constexpr int wide_resident = is_small ? 2 : 1;
  static constexpr int reducing = is_small ? 8 : 5;
  // Both passes must round alike, and two kernels may fuse a complex product differently.
  static constexpr int apart = is_complex<T> ? 0 : 1;

  using Default = Step<RowLeaf<T, 1>, Width, 128, 2 * sector, resident, reducing * apart>;
  using LongTeam = std::conditional_t<is_complex<T>, Default,
                                      Step<RowLeaf<T, 1>, Width, threads, 1, resident / 2>>;
  using WideTeam =
      std::conditional_t<is_complex<T>, Default,
                         Step<Doubled<RowLeaf<T, 1>>, Width, threads, sector, wide_resident>>;
  using SingleLaunch = SingleLaunchStep<T, Width>;
  using Sweep = void;
  using Parts = void;
  using SharedMatrix =
      Step<RowLeaf<T, is_large ? 2 : 4>, Width, 128, sector, is_large ? 2 : 3, 4 * apart>;
  using Streamed = StreamStep<T, Width>;
  using Columns = ColumnShape<T, Width>;
  using General = std::conditional_t<
      is_complex<T>, Step<RowLeaf<T, 1, true>, Width, 128, sector, is_large ? 2 : 3>,
      Step<RowLeaf<T, 1, true>, Width, 128, 2 * sector, is_small ? 5 : 4, reducing>>;
  using WideGeneral =
      std::conditional_t<is_complex<T>, General,
                         Step<Doubled<RowLeaf<T, 1, true>>, Width, threads, sector, wide_resident>>;
  using GeneralEdited = Step<RowLeaf<T, 1, true, true>, Width, 128, sector, is_large ? 2 : 3>;
  using Edited = std::conditional_t<is_complex<T>, GeneralEdited,
                                    Step<RowLeaf<T, 1, false, true>, Width, 128, 2 * sector, 4>>;
  using Upper = Step<Doubled<Doubled<InterfaceLeaf<T>>>, Width, threads, 1, 1>;
};

/// One thread runs a whole team, with one line in each slot of a pack. Interleaved tiles are as
/// wide as they can be, since each of their rows may cost a walk of the page table. Strips
/// take `Wide` packs.
template <class T, class V, class Wide>
struct HostTuning {
  using Default = Step<RowLeaf<V, 1>, 1, 128, 16>;
  using LongTeam = Default;
  using WideTeam = Step<RowLeaf<V, 1>, 1, 1024, divide_up<int>(32, sizeof(V))>;
  using SingleLaunch = void;
  using Sweep = SweepStep<V>;
  using Parts = std::conditional_t<is_complex<T>, void, StripShape<Wide, 2048, 4, 4>>;
  using SharedMatrix = Step<RowLeaf<V, 4>, 1, 128, 2>;
  using General = Step<RowLeaf<V, 1, true>, 1, 128, 2>;
  using WideGeneral = General;
  using GeneralEdited = Step<RowLeaf<V, 1, true, true>, 1, 128, 2>;
  using Edited = GeneralEdited;
  using Streamed = HostBandShape<Wide>;
  using Columns = void;
  using Upper = Step<InterfaceLeaf<T>, 1, 256, 1>;
};

/// With wider packs, a `WideTeam` tile or a sweep would overflow the 2 MB of stack that a thread
/// gets under `ulimit -s unlimited`.
inline constexpr int widest_pack_bytes = 32;

template <class Exec, class T>
using TuningFor =
    std::conditional_t<is_device<Exec>, DeviceTuning<T, max_width<Exec>>,
                       HostTuning<T, PackOf<Exec, T, widest_pack_bytes>, PackOf<Exec, T>>>;

}  // namespace spikelet::detail::tridiagonal
