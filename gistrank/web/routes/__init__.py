"""The routes, by subject. Each parses, calls and renders."""
