# Links a static AMD, and a stand-in for METIS 5.2, which leaves GKlib to its user.
cmake_minimum_required(VERSION 3.25)
project(Orderings LANGUAGES CXX)

function(make_archive name code)
  file(WRITE ${PROJECT_BINARY_DIR}/${name}.cpp "${code}")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -c ${name}.cpp
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_AR} rcs ${CMAKE_LIBRARY_PATH}/lib${name}.a ${name}.o
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
endfunction()
make_archive(GKlib "int in_gklib() { return 0; }")
make_archive(metis "int in_gklib(); int in_metis() { return in_gklib(); }")
set(METIS_INCLUDE_DIR ${PROJECT_BINARY_DIR} CACHE PATH "")

include(SpikeletFindLibrary)
spikelet_find_amd()
spikelet_find_metis()

file(WRITE ${PROJECT_BINARY_DIR}/main.cpp [[
  #include <amd.h>
  int in_metis();
  int main() {
    int starts[] = {0, 1}, rows[] = {0}, order[1];
    return amd_order(1, starts, rows, order, nullptr, nullptr) + in_metis();
  }
]])
add_executable(orderings ${PROJECT_BINARY_DIR}/main.cpp)
target_link_libraries(orderings PRIVATE Spikelet_AMD::AMD Spikelet_METIS::METIS)
