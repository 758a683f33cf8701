"""`polivec dataset`: build, validate, describe and publish contrastive pairs."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from polivec.shipped import DATASET
from schemas.errors import InputError
from schemas.text import printable

app = typer.Typer(help="Build, check and publish the dataset.", no_args_is_help=True)

Folder = Annotated[
    Path, Argument(help="A dataset folder. Default: the shipped polivec/4d.", show_default=False)
]


# Typer takes each option as a parameter; the work itself takes them grouped.
@app.command()
def build(
    model: Annotated[str | None, Option(help="The model that writes the pairs.")] = None,
    base_url: Annotated[
        str | None, Option(help="An OpenAI-compatible endpoint. Its key is OPENAI_API_KEY.")
    ] = None,
    events: Annotated[
        Path | None, Option(help="Your own headlines and their topics: CSV, TSV or JSON Lines.")
    ] = None,
    pairs: Annotated[
        Path | None, Option("--import", help="Add pairs written elsewhere, and call no model.")
    ] = None,
    output: Annotated[Path, Option(help="The dataset folder to make or add to.")] = Path("dataset"),
    topic: Annotated[str | None, Option(help="The topic of records that name none.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Use only the first N events.")] = None,
    pairs_per_event: Annotated[int, Option(min=1, help="Pairs to plan for each event.")] = 5,
    concurrency: Annotated[int, Option(min=1, help="Requests in flight at once.")] = 4,
    attempts: Annotated[int, Option(min=1, help="Replies to pay for a pair, at most.")] = 3,
    max_tokens: Annotated[int, Option(min=1, help="The longest reply, with any reasoning.")] = 1024,
    dry_run: Annotated[bool, Option("--dry-run", help="Count; send and write nothing.")] = False,
) -> None:
    """Generate or import pairs. Only adds to the output; run it again to resume."""
    if output.resolve().is_relative_to(DATASET.resolve()):
        raise InputError("That is the shipped dataset. Copy it, and name the copy with --output.")
    if pairs and (model or events or base_url or limit):
        raise InputError("--import calls no model. Drop --model, --base-url, --events and --limit.")
    if not (pairs or model or dry_run):
        raise InputError("Name the model that writes the pairs with --model, or use --import.")

    from dataset_builder import build as builder
    from dataset_builder.generate import Endpoint
    from dataset_builder.inputs import read_events
    from dataset_builder.plan import plan
    from dataset_builder.store import EVENTS

    if pairs:
        new, held = builder.import_pairs(pairs, output, topic, dry_run)
        verb = "Would add" if dry_run else "Added"
        print(f"{verb} {new:,} pairs to {output}; {held:,} were there already.")
        return
    requests = list(plan(read_events(events or DATASET / EVENTS, topic)[:limit], pairs_per_event))
    endpoint = Endpoint(model or "", base_url, concurrency, max_tokens, attempts)
    if dry_run:
        cost = builder.estimate(requests, endpoint, output)
        print(
            f"{cost.requests:,} requests to send, of {cost.planned:,} planned: about "
            f"{cost.prompt_tokens:,} prompt tokens and {cost.completion_tokens:,} completion "
            "tokens, without retries or reasoning."
        )
        return
    built = builder.build(requests, endpoint, output)
    replies = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(built.replies.items()))
    print(f"{built.done:,} of {built.planned:,} planned pairs are written, in {output}.")
    print(f"Replies in this run: {replies or 'none'}.")
    print(f"Tokens: {built.prompt_tokens:,} prompt, {built.completion_tokens:,} completion.")
    if built.set_aside:
        print(f"Set aside {built.set_aside:,} pairs; {output / builder.SET_ASIDE} says why.")


@app.command()
def validate(folder: Folder = DATASET) -> None:
    """List every failure with its row. Exits with 2 if there is any."""
    from dataset_builder.store import version
    from dataset_builder.validate import validate as find_failures

    failures = find_failures(folder)
    for failure in failures:
        print(failure)
    if failures:
        raise InputError(f"{folder} is not valid. Mend the failures listed ({len(failures):,}).")
    print(printable(f"{folder} is valid (version {version(folder)})."))


@app.command()
def stats(
    folder: Folder = DATASET,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Count the data, and measure the shortcuts that a probe could learn."""
    from cards.templates import percent
    from dataset_builder.stats import stats as measure

    found = measure(folder)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    lines = [
        f"Version {found['version']}: {found['statements']:,} statements, {found['pairs']:,} pairs "
        f"({found['cross_pressured_pairs']:,} cross-pressured), {found['events']:,} events, "
        f"{found['concepts']} concepts\n"
    ]
    for title, counts in (found["rows"] | found["statements_by"]).items():
        lines.append(f"{title:9}" + ", ".join(f"{name} {n:,}" for name, n in counts.items()))
    lines.append("")
    for check in found["checks"]:
        value, limit = check["value"], check["limit"]
        note = f"  ({'OVER ' if (value or 0) > limit else ''}limit {limit:.1%})" if limit else ""
        lines.append(f"{check['title']:50}{percent(value):>6}{note}")
    print(printable("\n".join(lines)))


@app.command()
def card(folder: Folder = DATASET) -> None:
    """Write the folder's README.md again from its data."""
    from dataset_builder.publish import CARD, refresh_card

    if not refresh_card(folder):
        raise InputError(f"{folder} has no rows, or a {CARD} of your own. Move that away first.")
    print(f"Wrote {folder / CARD}.")


@app.command()
def push(
    namespace: Annotated[str, Option(help="Your user or organisation on the Hub.")],
    folder: Folder = DATASET,
    name: Annotated[
        str | None, Option(help="The repository's name. Default: the folder's.")
    ] = None,
    private: Annotated[bool, Option("--private", help="Make a new repository private.")] = False,
) -> None:
    """Validate, then publish data and card in one commit, in place of the repository's files."""
    from dataset_builder.publish import push as publish

    print(publish(folder, f"{namespace}/{name or folder.resolve().name}", private))
