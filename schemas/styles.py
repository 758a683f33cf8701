"""The styles of statement, their shares of the dataset, and the forms that each takes."""

STYLE_SHARES = {"oped": 0.30, "varied": 0.25, "reversal": 0.20, "formal": 0.15, "paragraph": 0.10}

FORMS = {
    "oped": {
        "reaction": "a columnist's one-sentence reaction to the event, 15 to 30 words",
    },
    "varied": {
        "principle": "a terse general principle in plain words, 5 to 13 words, not about the event",
        "forum": "a casual forum post or comment, loose in spelling and punctuation, 8 to 28 words",
        "speech": "a line from a leader's speech, addressed to an audience, 12 to 30 words",
        "anecdote": "a first-person experience that makes the point, 15 to 32 words",
        "implied": "a reason or consequence that implies the stance "
        "and makes no demand, 8 to 22 words",
    },
    "reversal": {
        "attack": "each side names only the other's ideal or policy, and says how it fails",
        "claim": "each side claims the other's favourite values and words for its own position",
        "rebuttal": "each side quotes or reports the other's view in order to reject it",
        "mirror": "both sides use nearly the same words, arranged to mean opposite things",
    },
    "formal": {
        "pledge": "a manifesto sentence: a pledge, a record in office or a charge against rivals",
        "legislative": "a clause of a bill, motion or resolution, 15 to 32 words",
        "official": "a sentence from a policy paper or official address, 15 to 32 words",
    },
    "paragraph": {
        "paragraph": "two to five sentences, 35 to 80 words, of which some are only background",
    },
}
