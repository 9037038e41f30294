"""Charts as plotly figures: JSON-able values with `data`, `layout` and `config`, for `Plotly.newPlot`."""
