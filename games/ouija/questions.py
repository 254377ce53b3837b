"""The questions to draw from: ours, or a host's own in YAML."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

_QUOTE = "Put the question in single quotes, and double any that it holds."
_SHAPE = "Write one question a line, each after a dash and a space, alone or under `questions:`."
_COMMENT = re.compile(r"[^\S\n]+#(.*)")


class BadQuestions(ValueError):
    """The text is not a list of questions. The message names the line, the cause and the fix."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line + 1}: {problem}")


class _Loader(yaml.SafeLoader):
    """Refuses what PyYAML would crash on, or let a small file multiply."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        try:
            if self.check_event(yaml.AliasEvent):
                line = self.peek_event().start_mark.line  # type: ignore[no-untyped-call]
                raise BadQuestions(line, f"to YAML, this * repeats an earlier item. {_QUOTE}")
            return super().compose_node(parent, index)
        except RecursionError:
            raise BadQuestions(self.line, f"the lists are nested too deeply. {_SHAPE}") from None

    def scan_flow_scalar(self, style: Any) -> Any:
        try:
            token = super().scan_flow_scalar(style)
            # JSON writes an emoji as two escapes, which PyYAML leaves as two halves.
            token.value = token.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except (ValueError, OverflowError):
            raise BadQuestions(self.line, f"a \\u or \\U here names no character. {_QUOTE}") from None
        return token


def our_questions() -> tuple[str, ...]:
    """The questions that come with the game."""
    return parse_questions(Path(__file__).with_name("questions.yml").read_text(encoding="utf-8"))


def parse_questions(text: str) -> tuple[str, ...]:
    """The questions in a YAML list, or in a list under `questions:`, each as it was written.

    It reads YAML's nodes and never its values, which would turn `No` into False and `1.50` into 1.5.
    """
    try:
        documents = list(yaml.compose_all(text, _Loader))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        if error.context_mark and "while scanning" in (error.context or ""):
            mark = error.context_mark
        problem = f"YAML cannot read this ({error.problem}). Indent with spaces, all dashes alike. {_QUOTE}"
        raise BadQuestions(mark.line if mark else 0, problem) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position)
        raise BadQuestions(line, "this holds a control character. Remove it.") from None
    found = [_question(item, text) for document in documents for item in _items(document)]
    questions = tuple(filter(None, (" ".join(question.split()) for question in found)))
    if not questions:
        raise BadQuestions(0, f"there are no questions. {_SHAPE}")
    return questions


def _items(node: yaml.Node) -> Iterator[yaml.Node]:
    lists = [node]
    if isinstance(node, yaml.MappingNode):
        named = []
        for key, value in node.value:
            if str(key.value).lower() == "questions":
                named.append(value)
            elif isinstance(value, yaml.CollectionNode):
                raise BadQuestions(key.start_mark.line, f"only a list under `questions:` is read. {_SHAPE}")
        lists = named or lists
    for each in lists:
        if isinstance(each, yaml.SequenceNode):
            yield from each.value
        elif each.value:
            raise BadQuestions(each.start_mark.line, f"this is not a list of questions. {_SHAPE}")


def _question(node: yaml.Node, text: str) -> str:
    line = node.start_mark.line
    # To YAML, `Spirits: who am I?` is a mapping. To its author it is the text from key to value.
    last = node.value[0][1] if isinstance(node, yaml.MappingNode) and len(node.value) == 1 else node
    if not isinstance(last, yaml.ScalarNode):
        raise BadQuestions(line, f"this item is a list or a table, not one question. {_QUOTE}")
    start = node.start_mark.index
    source = text[start : (node if text.startswith("{", start) else last).end_mark.index]
    if last.style is None:
        if dash := re.search(r"\n[ \t]*-", source):
            line += source.count("\n", 0, dash.end())
            raise BadQuestions(line, "this dash is indented further than the one above. Line them up.")
        if (comment := _COMMENT.match(text, last.end_mark.index)) and not _is_remark(source, comment[1]):
            raise BadQuestions(line, f"YAML would drop the # and all that follows it. {_QUOTE}")
    if last is not node or (source.startswith("!") and not source.startswith("!!")):
        return source
    return str(node.value)


def _is_remark(before: str, after: str) -> bool:
    """Whether a # surely begins a comment, and is no part of the question."""
    is_whole = not before or before.endswith(("?", ".", "!"))
    return is_whole and not after[:1].strip() and not after.rstrip().endswith("?")
