"""The self-contained HTML page that shows a result, and why each cut was made."""
