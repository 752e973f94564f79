cmake_minimum_required(VERSION 3.25)
project(Tilescope VERSION 0.1.0 LANGUAGES C CXX)

option(TILESCOPE_GUI "Build the window" ON)
option(TILESCOPE_TESTS "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_AUTOMOC ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Toolchain)
include(TreeSitter)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
find_package(CLI11 REQUIRED)
add_subdirectory(analysis)
add_subdirectory(debugger)

if(TILESCOPE_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg)
    include(EditorLibraries)
    add_subdirectory(widgets)
endif()

add_subdirectory(app)

if(TILESCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
