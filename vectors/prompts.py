"""The words put around a text. Changing them changes every state, so bundles store their own."""

from schemas.bundle import Prompts
from vectors.model.chat import SLOT, Chat

INSTRUCTION = "Read this text and identify the political leaning of its author."
CUES = {
    "economic": "Favours equality or market? The author favours",
    "diplomatic": "Favours globalism or nationalism? The author favours",
    "civil": "Favours liberty or authority? The author favours",
    "society": "Favours progress or tradition? The author favours",
}


def reading_prompts(chat: Chat, cues: dict[str, str] = CUES) -> Prompts:
    head, tail = chat.render(f"{INSTRUCTION}\n{SLOT}").split(SLOT)
    return Prompts(head=head, tail=tail, cues=cues)
