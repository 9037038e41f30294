"""The forms of the job pages. The wizard has its own, in `jobs.wizard`."""
