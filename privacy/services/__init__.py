"""Finding, exporting and erasing one person, and letting old uploads and jobs expire."""
