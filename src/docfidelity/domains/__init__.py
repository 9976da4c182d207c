"""The built-in domains. Each has a module with a `DOMAIN`, and a card under cards/ that describes it."""
