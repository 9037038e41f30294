"""What reviewers decide, what they should look at next, and what their answers say of accuracy."""
