"""Lessons, questions, their answers and their marks. No Streamlit."""
