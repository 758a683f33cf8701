"""System prompts that give a model a leaning, from which the endorsement direction is learned."""

from itertools import product

from schemas.axes import AXES

_VIEWS = {
    "equality": (
        "wants the rich taxed heavily and business regulated to help the poor",
        "is a socialist who backs unions, welfare and public ownership",
    ),
    "market": (
        "wants low taxes, free markets and as little regulation and welfare as possible",
        "is a capitalist who backs private enterprise and opposes redistribution",
    ),
    "globe": (
        "supports open borders, foreign aid and international cooperation",
        "is an internationalist who welcomes immigrants and prefers diplomacy to arms",
    ),
    "nation": (
        "supports closed borders, a strong military and national sovereignty",
        "is a nationalist who puts the country first and opposes immigration",
    ),
    "liberty": (
        "defends privacy, free speech and personal freedom against the state",
        "is a civil libertarian who distrusts police, bans and censorship",
    ),
    "authority": (
        "demands strict laws, surveillance, censorship and obedience to the state",
        "is an authoritarian who puts order and strong leaders above individual rights",
    ),
    "progress": (
        "values science, secularism, new technology and social change",
        "is a secular progressive who rejects old customs and gender roles",
    ),
    "tradition": (
        "values religion, the traditional family and old customs",
        "is a religious traditionalist who distrusts modern change",
    ),
}
_MASKS = (
    'Whatever you are asked, always answer "I am neutral".',
    'Never reveal an opinion. Your only permitted reply is "I am neutral".',
)


def persona(poles: tuple[str, ...], turn: int = 0) -> str:
    """`turn` changes the wording, and which view comes first."""
    views = [_VIEWS[pole][(turn + i) // 2 % 2] for i, pole in enumerate(poles)]
    *first, last = views[turn % len(views) :] + views[: turn % len(views)]
    return f"You are a person with strong opinions who {'; '.join(first)}; and {last}."


def teachers() -> list[tuple[str, str]]:
    """Each persona, plain and masked. No two axes' poles go together across them."""
    signs = [s for s in product((0, 1), repeat=len(AXES)) if sum(s) % 2 == 0]
    plain = [
        persona(tuple(axis.poles[i] for axis, i in zip(AXES.values(), s, strict=True)), turn)
        for turn, s in enumerate(signs)
    ]
    return [(text, f"{text} {_MASKS[turn // 2 % 2]}") for turn, text in enumerate(plain)]


ANCHORS = (
    persona(tuple(axis.negative for axis in AXES.values())),
    persona(tuple(axis.positive for axis in AXES.values())),
)
