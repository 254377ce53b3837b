import pytest

from parlour.games.ouija.questions import BadQuestions, our_questions, parse_questions
from parlour.tests.support import ROOT


def test_we_ship_a_hundred_different_questions():
    questions = our_questions()
    assert len(set(questions)) == len(questions) == 100
    assert all(question.endswith("?") for question in questions)


@pytest.mark.parametrize(
    "text",
    [
        "- Who?\n- Why?\n",
        "questions:\n  - Who?\n  - Why?",
        "# Ours\ntitle: Party\nQuestions:\n- Who?  # the first\n-\n\n- 'Why?'\n",
        '["Who?", "Why?"]',
        "---\n- Who?\n---\n- Why?\n---\n",
        "questions:\n- Who?\nquestions:\n- Why?\n",
    ],
)
def test_a_list_is_read_alone_or_under_its_key(text):
    assert parse_questions(text) == ("Who?", "Why?")


@pytest.mark.parametrize(
    "question",
    [
        "No",
        "null",
        "~",
        "1.50",
        "007",
        "12:30",
        "2024-01-02",
        "Spirits: who am I?",
        "Finish this:",
        'Say: "boo"',
        "!wow why?",
        "¿Qué?",
        "C# or F#?",
    ],
)
def test_an_item_is_the_text_that_was_written(question):
    assert parse_questions(f"- {question}\n- Next?\n") == (question, "Next?")


def test_an_emoji_that_json_wrote_as_two_escapes_is_one_character():
    assert parse_questions('["Who is \\ud83d\\udc7b?"]') == ("Who is 👻?",)


def test_a_question_may_span_lines():
    assert parse_questions("- Who\n  goes?\n- >\n  What\n  now?\n") == ("Who goes?", "What now?")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "line 1: there are no questions"),
        ("questions:\n", "line 1: there are no questions"),
        ("Who?\nWhy?\n", "line 1: this is not a list"),
        ("preguntas:\n- Who?\n", "line 1: only a list under `questions:`"),
        ("questions:\n- Who?\nmore questions:\n- Why?\n", "line 3: only a list under `questions:`"),
        ('- Who?\n- "Tea" or coffee?\n', "line 2: YAML cannot read"),
        ("- Who?\n- 'Why?\n- How?\n", "line 2: YAML cannot read"),
        ("- Who?\n- Who is #1?\n", "line 2: YAML would drop the #"),
        ("- Who is # 1 here\n", "line 1: YAML would drop the #"),
        ("- Who wins? #1 or #2\n", "line 1: YAML would drop the #"),
        ("- Is Mr. # 1 here?\n", "line 1: YAML would drop the #"),
        ("- #1 or #2?\n- Why?\n", "line 1: YAML would drop the #"),
        ("- Who?\n  - Why?\n", "line 2: this dash is indented"),
        ("- Who?\n- text: Why?\n  by: Ann\n", "line 2: this item is a list or a table"),
        ("- [Who, Why]\n", "line 1: this item is a list or a table"),
        ("- &a [*a]\n", r"line 1: to YAML, this \* repeats"),
        ("- &a Who?\n- Spirits: *a\n", r"line 2: to YAML, this \* repeats"),
        ('- Who?\n- "\\ud83d"\n', "line 2: .* names no character"),
        ('- Who?\n- "\\UFFFFFFFF"\n', "line 2: .* names no character"),
        ("- Who?\n- Why\x07?\n", "line 2: this holds a control character"),
        pytest.param("- Why?\n" + "- " * 2000 + "Who?", "line 2: .* nested too deeply", id="nested"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_line(text, complaint):
    with pytest.raises(BadQuestions, match=complaint):
        parse_questions(text)


def test_the_manuals_example_reads_as_it_says():
    example = (ROOT / "docs/ouija.md").read_text(encoding="utf-8").split("```yaml")[1].split("```")[0]
    assert parse_questions(example)[1:] == ("No", "Spirits: who am I?", "Who is #1?", '"Tea" or coffee?')
