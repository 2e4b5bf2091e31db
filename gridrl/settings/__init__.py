"""Everything that a link or a lesson can set, and the work that it asks for. No Streamlit."""
