"""TVM objects in gdb. Runs in gdb's own Python, which may be as old as 3.8.

commands   what the user types, and what is printed
paths      the syntax of X.a[0]["key"]
lookup     from that text to a value, through roots (the C expression) and members (the steps after it)
ffi        objects of a TVM with tvm-ffi reflection, described by type_table
legacy     objects of an older TVM
calls      the only module that runs code in the program
"""
