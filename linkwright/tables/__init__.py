"""Reading files, profiling columns and writing tables."""
