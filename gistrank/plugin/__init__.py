"""How is someone else's index served? By enrichment in place, and through a proxy."""
