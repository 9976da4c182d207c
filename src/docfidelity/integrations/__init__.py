"""One thin module for each outside tool."""
