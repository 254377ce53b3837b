"""Everything in public_surface.txt is a promise: a release may add lines, but not change or remove one.

After adding to the surface, run this file as a module to write the list again.
"""

import importlib
import inspect

import click
import msgspec

from parlour import cli
from parlour.tests.support import ROOT

LIST = ROOT / "tests/public_surface.txt"
LOWDIE = ["bot", "conversation", "messages", "module", "retry", "screen", "squares"]
MODULES = ["actors", "actors.remote", "actors.storage", "actors.testing", "supervision", "games.wording"]
MODULES += [f"games.lowdie.{name}" for name in LOWDIE]


def parameters(function):
    def spelt(parameter):
        default = parameter.default
        if default is not parameter.empty and not isinstance(default, int | float | str | tuple | None):
            default = Ellipsis
        return parameter.replace(annotation=parameter.empty, default=default)

    kept = [
        spelt(p) for p in inspect.signature(function).parameters.values() if p.name not in ("self", "cls")
    ]
    return str(inspect.Signature(kept)).replace("Ellipsis", "...")


def members(name, kind):
    if issubclass(kind, msgspec.Struct):
        yield f"{name}({', '.join(kind.__struct_fields__)})"
    else:
        yield name + (parameters(kind.__init__) if inspect.isfunction(vars(kind).get("__init__")) else "")
    for member, value in vars(kind).items():
        if not member.startswith("_") and member not in getattr(kind, "__struct_fields__", ()):
            is_method = inspect.isfunction(value) or isinstance(value, classmethod | staticmethod)
            yield f"{name}.{member}{parameters(getattr(kind, member)) if is_method else ''}"


def surface():
    for short in MODULES:
        module = importlib.import_module(f"parlour.{short}")
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isclass(value) and value.__module__.startswith("parlour"):
                yield from members(f"{short}.{name}", value)
            else:
                yield f"{short}.{name}{parameters(value) if inspect.isfunction(value) else ''}"
    for program in (cli.cutiebomb, cli.lowdie, cli.parlour):
        for name, command in program.commands.items():
            for option in command.params:
                flag = option.opts[0] if isinstance(option, click.Option) else option.name.upper()
                yield f"$ {program.name} {name} {flag}"


def test_the_public_surface_is_as_listed():
    assert sorted(surface()) == LIST.read_text().splitlines(), f"see {__file__}"


if __name__ == "__main__":
    LIST.write_text("".join(f"{line}\n" for line in sorted(surface())))
