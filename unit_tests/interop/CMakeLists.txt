find_package(Threads REQUIRED)

spikelet_test_program(test_interop instances_test.cpp)
target_link_libraries(test_interop PRIVATE Threads::Threads)
if(TARGET spikelet_kokkos_kernels)
  target_sources(test_interop PRIVATE kokkos_kernels_test.cpp)
  target_link_libraries(test_interop PRIVATE spikelet_kokkos_kernels)
endif()
spikelet_discover(interop)
