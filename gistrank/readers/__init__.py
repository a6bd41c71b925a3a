"""What a file holds: one module a format, in a registry, and markup as plain text."""
