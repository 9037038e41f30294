"""Changes to anything that has an owner, and the log of them."""
