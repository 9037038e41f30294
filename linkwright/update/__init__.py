"""What is particular to folding new rows into a master list."""
