"""Reading a job's stored result for its pages, a slice at a time."""
