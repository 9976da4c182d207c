"""Results as people and tools read them: in a terminal, and as JSON, SARIF and HTML."""
