// The version of these headers. The build reads it from here.
#pragma once

/// A program written for one version works with every later one.
#define SPIKELET_VERSION_MAJOR 0
/// Grows with each release that adds something.
#define SPIKELET_VERSION_MINOR 2
/// Grows with each release that only corrects.
#define SPIKELET_VERSION_PATCH 0

/// For `#if`: 1.2.3 is 10203.
#define SPIKELET_VERSION \
  ((SPIKELET_VERSION_MAJOR * 10000) + (SPIKELET_VERSION_MINOR * 100) + SPIKELET_VERSION_PATCH)
