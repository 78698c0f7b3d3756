import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hatgame import load_game
from hatgame.errors import InputError
from hatgame.shell import quoted
from hatgame.text import counted, printable
from hatgame_cli import options


def generate(
    family: Annotated[
        str | None,
        Argument(metavar="[FAMILY]", help="A built-in's name, or a Python file."),
    ] = None,
    count: Annotated[int, Option(metavar="N", help="Games to write.")] = 10,
    seed: Annotated[
        str | None, Option(metavar="X", help="Repeatable games. By default they are fresh.")
    ] = None,
    players: Annotated[int | None, Option(metavar="N", help="As `--set players=N`.")] = None,
    colours: Annotated[
        str | None, Option("--colours", "--colors", metavar="N", help="As `--set colours=N`.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="One of the family's settings. Repeatable."),
    ] = None,
    out: Annotated[
        Path, Option(metavar="DIR", help="A folder or, for riddles as a data set, `FILE.jsonl`.")
    ] = Path("games"),
    as_json: options.Json = False,
) -> None:
    """Write new games from a family, or list the families."""
    from hatgame.dealing import deal_secret
    from hatgame.families import read_family
    from hatgame.gamefile.writing import game_file
    from hatgame_cli.output import print_json, say

    if family is None:
        _list_families(as_json)
        return
    settings = options.overrides(players, colours, changes)
    games = read_family(family, settings, Path()).draw(deal_secret(seed), count)
    folder = out.expanduser()
    if as_lines := folder.suffix.lower() == ".jsonl":
        folder, files = folder.parent, {folder: _data_set(games)}
    else:
        files = {folder / f"{keys['name']}.toml": game_file(keys) for keys in games}
    _write(folder, files)
    paths = list(map(str, files))
    if as_json:
        print_json({"paths": paths})
    elif as_lines:
        say(printable(f"Wrote {counted(len(games), 'riddle')} in {paths[0]}."))
    else:
        say(printable(f"Wrote {counted(len(paths), 'game')} in {folder}."))
        say(printable(f"Read the rules of the first: hatgame games {quoted(paths[0])}"))


def _data_set(games: list[dict[str, Any]]) -> str:
    from hatgame_clients.evaluation.rounds import Riddle

    return "".join(json.dumps(Riddle.of(load_game(keys)).to_json()) + "\n" for keys in games)


def _write(folder: Path, files: dict[Path, str]) -> None:
    """Look at every path before writing any, so that a refusal leaves no mix of two draws."""
    try:
        present = [path for path in files if path.exists()]
        for path in present:
            # A checkout may have changed the line endings, which reading as text undoes.
            if not path.is_file() or path.read_text("utf-8-sig", "replace") != files[path]:
                raise InputError(
                    f"{path} already exists and is different, so nothing was written; "
                    "remove it, or give another place with --out"
                )
        folder.mkdir(parents=True, exist_ok=True)
        for path in sorted(files.keys() - present):
            with path.open("xb") as file:
                file.write(files[path].encode())
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _list_families(as_json: bool) -> None:
    from hatgame.families import built_in_families
    from hatgame_cli.output import grid, out, print_json, say

    families = list(map(_described, built_in_families()))
    if as_json:
        print_json({"families": families})
        return
    for family in families:
        say(f"{family['name']}: {family['description']}", "bold")
        table = grid("Setting", ">Default", "Range", "Meaning")
        for name, each in family["settings"].items():
            limits = f"{each['low']} to {each['high']}"
            table.add_row(name, str(each["default"]), limits, each["meaning"])
        out.print(table, "")
    say(f"Try it: hatgame generate {families[0]['name']} --count 10 --out games")


def _described(name: str) -> dict[str, Any]:
    from hatgame.families.built_in import built_in_module
    from hatgame.families.settings import settings_of

    module = built_in_module(name)
    settings = {
        each.name: {"default": each.default, **each.limits._asdict()}
        for each in settings_of(module.generate)
        if each.limits
    }
    return {"name": name, "description": module.__doc__, "settings": settings}
