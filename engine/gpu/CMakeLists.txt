# Both drivers are opened at run time, so only OpenCL's headers are needed.
find_path(MINSALT_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

target_sources(minsalt_engine PRIVATE
  caching_device.cpp cuda_driver.cpp device_feeder.cpp device_pool.cpp device_registry.cpp
  device_selection.cpp gpu_scanner.cpp opencl_driver.cpp)
target_include_directories(minsalt_engine SYSTEM PRIVATE "${MINSALT_OPENCL_INCLUDE_DIR}")
target_link_libraries(minsalt_engine PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(minsalt_engine PRIVATE MINSALT_CUDA=$<BOOL:${MINSALT_CUDA}>)
