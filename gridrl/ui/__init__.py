"""The Streamlit app: its shell, its state, and the panels that the pages are made of."""
