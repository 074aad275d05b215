# Each public header compiles by itself.
set(root ${PROJECT_SOURCE_DIR}/include)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/spikelet/*.hpp)
list(APPEND headers spikelet/core/csr.hpp spikelet/core/status.hpp spikelet/core/validate.hpp)

add_library(test_headers OBJECT)
foreach(header ${headers})
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(test_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()
set_target_properties(test_headers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(test_headers PRIVATE Spikelet::spikelet)
spikelet_enable_warnings(test_headers)
