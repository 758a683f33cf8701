from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from audit.report import blocks as b
from audit.report.markdown import render

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|#~&!-+=:. a1\n", "&lt;", "[+0.10, -0.20]", "<b>", "```", "1.", "---"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


def parse(text):
    blocks = [
        b.Heading(text),
        b.Paragraph(text),
        b.Bullets([text]),
        b.Table([text, text], [[text, text]]),
    ]
    return PARSER.parse(render(b.Document(text, text, blocks)))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(texts)
def test_any_text_comes_back_from_a_markdown_parser_as_that_text(text):
    tokens = parse(text)
    assert [token.type for token in tokens] == [token.type for token in parse("plain")]
    for token in tokens:
        if token.type == "inline":
            assert [(c.type, c.content) for c in token.children] == [
                ("text", " ".join(text.split()))
            ]


def test_a_prompt_cannot_close_its_own_code_block():
    prompt = "```\n# Not a heading\n````"
    tokens = PARSER.parse(render(b.Document("Title", "Subtitle", [b.Code("Prompt", prompt)])))
    assert (tokens[-1].type, tokens[-1].content) == ("fence", prompt + "\n")
