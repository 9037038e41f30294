"""The Linkwright engine: record linkage over files or DataFrames, with no web server needed."""
