"""The Streamlit parts from which the pages are built."""
