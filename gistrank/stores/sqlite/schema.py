"""The tables. `{g}` stands for a generation's number."""

import string

from gistrank.records import FIELDS

APPLICATION_ID = 0x67697374  # "gist"

CATALOGUE = (
    "CREATE TABLE IF NOT EXISTS generations (number INTEGER PRIMARY KEY, record TEXT NOT NULL, live INTEGER)",
    "CREATE TABLE IF NOT EXISTS rules (number INTEGER PRIMARY KEY, rule TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
)

TOKEN_COLUMNS = ", ".join(f"{field}_tokens" for field in FIELDS)

# Our terms arrive analysed, so FTS5 must split at spaces and nowhere else.
_TOKEN_CHARACTERS = (
    string.punctuation.replace("'", "''").replace('"', '""').replace("{", "{{").replace("}", "}}")
)

GENERATION = (
    # `change` counts every write. `doc` is the change that last altered the content, and keys the rest.
    """CREATE TABLE entries_{g} (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version INTEGER NOT NULL,
        sender_versioned INTEGER NOT NULL, change INTEGER NOT NULL UNIQUE, doc INTEGER NOT NULL UNIQUE,
        live INTEGER NOT NULL, fingerprint TEXT NOT NULL, published REAL)""",
    "CREATE INDEX dates_{g} ON entries_{g} (published, doc) WHERE live",
    f"""CREATE TABLE content_{{g}} (
        doc INTEGER PRIMARY KEY, lang TEXT, url TEXT, tags TEXT, vector BLOB, {TOKEN_COLUMNS},
        prints TEXT, passage_ends TEXT, title TEXT, text TEXT, aside TEXT)""",
    "CREATE TABLE sources_{g} (doc INTEGER PRIMARY KEY, source TEXT NOT NULL, details TEXT NOT NULL)",
    "CREATE TABLE passages_{g} (doc INTEGER PRIMARY KEY, vectors BLOB NOT NULL)",
    """CREATE TABLE keywords_{g} (
        facet TEXT, value TEXT, doc INTEGER, PRIMARY KEY (facet, value, doc)) WITHOUT ROWID""",
    "CREATE INDEX document_keywords_{g} ON keywords_{g} (doc, facet, value)",
    "CREATE TABLE lengths_{g} (field TEXT PRIMARY KEY, documents INTEGER NOT NULL, tokens INTEGER NOT NULL)",
    "CREATE TABLE languages_{g} (lang TEXT PRIMARY KEY, documents INTEGER NOT NULL)",
    # The documents that have shared their `text` keyword with another, in the order in which they came to.
    "CREATE TABLE twins_{g} (number INTEGER PRIMARY KEY AUTOINCREMENT, doc INTEGER UNIQUE, text TEXT)",
    "CREATE TABLE words_{g} (word TEXT PRIMARY KEY, documents INTEGER NOT NULL) WITHOUT ROWID",
    f"""CREATE VIRTUAL TABLE postings_{{g}} USING fts5 ({TOKEN_COLUMNS},
        content = content_{{g}}, content_rowid = doc, tokenize = "ascii tokenchars '{_TOKEN_CHARACTERS}'")""",
    "CREATE VIRTUAL TABLE terms_{g} USING fts5vocab (postings_{g}, col)",
)
TABLES = (
    "terms",
    "postings",
    "lengths",
    "languages",
    "twins",
    "words",
    "keywords",
    "passages",
    "sources",
    "content",
    "entries",
)
