"""Reading and standardising text: words, names, addresses, dates and numbers. It knows nothing of jobs."""
