skgemm_add_test(test_harness
  SOURCES layout_test.c lines_test.c neighbours_test.c options_test.c pool_test.c shapes_test.c tolerance_test.c
          trials_test.c types_test.c verify_test.c
  LIBRARIES skgemm-benchmarks skgemm-lines skgemm-self-test)
target_compile_definitions(test_harness PRIVATE
  SHAPES_CSV="${PROJECT_SOURCE_DIR}/benchmarks/shapes.csv")

find_path(SKGEMM_CUBLAS_INCLUDE cublasLt.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
          PATH_SUFFIXES include)
if(SKGEMM_CUBLAS_INCLUDE)
  skgemm_add_test(test_cublas SOURCES cublas_test.c)
  target_include_directories(test_cublas SYSTEM PRIVATE ${SKGEMM_CUBLAS_INCLUDE})
endif()

find_path(SKGEMM_SMI_INCLUDE rocm_smi/rocm_smi.h PATHS /opt/rocm/include)
if(SKGEMM_SMI_INCLUDE)
  skgemm_add_test(test_smi SOURCES smi_test.c)
  target_include_directories(test_smi SYSTEM PRIVATE ${SKGEMM_SMI_INCLUDE})
endif()

# Built with the tests, so that a broken hipcc cannot stop the product's build. Any architecture
# will do: the example has no device code, but with none hipcc looks for a GPU.
if(SKGEMM_BUILD_HIP_EXAMPLE)
  set(source ${PROJECT_SOURCE_DIR}/clients/examples/hip_sgemm.c)
  set(hip_example ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skgemm-hip-example)
  add_custom_command(OUTPUT ${hip_example}
    COMMAND ${SKGEMM_HIPCC} --offload-arch=gfx90a -D__HIP_PLATFORM_AMD__ -std=c11 -Wall -Wextra
            -I${PROJECT_SOURCE_DIR}/include ${source} -o ${hip_example}
            -L$<TARGET_FILE_DIR:skgemm> -lskgemm -Wl,-rpath,$<TARGET_FILE_DIR:skgemm>
    DEPENDS ${source} skgemm VERBATIM)
  add_custom_target(hip-example ALL DEPENDS ${hip_example})

  # The C compiler sees it too, for the project's warnings and the lint.
  find_path(SKGEMM_HIP_INCLUDE hip/hip_runtime_api.h PATHS /opt/rocm/include)
  if(SKGEMM_HIP_INCLUDE)
    add_library(hip-example-checked OBJECT ${source})
    target_include_directories(hip-example-checked SYSTEM PRIVATE ${SKGEMM_HIP_INCLUDE})
    target_compile_definitions(hip-example-checked PRIVATE __HIP_PLATFORM_AMD__)
  endif()
endif()

if(SKGEMM_BUILD_SIMULATOR AND SKGEMM_BUILT_TARGETS MATCHES "gfx")
  skgemm_add_test(test_cycles SOURCES cycles_test.c LIBRARIES skgemm-subjects)
  string(JOIN " " built_targets ${SKGEMM_BUILT_TARGETS})
  target_compile_definitions(test_cycles PRIVATE BUILT_TARGETS="${built_targets}")
endif()

if(SKGEMM_BUILD_SIMULATOR AND "gfx942" IN_LIST SKGEMM_BUILT_TARGETS)
  # It has the real runtime's name, so it stays out of the folder where other programs look.
  add_library(pretend-gpu SHARED pretend_gpu.c)
  target_link_libraries(pretend-gpu PRIVATE skgemm-sim ${CMAKE_DL_LIBS})
  set_target_properties(pretend-gpu PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 7
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/pretend)
  add_library(pretend-peer SHARED pretend_peer.c)
  target_link_libraries(pretend-peer PRIVATE skgemm)
  set_target_properties(pretend-peer PROPERTIES OUTPUT_NAME hipblas
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/pretend)
  foreach(rocm 5 6)
    add_library(pretend-smi${rocm} SHARED pretend_smi.c)
    target_compile_definitions(pretend-smi${rocm} PRIVATE ROCM${rocm})
    set_target_properties(pretend-smi${rocm} PROPERTIES OUTPUT_NAME rocm_smi64
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/smi${rocm})
  endforeach()

  skgemm_add_test(test_clients
    SOURCES candidates_test.c command_test.c commands.c einsum_test.c examples_test.c fusion_test.c profile_test.c
            fit_test.c groups_test.c self_test_test.c timeline_test.c
            replay_test.c timing_test.c
    LIBRARIES skgemm-benchmarks skgemm-lines
    DEPENDS pretend-gpu pretend-peer skgemm-accuracy skgemm-bench skgemm-cliffs skgemm-contention
            skgemm-cycles skgemm-fit skgemm-sweep skgemm-example skgemm-gen pretend-smi5 pretend-smi6)
  target_compile_definitions(test_clients PRIVATE
    VERSION="${PROJECT_VERSION}"
    MIXED_LOG="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/bench_log/mixed.log"
    PRETEND_GPU_FOLDER="$<TARGET_FILE_DIR:pretend-gpu>"
    SMI5_FOLDER="$<TARGET_FILE_DIR:pretend-smi5>"
    SMI6_FOLDER="$<TARGET_FILE_DIR:pretend-smi6>"
    GENERATOR="$<TARGET_FILE:skgemm-gen>"
    ACCURACY="$<TARGET_FILE:skgemm-accuracy>"
    BENCH="$<TARGET_FILE:skgemm-bench>"
    CLIFFS="$<TARGET_FILE:skgemm-cliffs>"
    CONTENTION="$<TARGET_FILE:skgemm-contention>"
    CYCLES="$<TARGET_FILE:skgemm-cycles>"
    FIT="$<TARGET_FILE:skgemm-fit>"
    SWEEP="$<TARGET_FILE:skgemm-sweep>"
    EXAMPLE="$<TARGET_FILE:skgemm-example>")
  if(SKGEMM_BUILD_HIP_EXAMPLE)
    add_dependencies(test_clients hip-example)
    target_compile_definitions(test_clients PRIVATE
      HIP_EXAMPLE="${hip_example}" SIMULATOR="$<TARGET_FILE:skgemm-sim>")
  endif()
endif()
