cmake_minimum_required(VERSION 3.20)
project(follow CXX)

set(SDL_SOURCE "${CMAKE_CURRENT_LIST_DIR}/../.." CACHE PATH "The checkout of SDL")
find_library(SDL_LIBRARY sdl_lang HINTS "${SDL_SOURCE}/target/release" REQUIRED)

add_executable(follow follow.cpp)
target_compile_features(follow PRIVATE cxx_std_17)
target_include_directories(follow PRIVATE "${SDL_SOURCE}/crates/sdl-c/include" "${SDL_SOURCE}/crates/sdl-plugin/include")

# The static library needs these two as well.
find_package(Threads REQUIRED)
target_link_libraries(follow PRIVATE "${SDL_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS})
