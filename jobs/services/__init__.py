"""What can be done with jobs. Pages and the REST API both call these."""
