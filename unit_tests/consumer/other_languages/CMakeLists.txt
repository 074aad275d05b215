# A project with no C++: LANGUAGE is C or Fortran.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES ${LANGUAGE})

string(TOLOWER ${LANGUAGE} part)
find_package(Spikelet 0.2 REQUIRED COMPONENTS ${part})
add_executable(consumer ${PROGRAM})
target_link_libraries(consumer PRIVATE Spikelet::${part} m)
