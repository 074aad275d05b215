#include "structure.hpp"

#include "../lists.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// Builds the lists of one side, each from the matrix's own entries and from earlier lists.
class SideBuilder {
 public:
  SideBuilder(Lists<>& lists, int panels, int positions)
      : lists_(lists), last_links_(panels, -1), seen_by_(positions, -1), found_(positions + 1) {
    lists_.offsets.reserve(panels + 1);
    links_.reserve(panels);
  }

  void start(int panel, int end) {
    panel_ = panel;
    end_ = end;
    count_ = 0;
  }

  /// Adds the position of each item that is new and past the panel, with no branch to mispredict.
  /// Returns whether any is past the panel.
  template <class PositionOf>
  bool add(std::span<const int> items, const PositionOf& position_of) {
    const int panel = panel_;
    const int end = end_;
    int count = count_;
    int last = 0;
    for (const int item : items) {
      const int position = position_of(item);
      found_[count] = position;
      count += int{position >= end} & int{std::exchange(seen_by_[position], panel) != panel};
      last = std::max(last, position);
    }
    count_ = count;
    return last >= end;
  }

  void finish() {
    for (int link = last_links_[panel_]; link >= 0; link = links_[link].previous) {
      add(lists_[links_[link].source], std::identity());
    }
    const auto end = found_.begin() + count_;
    if (!std::is_sorted(found_.begin(), end)) sort_found();
    lists_.items.insert(lists_.items.end(), found_.begin(), end);
    lists_.offsets.push_back(narrow(std::ssize(lists_.items), "factor entries"));
  }

  /// The list just finished fills in the list of `heir`.
  void pass_to(int heir) {
    if (last_links_[heir] >= 0 && links_[last_links_[heir]].source == panel_) return;
    links_.push_back({panel_, std::exchange(last_links_[heir], static_cast<int>(links_.size()))});
  }

 private:
  // A list that fills much of its range is quicker to read off the marks than to sort.
  void sort_found() {
    constexpr int sparsest = 16;
    const auto end = found_.begin() + count_;
    const auto [least, most] = std::ranges::minmax(std::span(found_.begin(), end));
    if ((most - least) / sparsest >= count_) return std::sort(found_.begin(), end);
    int count = 0;
    for (int position = least; position <= most; ++position) {
      found_[count] = position;
      count += int{seen_by_[position] == panel_};
    }
  }

  struct Link {
    int source;
    int previous;
  };
  Lists<>& lists_;
  std::vector<Link> links_;
  std::vector<int> last_links_, seen_by_, found_;
  int count_ = 0;
  int panel_ = 0;
  int end_ = 0;
};

// Past the first ancestor on both sides, that ancestor's own update covers this panel's.
void pass_on(Structure& structure, int panel, SideBuilder& below, SideBuilder& right) {
  const auto rows = structure.below[panel];
  const auto columns = structure.right[panel];
  auto row = rows.begin();
  auto column = columns.begin();
  while (row != rows.end() && column != columns.end()) {
    const int row_owner = structure.owners[*row];
    const int column_owner = structure.owners[*column];
    if (row_owner <= column_owner && structure.owners[columns.back()] > row_owner) {
      right.pass_to(row_owner);
      structure.tops[row_owner] = std::min(structure.tops[row_owner], *row);
    }
    if (column_owner <= row_owner) below.pass_to(column_owner);
    if (row_owner == column_owner) return;
    ++(row_owner < column_owner ? row : column);
  }
}

}  // namespace

std::vector<int> Structure::levels() const {
  std::vector<int> levels(panels(), 0);
  for (int panel = 0; panel < panels(); ++panel) {
    for (const Lists<>* side : {&below, &right}) {
      for (const int position : (*side)[panel]) {
        levels[owners[position]] = std::max(levels[owners[position]], levels[panel] + 1);
      }
    }
  }
  return levels;
}

Structure find_structure(const Pattern& pattern, const std::vector<int>& row_positions,
                         const std::vector<int>& column_positions, std::vector<int> starts,
                         StructureLimits limits) {
  Structure structure;
  structure.starts = std::move(starts);
  structure.tops.assign(structure.starts.begin() + 1, structure.starts.end());
  const int panels = structure.panels();
  structure.owners.resize(structure.starts.back());
  for (int panel = 0; panel < panels; ++panel) {
    std::fill(structure.owners.begin() + structure.starts[panel],
              structure.owners.begin() + structure.starts[panel + 1], panel);
  }
  const Lists<> rows = group_by(pick(structure.owners, row_positions), panels);
  const Lists<> columns = group_by(pick(structure.owners, column_positions), panels);
  SideBuilder below(structure.below, panels, structure.starts.back());
  SideBuilder right(structure.right, panels, structure.starts.back());
  std::int64_t stored = 0;
  for (int panel = 0; panel < panels && limits.allow(structure); ++panel) {
    const int end = structure.starts[panel + 1];
    below.start(panel, end);
    for (const int column : columns[panel]) {
      below.add(pattern.columns[column], [&](int row) { return row_positions[row]; });
    }
    below.finish();
    right.start(panel, end);
    for (const int row : rows[panel]) {
      if (right.add(pattern.rows[row], [&](int column) { return column_positions[column]; })) {
        structure.tops[panel] = std::min(structure.tops[panel], row_positions[row]);
      }
    }
    right.finish();
    pass_on(structure, panel, below, right);

    const std::int64_t width = end - structure.starts[panel];
    const std::int64_t rows_below = std::ssize(structure.below[panel]);
    const std::int64_t columns_right = std::ssize(structure.right[panel]);
    stored += (width * (width + rows_below)) + ((end - structure.tops[panel]) * columns_right);
    // Later panels must store all that this one updates.
    structure.entries = stored + (rows_below * columns_right);
    structure.products += rows_below * columns_right;
  }
  return structure;
}

}  // namespace spikelet::detail::lu
