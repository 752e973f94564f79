# The entry points are libraries with a small main each, so that tests can run them in one process.

add_library(tilescope_cli STATIC)
tilescope_sources(tilescope_cli cli protocol dap lsp)
target_link_libraries(tilescope_cli PUBLIC tilescope_debugger PRIVATE CLI11::CLI11)
target_precompile_headers(tilescope_cli REUSE_FROM tilescope_analysis)

add_executable(tilescope cli/main.cpp)
target_link_libraries(tilescope PRIVATE tilescope_cli)

if(TILESCOPE_GUI)
    add_library(tilescope_desktop STATIC)
    tilescope_sources(tilescope_desktop desktop)
    target_link_libraries(tilescope_desktop PUBLIC tilescope_widgets tilescope_cli)
    target_precompile_headers(tilescope_desktop REUSE_FROM tilescope_widgets)

    add_executable(tilescope-gui desktop/main.cpp)
    target_link_libraries(tilescope-gui PRIVATE tilescope_desktop)
endif()
