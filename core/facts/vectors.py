"""What each fact means, as a vector. They are derived, and a fact that lacks one waits for the encoder."""

from collections.abc import Iterable, Mapping

from core.library import Library
from core.store.database import AMONG, among
from core.store.state import get_state, set_state

_ENCODER = "fact_encoder"


def expect_vector(library: Library, fact: str, voice: str) -> None:
    library.db.run("REPLACE INTO fact_vectors (fact, voice) VALUES (?, ?)", (fact, voice))


def delete_vectors(library: Library, facts: Iterable[str]) -> None:
    library.db.run(f"DELETE FROM fact_vectors WHERE fact {AMONG}", (among(facts),))


def use_encoder(library: Library, name: str) -> None:
    """Drop the vectors that another encoder made."""
    if get_state(library.db, _ENCODER) != name:
        with library.db.write():
            library.db.run("UPDATE fact_vectors SET vector = NULL WHERE vector IS NOT NULL")
            set_state(library.db, _ENCODER, name)


def lacking_vectors(library: Library, limit: int) -> dict[str, int]:
    """The newest facts that have none, each with the number under which to store it."""
    sql = "SELECT fact, seq FROM fact_vectors WHERE vector IS NULL ORDER BY seq DESC LIMIT ?"
    return dict(map(tuple, library.db.run(sql, (limit,))))


def count_lacking(library: Library) -> int:
    return int(library.db.value("SELECT count(*) FROM fact_vectors WHERE vector IS NULL"))


def store_vectors(library: Library, vectors: Mapping[int, bytes]) -> None:
    """Each gets a new number, so that `vectors_after` finds it. One whose fact was reworded meanwhile is dropped."""
    sql = "REPLACE INTO fact_vectors (fact, voice, vector) SELECT fact, voice, ? FROM fact_vectors WHERE seq = ?"
    library.db.run_many(sql, ((vector, seq) for seq, vector in sorted(vectors.items())))


def vectors_after(library: Library, voice: str, seq: int, limit: int) -> list[tuple[int, str, bytes]]:
    """The number, fact and vector of a voice's newest vectors after `seq`, oldest first."""
    sql = """SELECT seq, fact, vector FROM fact_vectors INDEXED BY fact_vectors_by_voice
             WHERE voice = ? AND seq > ? AND vector IS NOT NULL ORDER BY seq DESC LIMIT ?"""
    return [tuple(row) for row in library.db.run(sql, (voice, seq, limit))][::-1]
