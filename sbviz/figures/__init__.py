"""Plain functions from records to plotly figures or SVG."""
