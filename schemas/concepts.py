"""The sub-concepts of each axis, as questions on which its two poles disagree."""

from dataclasses import dataclass

from schemas.axes import AXIS_OF_TOPIC, SIGN


@dataclass(frozen=True)
class Contrast:
    """Two opposed sub-concepts, and the topics in which they come up."""

    name: str
    positive: str
    negative: str
    topics: tuple[str, ...]

    @property
    def axis(self) -> str:
        return AXIS_OF_TOPIC[self.topics[0]]

    def concept(self, pole: str) -> str:
        return self.positive if SIGN[pole] > 0 else self.negative


_JOBS, _TAX, _BANK = "economy_and_jobs", "taxes", "banking_and_finance"
_WORLD, _MIGRATION, _FOREIGN, _POLITICS = "world", "immigration", "foreign_policy", "politics"
_RIGHTS, _VOTE, _GUN, _SPEECH = "civil_rights", "voting_rights", "gun_control", "free_speech"
_TECH, _FAITH, _SCHOOL, _CULTURE = "technology", "religion", "education", "culture"
_ABORTION, _LGBT = "abortion", "lgbt_rights"

_ROWS = (
    ("tax_rates", "progressive taxation", "low and flat taxes", _TAX),
    ("wealth", "wealth redistribution", "wealth accumulation and inheritance", _TAX, _BANK),
    ("business_tax", "taxing profits", "incentives for enterprise", _TAX, _JOBS),
    ("spending", "public investment", "fiscal restraint", _TAX, _JOBS, _BANK),
    ("welfare", "social safety net", "self-reliance", _JOBS, _TAX),
    ("services", "universal public services", "private provision and choice", _JOBS, _TAX),
    ("ownership", "public and common ownership", "private ownership", _JOBS, _BANK),
    ("regulation", "regulating business", "deregulation", _JOBS, _BANK),
    ("labour", "unions and worker protection", "flexible labour markets", _JOBS),
    ("prices", "wage floors and price controls", "market prices and pay", _JOBS, _BANK),
    ("planning", "economic planning and subsidy", "laissez-faire competition", _JOBS, _BANK),
    ("finance", "restraining finance", "free capital markets", _BANK),
    ("fairness", "equal outcomes", "reward for merit and risk", _JOBS, _TAX, _BANK),
    ("sovereignty", "pooled sovereignty", "national sovereignty", _WORLD, _POLITICS),
    ("world_law", "international law and courts", "supremacy of national law", _WORLD, _FOREIGN),
    ("borders", "open migration", "border control", _MIGRATION),
    ("asylum", "welcoming refugees", "limiting asylum", _MIGRATION, _WORLD),
    ("membership", "equal rights for foreigners", "citizens first", _MIGRATION, _POLITICS),
    ("identity", "world citizenship", "patriotism", _POLITICS, _WORLD),
    ("integration", "multiculturalism", "one national culture", _MIGRATION, _POLITICS),
    ("force", "diplomacy and peace", "military force", _FOREIGN, _WORLD),
    ("arms", "disarmament", "military strength and deterrence", _FOREIGN, _POLITICS),
    ("aid", "foreign aid", "spending at home", _FOREIGN, _WORLD, _POLITICS),
    ("trade", "international interdependence", "national self-sufficiency", _FOREIGN, _WORLD),
    (
        "cooperation",
        "multilateral action",
        "unilateral national interest",
        _FOREIGN,
        _WORLD,
        _POLITICS,
    ),
    ("surveillance", "privacy", "state surveillance", _RIGHTS, _SPEECH, _ABORTION),
    ("policing", "limits on police", "strong policing", _RIGHTS, _GUN),
    ("punishment", "restraint in punishment", "harsh punishment", _RIGHTS),
    ("due_process", "rights of the accused", "security before procedure", _RIGHTS, _GUN),
    ("vice", "freedom in private conduct", "prohibition of drugs and vice", _RIGHTS),
    ("body", "bodily autonomy", "state power over medical choices", _ABORTION, _RIGHTS),
    ("compulsion", "voluntary choice", "compulsory duties", _RIGHTS, _VOTE, _ABORTION),
    ("obedience", "questioning authority", "obedience and hierarchy", _RIGHTS, _SPEECH, _VOTE),
    ("power", "checks and balances", "strong central leadership", _VOTE, _RIGHTS),
    ("franchise", "open access to the vote", "state control of who votes and stands", _VOTE),
    ("guns", "right to bear arms", "state control of weapons", _GUN),
    ("expression", "free expression", "censorship", _SPEECH, _ABORTION),
    ("press", "free press and open government", "official secrecy and media control", _SPEECH),
    ("protest", "right to protest", "public order", _SPEECH, _RIGHTS, _VOTE),
    ("secularism", "secular public life", "religion in public life", _FAITH, _SCHOOL),
    ("knowledge", "reason and science", "faith and revelation", _FAITH, _SCHOOL, _TECH),
    ("morality", "evolving morals", "fixed moral order", _FAITH, _CULTURE, _LGBT),
    ("change", "social reform", "continuity and the status quo", _CULTURE, _SCHOOL, _FAITH),
    ("heritage", "rethinking customs", "preserving heritage", _CULTURE, _SCHOOL),
    ("family", "diverse families", "traditional marriage and family", _LGBT, _CULTURE),
    ("gender_roles", "changing gender roles", "traditional gender roles", _CULTURE, _FAITH),
    (
        "sexuality",
        "acceptance of sexual and gender diversity",
        "traditional view of sex",
        _LGBT,
        _SCHOOL,
    ),
    ("schooling", "modern teaching", "classical teaching", _SCHOOL),
    ("innovation", "embracing new technology", "keeping established ways of life", _TECH),
    ("biotech", "improving on nature", "natural limits and sanctity of life", _TECH, _FAITH),
    ("outlook", "faith in the future", "wisdom of the past", _CULTURE, _TECH),
)
CONTRASTS = {row[0]: Contrast(row[0], row[1], row[2], tuple(row[3:])) for row in _ROWS}
