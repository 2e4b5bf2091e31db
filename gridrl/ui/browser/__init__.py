"""Our own JavaScript and CSS, and all that leans on Streamlit's or Vega's insides."""
