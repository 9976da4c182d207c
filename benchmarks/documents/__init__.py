"""One writer of documents of any size for each domain. growth.py says what they have."""
