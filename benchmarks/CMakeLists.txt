# The parts that tests can reach with no GPU.
add_library(skgemm-benchmarks STATIC neighbours.c)
target_link_libraries(skgemm-benchmarks PUBLIC skgemm-search)

add_executable(skgemm-accuracy accuracy.c)
add_executable(skgemm-cliffs cliffs.c)
add_executable(skgemm-contention contention.c filler.c)
add_executable(skgemm-latency latency.c first_call.c)
add_executable(skgemm-selection selection.c)
add_executable(skgemm-sweep sweep.c)
foreach(name IN ITEMS accuracy cliffs contention latency selection sweep)
  target_link_libraries(skgemm-${name} PRIVATE skgemm-benchmarks)
endforeach()

if(TARGET skgemm-sim)
  add_library(skgemm-subjects STATIC cycles/subjects.c)
  target_link_libraries(skgemm-subjects PUBLIC skgemm-self-test)
  add_dependencies(skgemm-subjects skgemm-sim)
  add_executable(skgemm-cycles cycles/catalogue.c cycles/main.c)
  target_link_libraries(skgemm-cycles PRIVATE skgemm-subjects)
endif()

# Unlike the others, it links the cost model itself, so that no second copy can drift from it.
add_executable(skgemm-fit fit/loss.c fit/main.c fit/samples.c)
target_link_libraries(skgemm-fit PRIVATE skgemm-select m)
