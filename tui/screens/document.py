"""One document, with each passage tinted by its score."""

import json

from rich.text import Text

from audit.export import as_text
from audit.store.views import Runs
from schemas.axes import AXES
from schemas.text import excerpt
from tui import looks
from tui.listing import Listing, Row, contains, own
from tui.reader import Reader
from tui.screens.axis import AxisScreen


class DocumentScreen(AxisScreen):
    WRAP = True

    def __init__(self, reader: Reader, run: str, axis: str, doc: int, sought: str = "") -> None:
        """It opens on the first passage that holds `sought`, or else that takes a stance."""
        super().__init__(reader, run, axis, f"document {doc}")
        self.doc, self.sought = doc, sought

    @property
    def source(self) -> str:
        return f"FROM passages WHERE {self.scope} AND doc = {self.doc}"

    async def load(self) -> None:
        if self.total is None:
            wanted = contains("text", self.sought) if self.sought else "pole IS NOT NULL"
            before = f"""SELECT count(*) AS n {self.source}
                AND passage < (SELECT min(passage) {self.source} AND {wanted})"""
            self.first = (await self.reader.read(lambda runs: runs.rows(before)))[0]["n"]
        await super().load()

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        this = [self.run, self.doc]
        document = runs.rows("FROM documents WHERE run = ? AND doc = ?", this)
        about = []
        for record in document:
            meta = json.loads(record["meta"] or "{}")
            about += [record["source"], *(f"{k}: {as_text(v)}" for k, v in meta.items())]
            if record["not_english"]:
                about.append(f"{record['not_english']:,} passages are not English, so not scored")
        leanings = runs.rows(
            "FROM leanings WHERE run = ? AND doc = ? ORDER BY list_position(?, axis)",
            [*this, list(AXES)],
        )
        scores = Text(" · ").join(
            Text(_leaning(row), "bold" if row["axis"] == self.axis else "") for row in leanings
        )
        columns = own(["passage", "score", "pole", "relevance", "text"])
        listing = Listing(self.source, columns, "passage", lambda term: contains("text", term))
        return listing, self.lead(runs, scores, " · ".join(excerpt(a, 200) for a in about))

    def cells(self, row: Row) -> dict[str, Text]:
        tint = looks.tint(self.app.current_theme, row["pole"], row["score"])
        text = Text.assemble((as_text(row["text"]), tint), overflow="fold")
        if sought := self.choices.search or self.sought:
            text.highlight_words([sought], "bold reverse", case_sensitive=False)
        return {"passage": looks.cell(row["passage"]), **self.scored(row), "text": text}


def _leaning(row: Row) -> str:
    if row["pole"] is None:
        return f"{row['axis']}: no stance"
    return f"{row['pole'].title()} {looks.signed(row['score'])}"
