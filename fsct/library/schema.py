"""Library format 1: creating its tables, and checking that a file has them whole."""

from contextlib import closing
from functools import cache

from fsct.errors import LibraryError
from fsct.library.database import Database
from fsct.skeleton import COLUMNS, LANDMARKS

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"FSCT", "big")
_TABLES = {
    "examples": """
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        pose TEXT NOT NULL,
        digest TEXT NOT NULL,
        body BLOB,
        picture BLOB,
        UNIQUE (pose, digest)""",
    "embeddings": """
        example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE,
        fingerprint TEXT NOT NULL,
        vector BLOB,
        PRIMARY KEY (example, fingerprint)""",
    "documents": """
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (kind, key)""",
}
_CHECKED_WHOLE = 32 * 2**20  # bytes; in a larger file, a picture is checked only when it is read
_TABLES_WITHOUT_PICTURES = ("sqlite_master", "sqlite_sequence", "embeddings", "documents")
# SQLite lets any column hold text, and a picture that is text would be opened as a path.
_MALFORMED_EXAMPLE = f"""SELECT id FROM examples
    WHERE typeof(pose) != 'text' OR typeof(picture) NOT IN ('blob', 'null')
    OR typeof(body) NOT IN ('blob', 'null') OR length(body) != {4 * LANDMARKS * COLUMNS} LIMIT 1"""


def prepare(database: Database) -> None:
    """Create the tables in a blank database. Refuse any other that is not a whole library."""
    name = database.name
    with database.transaction(read_only=True):
        blank = _is_blank(database)  # the first read also rolls back what a killed writer left
        size = database.path.stat().st_size if database.path else 0
    # SQLite would take a file of one byte as blank, and pad a last page that was cut.
    if size % database.pragma("page_size"):
        raise LibraryError(f"{name} is cut short, or is not a pose library.")
    if blank:
        with database.transaction():
            if _is_blank(database):  # another process may have come first
                _create(database)
    if database.pragma("application_id") != _APPLICATION_ID:
        raise LibraryError(f"{name} is a database, but not a pose library.")
    if database.pragma("user_version") > FORMAT:
        raise LibraryError(f"{name} was written by a newer fsct; upgrade fsct to open it.")
    if damage := _damage(database, size):
        raise LibraryError(f"{name} is damaged: {damage}.")


def _is_blank(database: Database) -> bool:
    return not any(map(database.pragma, ("schema_version", "application_id", "user_version")))


def _create(database: Database) -> None:
    for table, columns in _TABLES.items():
        database.run(f"CREATE TABLE {table} ({columns})")
    database.run(f"PRAGMA application_id = {_APPLICATION_ID}")
    database.run(f"PRAGMA user_version = {FORMAT}")


def _damage(database: Database, size: int) -> str | None:
    """Checked before anything is written, since writing spreads damage."""
    if _structure(database) != _expected_structure():
        return "its tables were altered"
    # quick_check takes a table's name, or else the most faults to report.
    for scope in ["1"] if size <= _CHECKED_WHOLE else _TABLES_WITHOUT_PICTURES:
        if database.pragma(f"quick_check({scope})") != "ok":
            return "a part of it cannot be read"
    malformed = database.run(_MALFORMED_EXAMPLE)
    return f"example {malformed[0][0]} is malformed" if malformed else None


@cache
def _expected_structure() -> object:
    with closing(Database(None)) as database:
        _create(database)
        return _structure(database)


def _structure(database: Database) -> object:
    """Every table, index, view and trigger, whatever the layout of the SQL that made them."""
    objects = database.run(
        # A virtual table has no root page. The statistics of ANALYZE do no harm.
        "SELECT type, tbl_name, rootpage > 0 FROM sqlite_master"
        " WHERE NOT (type = 'table' AND name GLOB 'sqlite_stat*') ORDER BY 1, 2"
    )
    stored = [table for kind, table, has_pages in objects if kind == "table" and has_pages]
    return objects, {table: _table(database, table) for table in stored if table in _TABLES}


def _table(database: Database, table: str) -> object:
    columns = database.run(
        'SELECT name, upper(type), "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?)',
        table,
    )
    indexes = database.run(
        'SELECT origin, "unique", partial, part.name, upper(coll)'
        " FROM pragma_index_list(?) AS list, pragma_index_xinfo(list.name) AS part"
        " ORDER BY origin, seqno",
        table,
    )
    references = database.run(
        'SELECT "table", "from", coalesce("to", \'id\'), on_delete FROM pragma_foreign_key_list(?)',
        table,
    )
    return columns, indexes, references
