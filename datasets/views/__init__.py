"""The pages of datasets, and what the pages of jobs share with them."""
