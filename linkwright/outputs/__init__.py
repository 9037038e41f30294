"""What users take away besides the merged list: households, a mailing file, a merge plan and the like."""
