#include "structure.hpp"

#include "lists.hpp"

#include <algorithm>
#include <utility>

namespace spikelet::detail::lu {
namespace {

// Builds the lists of one side, each from the matrix's own entries and from earlier lists.
class SideBuilder {
 public:
  SideBuilder(Lists<>& lists, int panels, int positions)
      : lists_(lists), last_links_(panels, -1), seen_by_(positions, -1) {}

  void start(int panel, int end) {
    panel_ = panel;
    end_ = end;
  }

  void add(int position) {
    if (position >= end_ && std::exchange(seen_by_[position], panel_) != panel_) {
      lists_.items.push_back(position);
    }
  }

  void finish() {
    for (int link = last_links_[panel_]; link >= 0; link = links_[link].previous) {
      const int source = links_[link].source;
      for (int i = lists_.offsets[source]; i < lists_.offsets[source + 1]; ++i) {
        add(lists_.items[i]);
      }
    }
    std::sort(lists_.items.begin() + lists_.offsets.back(), lists_.items.end());
    lists_.offsets.push_back(narrow(std::ssize(lists_.items), "factor entries"));
  }

  /// The list just finished fills in the list of `heir`.
  void pass_to(int heir) {
    if (last_links_[heir] >= 0 && links_[last_links_[heir]].source == panel_) return;
    links_.push_back({panel_, std::exchange(last_links_[heir], static_cast<int>(links_.size()))});
  }

 private:
  struct Link {
    int source;
    int previous;
  };
  Lists<>& lists_;
  std::vector<Link> links_;
  std::vector<int> last_links_, seen_by_;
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
                         const std::vector<int>& column_positions, std::vector<int> starts) {
  Structure structure;
  structure.starts = std::move(starts);
  structure.tops.assign(structure.starts.begin() + 1, structure.starts.end());
  const int panels = structure.panels();
  for (int panel = 0; panel < panels; ++panel) {
    structure.owners.resize(structure.starts[panel + 1], panel);
  }
  const Lists<> rows = group_by(pick(structure.owners, row_positions), panels);
  const Lists<> columns = group_by(pick(structure.owners, column_positions), panels);
  SideBuilder below(structure.below, panels, structure.starts.back());
  SideBuilder right(structure.right, panels, structure.starts.back());
  for (int panel = 0; panel < panels; ++panel) {
    const int end = structure.starts[panel + 1];
    below.start(panel, end);
    for (const int column : columns[panel]) {
      for (const int row : pattern.columns[column]) below.add(row_positions[row]);
    }
    below.finish();
    right.start(panel, end);
    for (const int row : rows[panel]) {
      int last = 0;
      for (const int column : pattern.rows[row]) {
        right.add(column_positions[column]);
        last = std::max(last, column_positions[column]);
      }
      if (last >= end) structure.tops[panel] = std::min(structure.tops[panel], row_positions[row]);
    }
    right.finish();
    pass_on(structure, panel, below, right);
  }
  return structure;
}

}  // namespace spikelet::detail::lu
