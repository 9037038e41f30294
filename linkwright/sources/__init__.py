"""A job's rows, ids, fingerprints, truth and decisions."""
