"""What can be done with datasets. Pages and the REST API both call these."""
