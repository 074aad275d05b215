// The normals of a point cloud on an ellipsoid. Each point's thread finds its nearest neighbours
// and diagonalises their covariance: the direction of least spread is the normal.
#include <spikelet/eigen.hpp>

#include <cmath>
#include <iostream>
#include <numbers>

using Points = Kokkos::View<double* [3]>;

constexpr int count = 4000, neighbours = 12;

KOKKOS_INLINE_FUNCTION double semi_axis(int axis) { return 1 + (0.25 * axis); }

// A Fibonacci spiral spreads the points evenly.
Points sample_ellipsoid() {
  const Points points("points", count);
  constexpr double turn = 2 * std::numbers::pi * (2 - std::numbers::phi);
  Kokkos::parallel_for(
      count, KOKKOS_LAMBDA(int i) {
        const double z = 1 - ((2.0 * i + 1) / count);
        const double radius = Kokkos::sqrt(1 - (z * z));
        const double unit[3] = {radius * Kokkos::cos(turn * i), radius * Kokkos::sin(turn * i), z};
        for (int axis = 0; axis < 3; ++axis) points(i, axis) = semi_axis(axis) * unit[axis];
      });
  return points;
}

// By brute force, keeping a sorted list. A large cloud would use a search tree.
KOKKOS_INLINE_FUNCTION void find_nearest(const Points& points, int i, int (&nearest)[neighbours]) {
  double distances[neighbours];
  for (double& distance : distances) distance = 1e300;
  for (int j = 0; j < count; ++j) {
    double distance = 0;
    for (int axis = 0; axis < 3; ++axis) {
      distance += (points(j, axis) - points(i, axis)) * (points(j, axis) - points(i, axis));
    }
    int place = neighbours - 1;
    if (distance >= distances[place]) continue;
    for (; place > 0 && distances[place - 1] > distance; --place) {
      distances[place] = distances[place - 1];
      nearest[place] = nearest[place - 1];
    }
    distances[place] = distance;
    nearest[place] = j;
  }
}

Points estimate_normals(const Points& points) {
  const Points normals("normals", count);
  const Kokkos::View<spikelet::Status*> status("status", count);
  Kokkos::parallel_for(
      count, KOKKOS_LAMBDA(int i) {
        int nearest[neighbours] = {};
        find_nearest(points, i, nearest);
        double mean[3] = {};
        for (const int j : nearest) {
          for (int a = 0; a < 3; ++a) mean[a] += points(j, a) / neighbours;
        }
        double covariance[3][3] = {};
        for (const int j : nearest) {
          for (int a = 0; a < 3; ++a) {
            for (int b = 0; b <= a; ++b) {
              covariance[a][b] += (points(j, a) - mean[a]) * (points(j, b) - mean[b]);
            }
          }
        }
        double spreads[3], directions[3][3];
        status(i) = spikelet::dense::symmetric_eigen(covariance, spreads, directions);
        for (int a = 0; a < 3; ++a) normals(i, a) = directions[a][0];
      });
  spikelet::throw_on_failure(Kokkos::DefaultExecutionSpace(), status);
  return normals;
}

// The true normal is the gradient of the ellipsoid's equation.
double worst_angle(const Points& points, const Points& normals) {
  double least_cosine = 1;
  Kokkos::parallel_reduce(
      count,
      KOKKOS_LAMBDA(int i, double& least) {
        double dot = 0, length = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const double gradient = points(i, axis) / (semi_axis(axis) * semi_axis(axis));
          dot += gradient * normals(i, axis);
          length += gradient * gradient;
        }
        least = Kokkos::min(least, Kokkos::abs(dot) / Kokkos::sqrt(length));
      },
      Kokkos::Min<double>(least_cosine));
  return std::acos(least_cosine);
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Points points = sample_ellipsoid();
  const double angle = worst_angle(points, estimate_normals(points));
  // The surface turns by about this much between a point and its farthest neighbour.
  const double patch = 2 * std::sqrt(double{neighbours} / count);
  std::cout << "worst of " << count << " normals: " << angle << " rad off; a patch spans " << patch
            << '\n';
  return angle < patch ? 0 : 1;
}
