// The lanes layer, against which kernels are written. Only its arch/ knows the back end.
#pragma once

#include <spikelet/detail/lanes/arch/backend.hpp>
#include <spikelet/detail/lanes/arch/math.hpp>
#include <spikelet/detail/lanes/arch/memory.hpp>
#include <spikelet/detail/lanes/group.hpp>
#include <spikelet/detail/lanes/launch.hpp>
#include <spikelet/detail/lanes/simd/pack.hpp>
#include <spikelet/detail/lanes/team.hpp>
#include <spikelet/detail/lanes/workers.hpp>
