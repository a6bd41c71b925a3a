"""Which documents answer a query: parsing, spelling, filters, facets, pages and snippets."""
