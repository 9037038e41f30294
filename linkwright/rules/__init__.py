"""Always-link and never-link rules, as users write them."""
