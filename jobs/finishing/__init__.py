"""From links to a finished list: accuracy, costs, the merged list, the report and updates."""
