import json
import math
from itertools import product

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from hatgame import GameError, load_game
from hatgame.dealing.space import legal_deals
from hatgame.formulas.arrays import Budget
from hatgame.knowledge.account import account_of, account_of_calls
from hatgame.knowledge.deals import DealSet, without_tops
from hatgame.knowledge.dialogue import Dialogue, every_legal_deal, plain_facts, play
from hatgame.knowledge.search import lookalikes, within_tops
from hatgame.layout import layout_of
from tests.support.dialogues import SlowDialogue
from tests.support.formula_games import playable_formula_keys
from tests.support.puzzles import DIALOGUES, puzzle

SUM = "2 * max(hats) == sum(hats)"
NOBODY = "not any(knows(i) for i in seats)"
LINE = {"players": 3, "colours": 3, "supply": [1, 1, 1], "sight": "ahead", "order": "in-turn"}


def explained(source, **changes):
    return account_of(load_game(source, **changes), 100)


def hats(where, dialogue, numbers="1..8", players=3, **more):
    keys = {"players": players, "numbers": numbers, "where": where, "dialogue": dialogue}
    return {**keys, "open_ended": True, **more}


def in_turn(passes, players=3):
    return [*(f"not knows({n % players})" for n in range(passes)), f"knows({passes % players})"]


def require_as_slowly(game, nearby):
    layout, dialogue = layout_of(game), play(game)
    deals = product(*(row.values for row in layout.rows[: layout.facts]))
    if not game.open_ended:
        deals = dialogue.left[0].values()
    left, answers = SlowDialogue(game, nearby).play(deals)
    assert [each.values() for each in dialogue.left] == left
    assert dialogue.answers == sorted(answers)
    return answers


@pytest.mark.parametrize("name", DIALOGUES)
def test_known_puzzles(name):
    account, (left, answers) = explained(puzzle(name)), DIALOGUES[name]
    assert json.loads(json.dumps(account.answers)) == answers
    assert left in (None, [account.start, *(step.remaining for step in account.steps)])
    assert account.warning is None


@st.composite
def dialogues(draw):
    keys = draw(playable_formula_keys())
    number = "x" if "unknowns" in keys else "hats[0]"
    seat = st.sampled_from(["0", "1", "players - 1", f"{number} % 2"])
    subject = st.sampled_from([number, f"{number} > 0", "x" if "unknowns" in keys else "hats"])
    claim = st.recursive(
        st.builds("knows({})".format, seat)
        | st.builds("knows({}, {})".format, seat, subject)
        | st.builds("len(could({}, {})) > 1".format, seat, subject)
        | st.sampled_from([f"{number} != 1", NOBODY]),
        lambda inner: (
            st.builds("(not {})".format, inner)
            | st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
            | st.builds("{}({}, {})".format, st.sampled_from(["sure", "knows"]), seat, inner)
            | st.builds(
                f"any(sure({{}}, {number} == v or {{}}) for v in [{number}])".format, seat, inner
            )
        ),
        max_leaves=3,
    )
    statement = claim | st.builds(dict, always=claim) | st.builds(dict, say=claim | subject)
    answer = draw(claim | st.builds("could({}, {})".format, seat, subject))
    return load_game(keys, dialogue=draw(st.lists(statement, max_size=3)), answer=answer)


@given(dialogues())
@settings(max_examples=30)
def test_dialogues_follow_the_definitions_and_each_example_fell_where_it_says(game):
    every = every_legal_deal(game).values()
    require_as_slowly(game, lambda seat, deal: every)
    left = [set(each.values()) for each in play(game).left]
    for step, before, after in zip(account_of(game, 0).steps, left, left[1:], strict=False):
        assert {each.deal for each in step.examples} <= before - after
        assert len(step.examples) == (step.ruled_out if step.ruled_out <= 8 else 3)


def own_hat(options):
    """Try each of some numbers on a seat's own hat, given the hats that it sees."""

    def nearby(seat, deal):
        seen = deal[:seat] + deal[seat + 1 :]
        return [(*deal[:seat], own, *deal[seat + 1 :]) for own in options(seen) if own > 0]

    return nearby


def sums_and_products(seat, deal):
    total, area = sum(deal), math.prod(deal)
    if seat == 0:
        return [(x, total - x) for x in range(2, total // 2 + 1)]
    return [(x, area // x) for x in range(2, math.isqrt(area) + 1)]


SMALL = own_hat(lambda seen: range(1, 2 * sum(seen) + 9))
FACTORS = own_hat(lambda seen: {math.prod(seen), max(seen) // min(seen)} - {1})
PRODUCT = "any(hats[i] == hats[i - 1] * hats[i - 2] for i in seats)"
SUM_AND_PRODUCT = {
    **{
        "players": 2,
        "unknowns": {"x": "2..14", "y": "2..14"},
        "where": "x < y",
        "open_ended": True,
    },
    "told": ["x + y", "x * y"],
    "dialogue": ["sure(0, not knows(1, x))", "knows(1, x)", "knows(0, x)"],
}
POWERS = SUM_AND_PRODUCT | {"where": "y == 2**x", "told": "x // 2", "dialogue": ["not knows(0, y)"]}


@pytest.mark.parametrize(
    ("keys", "nearby"),
    [
        (hats(SUM, in_turn(5)), SMALL),
        (hats(SUM, [NOBODY, {"say": "knows(1)"}], answer="sum(could(0)) * 99, knows(2)"), SMALL),
        (
            hats("sorted(hats)[0] + sorted(hats)[1] == max(hats)", in_turn(2), at_least={"1": 1}),
            SMALL,
        ),
        (hats("abs(hats[0] - hats[1]) == 1", in_turn(6, 2), players=2), SMALL),
        (hats("sum(hats) in (6, 7, 8)", [NOBODY, {"always": "not knows(0)"}], "1..3"), SMALL),
        (hats(PRODUCT, in_turn(5), "2..16"), FACTORS),
        (hats("max(hats) ** 2 == product(hats)", in_turn(3), "2..16"), FACTORS),
        (SUM_AND_PRODUCT, sums_and_products),
        (POWERS, lambda seat, deal: [(x, 2**x) for x in range(2, 9)]),
    ],
)
def test_with_no_top_the_answer_is_that_of_the_definitions(keys, nearby):
    assert require_as_slowly(load_game(keys), nearby)


_numbers = st.recursive(
    st.sampled_from(["x", "y", "x", "y", "d[0]", "0", "2", "-3", "7"]),
    lambda n: (
        st.builds("({} {} {})".format, n, st.sampled_from("+-*"), n)
        | st.builds("({} {} (1 + abs({})))".format, n, st.sampled_from(["//", "%"]), n)
        | st.builds("{}(({}, {}))".format, st.sampled_from(["min", "max", "sum", "product"]), n, n)
        | st.builds("({} if {} < {} else {})".format, n, n, n, n)
        | st.builds("sorted(({}, {}, x))[1]".format, n, n)
        | st.builds("({}) ** {}".format, n, st.sampled_from(["2", "(y % 3)"]))
    ),
    max_leaves=4,
)
_claims = st.recursive(
    st.builds("{} {} {}".format, _numbers, st.sampled_from(["==", "!=", "<", ">="]), _numbers)
    | st.builds("{} in ({}, {})".format, _numbers, _numbers, _numbers)
    | st.builds("distinct(({}, {}, y))".format, _numbers, _numbers)
    | st.just("d[1] == 'b'"),
    lambda c: st.builds("({} {} {})".format, c, st.sampled_from(["and", "or", "and not"]), c),
    max_leaves=3,
)


@given(_claims, _numbers, st.sampled_from([-4, 0, 3, 10**17]))
@settings(max_examples=30)
def test_the_search_loses_no_deal(where, told, low):
    ranges = {"x": f"{low}..{low + 11}", "y": f"{low}..{low + 9}", "d": [[1, "a"], [4, "b"]]}
    where = f"({where}) and x <= {low + 11} and y <= {low + 9}"
    try:
        game = load_game({"players": 2, "unknowns": ranges, "where": where, "told": told})
    except GameError:
        reject()
    every, endless = DealSet(game, legal_deals(game)), without_tops(game)
    assert within_tops(endless, Budget()).tolist() == every.rows.tolist()
    one = DealSet(endless, every.take([len(every) // 2]).rows)
    found = [deal for some in lookalikes(0, one, Budget()) for deal in some.values()]
    slow = SlowDialogue(game, lambda seat, deal: every.values())
    assert sorted(found) == sorted(slow.alike(0, 0, one.values()[0]))


def test_thoughts_within_thoughts_may_hold_only_so_many_deals(monkeypatch):
    monkeypatch.setattr("hatgame.knowledge.stages._MOST_HELD", 1000)
    nested = "".join(f"sure({depth % 3}, " for depth in range(9)) + "not knows(0)" + ")" * 9
    with pytest.raises(GameError, match="too much work to follow; with no top"):
        explained("sum-hats", numbers="1..10", dialogue=[nested])
    assert explained("sum-hats", numbers="1..10", dialogue=["not knows(0)"] * 9).remaining


def test_following_only_the_deals_that_could_be_answers_changes_no_answer():
    game = load_game("sum-hats", numbers="1..60", answer=None)
    focused = Dialogue(every_legal_deal(game), 10**9, plain_facts(game))
    assert (len(focused.left[0]), focused.answers) == (69, [(50, 20, 30)])


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (hats("distinct(hats)", in_turn(0)), "seat 0 cannot see, so it may have endlessly many"),
        (hats(SUM, [{"always": NOBODY}]), "statement 1: with no top.*once for each round"),
        (hats(SUM, ["knows(0, 2 ** 2 ** hats[0])"]), "too large for a formula"),
        ({"players": 40, "dialogue": ["knows(0)"]}, "too many deals.*--calls"),
        ({"players": 2, "dialogue": ["knows(2 * hats[0])"]}, r"no such seat with hats \(blue, "),
        (
            {"players": 2, "dialogue": ["hats[0] == 1 and knows(0, 1 // hats[0])"]},
            r"statement 1: .* divides by zero with hats \(red, ",
        ),
        ({"players": 2, "unknowns": {"x": "0..1000"}, "answer": "could(0, x)"}, "1,001 values"),
    ],
)
def test_refusals_give_the_reason(keys, reason):
    with pytest.raises(GameError, match=reason):
        explained(keys)


def test_a_failure_that_nobody_thinks_possible_does_not_matter():
    account = explained({"players": 2, "dialogue": ["hats[0] == 1 and knows(1, 1 // hats[0])"]})
    assert account.answers == [(1, 0), (1, 1)]


def test_too_much_work_is_refused_with_advice(monkeypatch):
    monkeypatch.setattr("hatgame.knowledge.dialogue.MAX_WORK", 10**7)
    with pytest.raises(GameError, match=r"too much work.*lower the tops"):
        explained(hats(SUM, in_turn(20)))


def test_reasons_name_the_deals_that_matter():
    first, second, third = explained(puzzle("cheryl")).steps
    assert first.examples[0].why == (
        "With d = (5, 15), seat 0 is told 5 and cannot rule out d = (5, 19). "
        "There, seat 1 is told 19, which fits only this deal, so seat 1 would know."
    )
    assert "told 14, which also fits d = (8, 14), so seat 1 would not" in second.examples[0].why
    assert "statement 2 has ruled out d = (7, 14)" in third.kept[0].why


def test_a_long_silence_says_in_which_round_each_deal_fell():
    (step,) = explained("badges", players=3, dialogue=[{"always": NOBODY}]).steps
    assert [each.why[:7] for each in step.examples] == [
        f"Round {each.deal.count(0)}" for each in step.examples
    ]
    assert step.ruled_out == len(step.examples) == 7


def test_with_no_deal_left_it_names_the_statement_and_the_top():
    notes = " ".join(explained("sum-hats", numbers="1..40").notes)
    assert "Statement 4 ruled out the last" in notes
    assert "raising a top may find one" in notes


@pytest.mark.parametrize(
    ("source", "changes", "words"),
    [
        ("sum-hats", {"numbers": "1..50"}, "the answer is (20, 30)"),
        ("next-door-numbers", {}, "the answer is (4, 3)"),
        (SUM_AND_PRODUCT, {}, "the answer is (4, 13)"),
    ],
)
def test_a_top_that_changes_the_answer_is_warned_of(source, changes, words):
    warning = explained(source, open_ended=False, **changes).warning
    assert words in warning
    assert "open_ended = true" in warning


def test_a_top_that_changes_nothing_is_not():
    account = explained("sum-hats", open_ended=False, numbers="1..200", answer="hats[0]")
    assert (account.answers, account.warning) == ([50], None)


def test_calls_need_a_question_to_answer():
    with pytest.raises(GameError, match="cannot be played"):
        account_of_calls(load_game(puzzle("cheryl"), may_pass=True), ["pass"], 10)


def test_saying_just_i_know_is_a_dialogue_and_not_a_call():
    account = account_of_calls(load_game(LINE, may_pass=True), ["guess", "pass"], 10)
    assert account.remaining == 0
    assert account.notes[-1].endswith('dialogue = ["knows(0)", "not knows(1)"]')
    assert explained(LINE, dialogue=["knows(0)", "not knows(1)"]).remaining == 6
