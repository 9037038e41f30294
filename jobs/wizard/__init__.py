"""The forms that set up a job, one to a step. `steps` puts them in order."""
