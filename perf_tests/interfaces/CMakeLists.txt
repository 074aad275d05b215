# Built only when asked for by name.
function(spikelet_add_interface_perf target source)
  add_executable(${target} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE Spikelet::spikelet ${ARGN})
  spikelet_enable_warnings(${target})
endfunction()

if(TARGET spikelet_c)
  spikelet_add_interface_perf(spikelet_perf_c c_calls.cpp Spikelet::c)
endif()
if(TARGET spikelet_cvode AND NOT SPIKELET_BACKEND MATCHES "CUDA|HIP")
  spikelet_find_library(SUNDIALS_KLU sunlinsol/sunlinsol_klu.h sundials_sunlinsolklu
    sundials_sunmatrixsparse)
  if(TARGET Spikelet_SUNDIALS_KLU::SUNDIALS_KLU)
    spikelet_add_interface_perf(spikelet_perf_sundials sundials.cpp
      Spikelet_SUNDIALS_KLU::SUNDIALS_KLU spikelet_cvode Spikelet_KLU::KLU)
  endif()
endif()
