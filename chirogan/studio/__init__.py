"""`chirogan studio`: a local page on Gradio, over the Python API."""
