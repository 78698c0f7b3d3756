"""The ways to write each call in words. People at a terminal and language models share them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from hatgame import Game
from hatgame.calls import Heard
from hatgame.compiled import compiled
from hatgame.formulas.kinds import Kind
from hatgame.text import fold
from hatgame.view import Call
from hatgame.words import call_in_words, value_in_words

Words = tuple[str, ...]

BETWEEN_PARTS = r"[ ,:;/&()\[\]*_`\"']"
_PARTING = re.compile(rf"{BETWEEN_PARTS}+(?:and )?")


def plainly(text: str) -> str:
    """Fold a text, and spell its apostrophes and minus signs as a keyboard does."""
    return fold(text).replace("\u2019", "'").replace("\u2212", "-")


class Spellings:
    def __init__(self, game: Game) -> None:
        self.parts: set[str] = set()
        """The names of the guesses or, where those are lists, of their items."""
        self.most_parts = 1
        self._game = game
        self._exact: dict[str, list[Call]] = defaultdict(list)
        self._folded: dict[str, list[Call]] = defaultdict(list)
        self._listed: dict[Words, list[Call]] = defaultdict(list)
        self._words: dict[Call, Words] = {}
        for guess in game.calls.values:
            self._learn(guess)
        # "blue red" is as good as "red blue", unless the order ever tells two guesses apart.
        unordered = {tuple(sorted(words)): guesses for words, guesses in self._listed.items()}
        self._unordered = unordered if len(unordered) == len(self._listed) else {}

    def meant_by(self, text: str) -> list[Call]:
        """List the calls that a text spells in full. Several do only if their names are alike."""
        text, folded = text.strip(), plainly(text)
        if folded == "pass" and (self._game.may_pass or folded not in self._folded):
            return [None]
        if re.fullmatch(r"[+-]?(?:[0-9]{1,19}|[0-9]{1,3}(?:,[0-9]{3}){1,6})", folded):
            folded = folded if self._listed else str(int(folded.replace(",", "")))
        words = _words_in(folded)
        found = self._exact.get(text) or self._folded.get(folded) or self._listed.get(words)
        return found or self._unordered.get(tuple(sorted(words)), [])

    def begun_by(self, text: str, guess: Call) -> bool:
        """Whether a text is short for a guess, as "r" is for red, and "ju 16" for (July, 16)."""
        typed = _words_in(plainly(text)) if isinstance(guess, tuple) else (plainly(text),)
        words = self._words[guess]
        # A number is never cut short: 1 is not the start of 15.
        return len(typed) == len(words) and all(
            start == word or (start and word.startswith(start) and not start[-1].isdigit())
            for start, word in zip(typed, words, strict=True)
        )

    def _learn(self, guess: Call) -> None:
        game, written = self._game, json.dumps(guess, ensure_ascii=False)
        name = call_in_words(game, guess)
        for text in {name, written}:
            self._exact[text].append(guess)
        if isinstance(guess, tuple) and guess:
            parts = [*map(plainly, self._items(guess, compiled(game).guess_kind))]
            self.most_parts = max(self.most_parts, len(parts))
            self._words[guess] = _words_in(plainly(name))
            for words in {self._words[guess], _words_in(plainly(written))}:
                self._listed[words].append(guess)
        else:
            self._words[guess] = (name := plainly(name),)
            parts = [name, name.replace("grey", "gray").replace("colour", "color")]
            parts += [written] * isinstance(guess, bool)
            for text in {*parts, plainly(str(guess))}:
                # A guess's own name comes before another's American spelling.
                rivals = self._folded[text]
                if text == name:
                    rivals[:] = [each for each in rivals if self._words[each] == (name,)]
                if text == name or not rivals:
                    rivals.append(guess)
        self.parts.update(filter(None, parts))

    def _items(self, value: Call, kind: Kind) -> Iterator[str]:
        if isinstance(value, tuple):
            for place, item in enumerate(value):
                yield from self._items(item, kind.at(place))
        else:
            yield value_in_words(self._game, value, kind)


spellings_of = lru_cache(maxsize=8)(Spellings)


def objection(game: Game, seat: int, call: Call, heard: Heard) -> str | None:
    """Say why a call that was understood is not legal, if it is not."""
    if game.calls.allows(seat, call, heard):
        return None
    if call is None:
        return f"seat {seat} may not pass"
    if game.allows(seat, call):
        return f"{call_in_words(game, call)} has been guessed already"
    return f"seat {seat} may not guess {call_in_words(game, call)}"


def _words_in(text: str) -> Words:
    return tuple(filter(None, _PARTING.split(text)))
