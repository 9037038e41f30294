"""The pages for requests about a person, and for retention."""
