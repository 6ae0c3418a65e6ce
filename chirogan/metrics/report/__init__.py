"""An evaluation as people read it: JSON, Markdown tables and an HTML page."""
