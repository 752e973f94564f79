"""The resident process that serves compiles and dry runs."""
