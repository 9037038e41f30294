"""Data quality and rule mining. `columns` measures each column, `rules` finds what the rows follow, and
`findings` holds both by row number and turns them into tables."""
