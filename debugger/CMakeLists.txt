# As in analysis/, each layer names those that it may include from.

tilescope_layer(launch tilescope_runtime)
tilescope_layer(engine tilescope_launch)
tilescope_layer(gdb tilescope_engine)
tilescope_resources(tilescope_gdb gdb "${CMAKE_CURRENT_SOURCE_DIR}/gdb/commands" *.py)
tilescope_layer(debugpy tilescope_engine)
tilescope_layer(session tilescope_gdb tilescope_debugpy)
