-- Sessions that were erased, so that a merge or an import does not bring them back.
CREATE TABLE forgotten (
    uuid TEXT PRIMARY KEY
) WITHOUT ROWID;
