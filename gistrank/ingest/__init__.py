"""From files and records to enriched documents."""
